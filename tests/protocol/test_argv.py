import pytest
from hypothesis import given
from hypothesis import strategies as st

from dsh_network.protocol.argv import FLAGS, VERBS, Call, parse, timeout_ms, to_argv
from dsh_network.protocol.errors import NetworkError
from dsh_network.protocol.settings import call_settings

URL = "https://example.com/"


@pytest.mark.parametrize(
    ("line", "call"),
    [
        (
            "search -q trio --max-results 5 -t 55000 --engine BING",
            Call("search", "trio", None, "GET", 55000, 5, "bing"),
        ),
        ("search how to fetch", Call("search", query="how to fetch")),
        ("search -- -trio", Call("search", query="-trio")),
        ("-q trio", Call("search", query="trio")),
        (f"fetch -u {URL} --format raw", Call("fetch", url=URL, format="raw")),
        (f"-u {URL}", Call("fetch", url=URL)),
        (URL, Call("fetch", url=URL)),
        (f"-u {URL} download", Call("download", url=URL)),
        (f"search fetch -u {URL}", Call("fetch", url=URL)),
        (f"fetch -X post {URL} -d -1 --no-follow", Call("http", url=URL, method="POST", body="-1", no_follow=True)),
        ("--cache-id abc --offset 5", Call("http", cache_id="abc", offset=5)),
        (f"web_download -u {URL} --dest WORKSPACE", Call("download", url=URL, dest="workspace")),
        (
            "web_sitemap -d github.com -c DOCS -p 3",
            Call("sitemap", domain="github.com", category="docs", min_priority=3),
        ),
        (f"-u first -u {URL}", Call("fetch", url=URL)),
        ("search -q --allow-private-network", Call("search", query="--allow-private-network")),
        ('http --headers {"A":1,"B":"x","C":null}', Call("http", headers=(("A", "1"), ("B", "x")))),
        ("fetch -h spare", Call("fetch", help=True)),
        ("", Call(help=True)),
    ],
)
def test_reads(line, call):
    assert parse(line.split()) == call


@pytest.mark.parametrize(
    ("argv", "named"),
    [
        (["fetch", "--nope"], "--nope"),
        (["fetch", "--format=raw"], "--format"),
        (["fetch", "--format", "pdf"], "--format"),
        (["fetch", "-t", "soon"], "-t"),
        (["fetch", "--offset", "-1"], "--offset"),
        (["fetch", "--limit", "9" * 5000], "--limit"),
        (["fetch", "-u"], "-u"),
        (["fetch", URL, "spare"], "spare"),
        (["fetsh", URL], "fetsh"),
        (["fetch", "--cache-id", "a", "-u", URL], "--cache-id"),
        (["-X", "GET / HTTP/1.1\r\n", URL], "-X"),
        (["http", "--headers", '{"A":"x\\r\\nB: y"}'], "--headers"),
        (["http", "--headers", '{"A: x":"y"}'], "--headers"),
        (["http", "--headers", "[]"], "--headers"),
        (["http", "--content-type", "a\nb"], "--content-type"),
        (["server", "--port", "70000"], "--port"),
    ],
)
def test_a_usage_error_names_its_cause(argv, named):
    with pytest.raises(NetworkError, match=named) as raised:
        parse(argv)
    assert raised.value.code == "usage"


TOKENS = st.sampled_from([*VERBS, *(name for flag in FLAGS for name in flag.names), "--", "7", "{}"]) | st.text()


@given(st.lists(TOKENS, max_size=8))
def test_any_argv_is_a_call_or_a_usage_error(argv):
    try:
        call = parse(argv)
    except NetworkError as error:
        assert error.code == "usage"
    else:
        assert call.verb in VERBS or call.help or call.version


@given(st.sampled_from(["fetch", "http", "download", "search"]), TOKENS, TOKENS, TOKENS, TOKENS)
def test_no_value_becomes_a_flag(verb, query, url, body, filename):
    call = Call(verb, query=query, url=url, body=body, filename=filename, method="PUT", headers=(("a", "-h"),))
    assert parse(to_argv(call)) == call


def test_the_deadline_is_the_flag_then_the_variable_then_the_default():
    settings = call_settings({"DSH_NETWORK_FETCH_TIMEOUT_MS": "700", "DSH_NETWORK_HTTP_TIMEOUT_MS": "-1"})
    lines = ["fetch -t 5", "fetch", "download -t 0", "http", "search"]
    assert [timeout_ms(parse(line.split()), settings) for line in lines] == [5, 700, 700, 25000, 15000]
