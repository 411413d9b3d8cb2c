"""A real HTTP origin on loopback, scripted by the test."""

import contextlib
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Seen:
    method: str
    path: str  # with its query
    headers: dict  # lower-case names
    body: bytes
    client_port: int


class Exchange(BaseHTTPRequestHandler):
    """What a route is given: `seen` is the request; `reply`, or `wfile` and `connection`, answer it."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def __getattr__(self, name):
        if name.startswith("do_"):
            return self._route
        raise AttributeError(name)

    def _route(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        self.seen = Seen(self.command, self.path, headers, body, self.client_address[1])
        self.server.requests.append(self.seen)
        self.server.routes.get(self.path.partition("?")[0], lambda exchange: exchange.reply("absent", 404))(self)

    def reply(self, body=b"", status=200, content_type="text/html; charset=utf-8", headers=None):
        body = body.encode() if isinstance(body, str) else body
        self.send_response(status)
        defaults = {"Content-Type": content_type} if content_type else {}
        for name, value in {**defaults, "Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def stall(self, seconds=60):
        """Say nothing until the time passes or the origin closes."""
        self.server.closing.wait(seconds)

    def log_message(self, *args):
        pass


class Origin(ThreadingHTTPServer):
    request_queue_size = 1024
    block_on_close = False

    def __init__(self, tls=None, host="127.0.0.1"):
        super().__init__((host, 0), Exchange)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)
        self.port = self.server_address[1]
        self.url = f"{'https' if tls else 'http'}://{host}:{self.port}"
        self.routes = {}
        self.requests = []
        self.closing = threading.Event()

    def route(self, path, handler):
        """Answer `path` with `handler(exchange)`. Returns the URL."""
        self.routes[path] = handler
        return self.url + path

    def serve(self, path, body=b"", status=200, content_type="text/html; charset=utf-8", headers=None):
        return self.route(path, lambda exchange: exchange.reply(body, status, content_type, headers))

    def count(self, path):
        return sum(seen.path.partition("?")[0] == path for seen in self.requests)

    def handle_error(self, request, client_address):
        pass  # tests cut connections on purpose


@contextlib.contextmanager
def running_origin(tls=None, host="127.0.0.1"):
    with Origin(tls, host) as origin:
        threading.Thread(target=origin.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield origin
        finally:
            origin.closing.set()
            origin.shutdown()
