import json
import subprocess

import pytest

from dsh_network.protocol import paging
from tests.support.server import CLI, PRIVATE

ITEM = "<item><title>Post {0}</title><description>{1} marker{0}x</description></item>"
FEED = (
    f"<rss><channel><title>Tides</title>{''.join(ITEM.format(n, '潮 😀 ' * 200) for n in range(1, 61))}</channel></rss>"
)
GUIDE = "# Guide 😀\n\n" + "".join(f"## Step {n}\n\n{'Row on. ' * 500}\n\nThe buoy{n}x is red.\n\n" for n in range(200))


def run_once(*argv):
    done = subprocess.run([*CLI, "fetch", *argv, PRIVATE], capture_output=True, stdin=subprocess.DEVNULL, check=True)
    return json.loads(done.stdout)["results"][0]


def test_a_feed_pages_from_its_next_item(server, origin):
    first = server.fetch(origin.serve("/feed", FEED.encode("gb18030"), content_type="text/xml; charset=gb18030"))
    assert (first["title"], first["links"]) == ("Tides", [])
    assert first["cacheSlice"]["end"] == paging.length(first["content"])
    rest = server.invoke("fetch", "--cache-id", first["cacheId"], "--offset", first["cacheSlice"]["end"])
    number = first["content"].count("\n## ") + 1
    assert rest["content"].startswith(f"\n\n## {number}. Post {number}\n\n潮 😀")


def test_a_one_shot_feed_stops_at_a_preview(origin):
    content = run_once(origin.serve("/feed", FEED, content_type="application/rss+xml"))["content"]
    assert "of 60 items not shown" in content


@pytest.mark.parametrize(
    ("body", "content_type", "content"),
    [
        ("<!doctype html><h1>Hello</h1>", "application/octet-stream", "# Hello"),
        ("<feed><title>Hello</title></feed>", "application/octet-stream", "# Hello"),
        ("<html><h1>Grüße</h1>".encode("utf-16"), None, "# Grüße"),
        ('{"a":\n "<b>"}', "text/html", '{"a":\n "<b>"}'),
        ("if a:\n    b()\n", "text/plain", "if a:\n    b()\n"),
        ("", "text/html", ""),
    ],
)
def test_the_bytes_decide(server, origin, body, content_type, content):
    entry = server.fetch(origin.serve("/file", body, content_type=content_type))
    assert (entry["status"], entry["content"]) == ("ok", content)


def test_outline_and_find_page_to_their_places_with_one_request(server, origin):
    url = origin.serve("/guide", GUIDE, content_type="text/markdown")
    listed = server.fetch(url, "--outline")
    by_id = "fetch", "--cache-id", listed["cacheId"]
    assert (listed["title"], len(listed["outline"])) == ("Guide 😀", 201)
    assert server.invoke(*by_id, "--offset", listed["outline"][-1]["offset"])["content"].startswith("## Step 199\n")

    best = server.invoke(*by_id, "--find", "red BUOY150x")["passages"][0]
    assert best["heading"] == "Step 150"
    assert "The buoy150x is red." in best["text"]
    assert server.invoke(*by_id, "--offset", best["offset"])["content"].startswith(best["text"])
    assert origin.count("/guide") == 1


def test_http_checks_a_schema_and_describes_binary(server, origin):
    url = origin.serve("/row", '{"id": "7"}', content_type="application/json")
    entry = server.invoke("http", url, PRIVATE, "--json-schema", '{"properties": {"id": {"type": "integer"}}}')
    assert (entry["body"], entry["schemaErrors"]) == ('{"id": "7"}', ["$.id: '7' is not of type 'integer'"])
    picture = origin.serve("/a.png", b"\x89PNG\r\n\x1a\n" + bytes(92), content_type="image/png")
    assert "image/png, 100 bytes" in server.invoke("http", picture, PRIVATE)["body"]
