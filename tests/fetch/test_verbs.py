"""http and download, through a real server."""

import json
import os
import tempfile
from pathlib import Path

import pytest
import trustme

from tests.net.support import raw, server_context
from tests.support.origin import running_origin
from tests.support.server import PRIVATE, running_server, variables, wait_until

PNG = b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 400


def http(server, method, url, *argv):
    return server.invoke("-X", method, "-u", url, PRIVATE, *argv)


def download(server, url, workspace, *argv):
    env = variables(workspace_dir=workspace)
    return server.invoke("download", "-u", url, PRIVATE, "--dest", "workspace", *argv, env=env)


@pytest.mark.parametrize("method", ["GET", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"])
def test_http_sends_method_headers_and_body(server, origin, method):
    url = origin.serve("/", '{"é": 1}', 201, "application/json", {"X-Reply": "yes"})
    entry = http(server, method, url, "-d", "bödy", "--content-type", "a/b", "--headers", json.dumps({"X-Ask": 1}))
    assert (entry["statusCode"], entry["statusText"], entry["body"]) == (201, "Created", '{"é": 1}')
    assert {"name": "x-reply", "value": "yes"} in entry["headers"]
    assert entry["headers"] == sorted(entry["headers"], key=lambda header: header["name"])
    (seen,) = origin.requests
    assert (seen.method, seen.body.decode()) == (method, "bödy")
    assert (seen.headers["x-ask"], seen.headers["content-type"]) == ("1", "a/b")


def test_http_head_no_follow_and_binary(server, origin):
    picture = origin.serve("/a.png", PNG, content_type="image/png")
    moved = origin.serve("/", status=302, headers={"Location": "/a.png"})
    assert http(server, "HEAD", picture)["body"] == ""
    assert http(server, "GET", moved, "--no-follow")["statusCode"] == 302
    entry = http(server, "GET", moved)
    assert entry["finalUrl"] == picture and "IHDR" not in entry["body"] and len(entry["body"]) < 500


def test_a_range_is_asked_for_uncompressed(server, origin):
    url = origin.serve("/", "part", 206, "text/plain")
    assert http(server, "GET", url, "--headers", '{"range": "bytes=0-3"}')["body"] == "part"
    assert origin.requests[0].headers["accept-encoding"] == "identity"


def test_a_post_that_breaks_is_sent_once(server, origin):
    entry = http(server, "POST", origin.route("/", raw()), "-d", "pay")
    assert (entry["errorCode"], entry["retryable"], len(origin.requests)) == ("outcome_unknown", False, 1)


def test_private_addresses_and_the_servers_own_port_are_refused(server, origin):
    assert server.invoke("-X", "GET", "-u", origin.url)["errorCode"] == "blocked_address"
    assert http(server, "GET", f"http://localhost:{server.port}/health")["errorCode"] == "blocked_address"
    assert not origin.requests


def test_download_to_the_temporary_folder(server, origin):
    disposition = {"Content-Disposition": 'attachment; filename="../../holiday.jpg"'}
    entry = server.invoke("download", "-u", origin.serve("/", PNG, headers=disposition), PRIVATE)
    assert entry["path"] == os.path.join(tempfile.gettempdir(), "dsh-network", "_.._holiday.png")
    assert Path(entry["path"]).read_bytes() == PNG
    assert entry["summary"] == f"_.._holiday.png ({len(PNG)} bytes, HTTP 200)"
    assert any("payload" in warning for warning in entry["warnings"])


def test_download_to_the_workspace(server, origin, tmp_path):
    url = origin.serve("/a.png", PNG)
    assert [download(server, url, tmp_path)["filename"] for _ in range(2)] == ["a.png", "a-1.png"]
    assert download(server, url, tmp_path, "--filename", "run.sh")["errorCode"] == "executable"
    assert sorted(os.listdir(tmp_path / "downloads")) == ["a-1.png", "a.png"]


def test_a_download_past_its_deadline_leaves_nothing(server, origin, tmp_path):
    url = origin.route("/", lambda exchange: (exchange.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n" + PNG), exchange.stall()))
    assert download(server, url, tmp_path, "-t", 1000)["errorCode"] == "timeout"
    wait_until(lambda: not list(tmp_path.glob("downloads/*")))


def test_workers_take_the_ca_and_the_proxy_from_the_servers_environment(server, origin):
    authority = trustme.CA()
    with running_origin(server_context(authority, "127.0.0.1")) as secure, authority.cert_pem.tempfile() as ca_file:
        url = secure.serve("/", "ok")
        assert http(server, "GET", url)["errorCode"] == "tls"
        with running_server({"SSL_CERT_FILE": ca_file, "HTTP_PROXY": origin.url}) as configured:
            assert http(configured, "GET", url)["body"] == "ok"
            http(configured, "GET", f"http://127.0.0.1:{secure.port}/page")
        assert [seen.path for seen in origin.requests] == [f"http://127.0.0.1:{secure.port}/page"]
