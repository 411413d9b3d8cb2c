import pytest
from hypothesis import given
from hypothesis import strategies as st

from dsh_network.protocol import settings
from dsh_network.protocol.errors import NetworkError
from dsh_network.protocol.urls import matching_pattern, parse_url


@pytest.mark.parametrize(
    ("text", "host", "port", "href"),
    [
        (" HTTP://Example.COM:80/a/../b?c#d ", "example.com", 80, "http://example.com/b?c"),
        ("https://me:pw@bücher.example/ü", "xn--bcher-kva.example", 443, "https://xn--bcher-kva.example/%C3%BC"),
        ("http://0x7f.1:8080", "127.0.0.1", 8080, "http://127.0.0.1:8080/"),
        ("http://[0:0::1]/", "::1", 80, "http://[::1]/"),
        ("http://a.example\\@b.example/", "a.example", 80, "http://a.example/@b.example/"),
    ],
)
def test_urls_have_one_spelling(text, host, port, href):
    url = parse_url(text)
    assert (url.host, url.port, url.href) == (host, port, href)


@pytest.mark.parametrize("text", ["", "example.com", "file:///etc/passwd", "http://", "http://a b/", "http://a:99999"])
def test_bad_urls(text):
    with pytest.raises(NetworkError, match="bad URL"):
        parse_url(text)


@given(st.text("a1.:/@[]?#\\%中\x00", max_size=14))
def test_a_parsed_url_is_plain_ascii_and_parses_to_itself(rest):
    try:
        url = parse_url("http://" + rest)
    except NetworkError:
        return
    assert url.href.isascii() and url.href.isprintable()
    assert parse_url(url.href) == url._replace(userinfo="")


@pytest.mark.parametrize(
    ("host", "pattern"),
    [
        ("a.b.example.com", "*.b.example.com"),
        ("b.example.com.", "*.example.com"),
        ("www.example.com", "www.example.com"),
        ("example.com", None),
        ("badexample.com", None),
        ("xn--bcher-kva.example", "bücher.example"),
    ],
)
def test_the_most_exact_pattern_wins(host, pattern):
    assert matching_pattern(host, ["*.example.com", "*.b.example.com", "www.example.com", "bücher.example"]) == pattern


def test_a_bad_call_setting_takes_the_default():
    env = {"DSH_NETWORK_MAX_REDIRECTS": "0", "DSH_NETWORK_MAX_BODY_CHARS": "0", "DSH_NETWORK_ENGINE_OPTIONS": "{"}
    call = settings.call_settings(env | {"DSH_NETWORK_ALLOWLIST": " A.com, ,b.com"})
    assert (call.max_redirects, call.max_body_chars, call.engine_options) == (0, 3_000_000, {})
    assert call.allowlist == ("a.com", "b.com")
    assert len(call.complaints) == 2


def test_a_bad_server_setting_is_named():
    with pytest.raises(NetworkError, match="DSH_NETWORK_ALLOW_RANGES"):
        settings.server_settings({"DSH_NETWORK_ALLOW_RANGES": "10.0.0.0/99"})
