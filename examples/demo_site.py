"""A small site on loopback, so that the examples run without the internet."""

import contextlib
import threading
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

_LOG = "".join(
    f"<h2>Day {day}</h2><p>{'The keeper trimmed the wick and watched the sea. ' * 10}</p>" for day in range(80)
)
_PAGE = f"<title>The lighthouse</title>{_LOG}<h2>History</h2><p>The lighthouse was first lit in 1887.</p>"


class Site(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests: list[str] = []


class _Handler(BaseHTTPRequestHandler):
    server: Site

    def do_GET(self) -> None:
        self.server.requests.append(self.path)
        self.send_response(200)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.end_headers()
        self.wfile.write(_PAGE.encode())

    def log_message(self, format: str, *args: object) -> None:
        pass


@contextlib.contextmanager
def running_site() -> Iterator[Site]:
    with Site() as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        try:
            yield site
        finally:
            site.shutdown()
