"""The console's port: who may call it, and HTTP for its routes."""

import contextlib
import secrets
import socket
from collections.abc import Callable
from http import HTTPStatus

import h11
import trio

from dsh_network.host.browser.exchange import Reply, Request, error_reply
from dsh_network.host.browser.routes import MAX_BODY_BYTES
from dsh_network.host.client.asynchronous import AsyncClient
from dsh_network.host.console.routes import ConsoleRoutes
from dsh_network.protocol import access
from dsh_network.protocol.errors import NetworkError
from dsh_network.runtime import rundir

# For a request to arrive, or a reply to be taken. A browser's idle connection is closed after the same time.
PATIENCE_SECONDS = 60

_PROTECTIONS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Referrer-Policy": "no-referrer",  # the page's address holds the token
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-DNS-Prefetch-Control": "off",
}


async def serve(client: AsyncClient, port: int, on_ready: Callable[[str, str], None]) -> None:
    """Runs until cancelled. `on_ready` gets the console's URL, and one without the token that works once."""
    console = Console(ConsoleRoutes(client))
    try:
        listening = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise NetworkError("usage", f"cannot listen on port {port}: {error.strerror}; choose another") from None
    with listening, rundir.open_run_directory() as directory:
        port = listening.getsockname()[1]
        directory.announce("console", port, "")
        on_ready(f"http://127.0.0.1:{port}/?token={console.token}", f"http://127.0.0.1:{port}/?once={console.once}")
        listener = trio.SocketListener(trio.socket.from_stdlib_socket(listening.dup()))
        await trio.serve_listeners(console.converse, [listener])


class Console:
    def __init__(self, routes: ConsoleRoutes) -> None:
        self._routes = routes
        self.token = secrets.token_urlsafe(32)
        # A browser is started with its URL in argv, which other users can read.
        self.once = secrets.token_urlsafe(32)

    async def converse(self, stream: trio.SocketStream) -> None:
        http = h11.Connection(h11.SERVER)
        with contextlib.suppress(trio.BrokenResourceError, trio.TooSlowError, h11.ProtocolError):
            while isinstance(head := await _next_event(http, stream), h11.Request):
                await self._exchange(http, stream, head)
                http.start_next_cycle()  # raises unless both ends may go on

    async def _exchange(self, http: h11.Connection, stream: trio.SocketStream, head: h11.Request) -> None:
        headers = {name.decode(): value.decode("latin-1") for name, value in head.headers}
        body = await _read_body(http, stream)
        request = Request(head.method.decode(), head.target.decode("latin-1"), body, headers.get("if-match"))
        reply = self._turn_away(request, headers)
        if reply is None:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(_cancel_on_hang_up, http, stream, nursery.cancel_scope)
                reply = await self._routes.answer(request)
                nursery.cancel_scope.cancel()
        if reply:
            await _send(http, stream, reply, with_body=request.method != "HEAD")

    def _turn_away(self, request: Request, headers: dict[str, str]) -> Reply | None:
        """A refusal, or the way on from the URL that works once. None lets the request through."""
        # A browser can put no header on the request for a page or a module.
        query = request.fields() if (request.method, request.path) == ("GET", "/") else {}
        if "once" in query and not access.refusal(_bearing(headers, query["once"]), self.once):
            self.once = secrets.token_urlsafe(32)
            return Reply(303, location=f"/?token={self.token}")
        if "token" in query:
            headers = _bearing(headers, query["token"])
        is_module = request.path != "/" and request.path in self._routes.files  # the same for everyone
        problem = access.refusal(headers, "" if is_module else self.token)
        if problem == access.NEEDS_TOKEN:
            problem = "the token is missing or out of date: open the URL that `dsh-network console` printed"
        return error_reply(problem, 403) if problem else None


def _bearing(headers: dict[str, str], token: str) -> dict[str, str]:
    return headers | {"authorization": f"Bearer {token}"}


async def _next_event(http: h11.Connection, stream: trio.SocketStream) -> object:
    with trio.fail_after(PATIENCE_SECONDS):
        while (event := http.next_event()) is h11.NEED_DATA:
            http.receive_data(await stream.receive_some())
    return event


async def _read_body(http: h11.Connection, stream: trio.SocketStream) -> bytes:
    """Of a body that is too large, enough for its route to refuse it. A browser takes no reply until all is sent."""
    body = bytearray()
    while isinstance(event := await _next_event(http, stream), h11.Data):
        if len(body) <= MAX_BODY_BYTES:
            body += event.data
    return bytes(body)


async def _cancel_on_hang_up(http: h11.Connection, stream: trio.SocketStream, scope: trio.CancelScope) -> None:
    with contextlib.suppress(trio.BrokenResourceError):
        if following := await stream.receive_some():
            return http.receive_data(following)
    return scope.cancel()


async def _send(http: h11.Connection, stream: trio.SocketStream, reply: Reply, with_body: bool) -> None:
    body = reply.body.encode()
    headers = {**reply.headers, **_PROTECTIONS, "Content-Length": str(len(body))}
    head = h11.Response(status_code=reply.status, reason=HTTPStatus(reply.status).phrase, headers=[*headers.items()])
    data = http.send(head) + http.send(h11.Data(body if with_body else b""))
    with trio.fail_after(PATIENCE_SECONDS):
        await stream.send_all(data + http.send(h11.EndOfMessage()))
