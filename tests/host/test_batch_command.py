import json
import os
import subprocess
import sys

import pytest

from tests.host.support import LONG
from tests.support.pages import TEXT
from tests.support.server import CLI, PRIVATE


def batch(server, *argv):
    return [*CLI, "batch", "--port", str(server.port), PRIVATE, *map(str, argv)]


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r")])
def test_urls_and_jobs_from_a_file(server, origin, tmp_path, encoding, newline):
    url = origin.serve("/", LONG, content_type=TEXT)
    job = {"argv": ["-X", "POST", url, "-d", "é"], "env": {"DSH_NETWORK_USER_AGENT": "Job/1"}}
    lines = [
        f" {url} ",
        "",
        "# a note",
        json.dumps(job, ensure_ascii=False),
        '["sitemap", "--limit", 1]',
        "{oops",
        "word",
    ]
    (tmp_path / "jobs").write_bytes(newline.join(lines).encode(encoding))
    result = subprocess.run(batch(server, tmp_path / "jobs"), capture_output=True)
    envelopes = sorted(map(json.loads, result.stdout.splitlines()), key=lambda each: each["index"])
    entries = [each["results"][0] for each in envelopes]
    assert (result.returncode, result.stderr) == (1, b"")
    assert [each.get("errorCode") for each in entries] == [None, None, None, "usage", "bad_url"]
    assert (envelopes[0]["url"], entries[0]["content"], entries[1]["body"]) == (url, LONG, LONG)
    assert [(seen.body.decode(), seen.headers["user-agent"]) for seen in origin.requests if seen.body] == [
        ("é", "Job/1")
    ]


def test_a_spreadsheets_export(server, origin, tmp_path):
    url = origin.serve("/", "hi", content_type=TEXT) + "?é=1,2"
    rows = [f'"{url}"', f"{origin.url}/,remark", f"{origin.url}/;", f'"{url}",', origin.url.replace("//", "//me:pw@")]
    (tmp_path / "urls.CSV").write_text("\n".join(rows), "utf-8")
    result = subprocess.run(batch(server, tmp_path / "urls.CSV"), capture_output=True)
    first, *wide, last = sorted(map(json.loads, result.stdout.splitlines()), key=lambda each: each["index"])
    assert (first["url"], first["results"][0]["content"], last["url"]) == (url, "hi", origin.url + "/")
    assert ["several columns" in each["results"][0]["summary"] for each in wide] == [True] * 3


def test_each_line_is_answered_before_the_next_is_written(origin):
    url = origin.serve("/", "hi", content_type=TEXT)
    with subprocess.Popen(
        [*CLI, "batch", PRIVATE], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
    ) as process:
        for index in range(3):
            process.stdin.write(f"{url}\n".encode())
            assert json.loads(process.stdout.readline())["index"] == index
    assert process.returncode == 0


@pytest.mark.parametrize("argv", [["absent.txt"], ["--concurrency", "0"], ["--format", "pdf"], ["--nonsense"], ["-t"]])
def test_usage_errors(server, argv):
    result = subprocess.run(batch(server, *argv), input=b"", capture_output=True)
    assert (result.returncode, result.stdout) == (2, b"") and b"Traceback" not in result.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pty")
def test_a_terminal_gets_a_progress_bar(server, tmp_path):
    (tmp_path / "jobs").write_text('["sitemap"]\nword\n')
    screen, terminal = os.openpty()
    with open(screen, "rb", buffering=0) as screen, open(terminal, "wb") as terminal:
        result = subprocess.run(batch(server, tmp_path / "jobs"), stdout=subprocess.PIPE, stderr=terminal)
        shown = b""
        while b"1 failed" not in shown or b"2/2" not in shown:
            shown += screen.read(65_536)
    assert len(result.stdout.splitlines()) == 2
