"""The loopback port: who gets in, and what becomes of callers that stall or hang up."""

import contextlib
import socket
import time
from collections.abc import Awaitable, Callable

import orjson
import trio

from dsh_network.protocol import access
from dsh_network.protocol.errors import NetworkError, as_network_error
from dsh_network.runtime import system
from dsh_network.supervisor.connection import Connection, Refused, Request

LOOPBACK = "127.0.0.1"
BACKLOG = 4096
# One sweep over the busy callers costs less than a watching task for every call.
SWEEP_SECONDS = 0.1
# For the rest of a request, or for room to write. An idle connection has no limit.
STALL_SECONDS = 30
LINGER_SECONDS = 2
# Out of descriptors: wait for some to close.
ACCEPT_RETRY_SECONDS = 0.1

Route = Callable[[Request, Connection], Awaitable[None]]


def listen(port: int) -> socket.socket:
    try:
        listener = socket.create_server((LOOPBACK, port), backlog=BACKLOG)
    except OSError as error:
        raise NetworkError("usage", f"cannot listen on port {port} ({error.strerror}); choose another") from None
    listener.setblocking(False)
    return listener


class Port:
    def __init__(self, listener: socket.socket, token: str, route: Route) -> None:
        self.accepting = trio.CancelScope()
        self._listener = listener
        self._address = listener.getsockname()
        self._token = token
        self._route = route
        self._busy: set[Connection] = set()

    @property
    def is_answering(self) -> bool:
        return any(connection.request for connection in self._busy)

    async def run(self) -> None:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._sweep)
            with self._listener, self.accepting:
                while True:
                    await trio.lowlevel.wait_readable(self._listener)
                    try:
                        for _ in range(BACKLOG):
                            nursery.start_soon(self._serve, *self._listener.accept(), name="caller")
                    except (BlockingIOError, ConnectionError):
                        pass
                    except OSError:
                        await trio.sleep(ACCEPT_RETRY_SECONDS)

    async def _sweep(self) -> None:
        while True:
            await trio.sleep(SWEEP_SECONDS)
            now = time.monotonic()
            for connection in self._busy:
                is_stalled = now - (connection.stalled_since or now) > STALL_SECONDS
                if is_stalled or (connection.request and connection.has_hung_up()):
                    connection.scope.cancel()

    async def _serve(self, sock: socket.socket, address: tuple[str, int]) -> None:
        connection = Connection(sock)
        with sock, connection.scope, contextlib.suppress(OSError):
            sock.setblocking(False)
            sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            try:
                is_admitted = bool(self._token) or await system.caller_is_our_user(address, self._address)
                await self._answer_requests(connection, is_admitted)
            except Refused as refusal:
                connection.request = None
                await connection.reply(refusal.status, orjson.dumps({"error": str(refusal)}))
                await connection.linger(LINGER_SECONDS)
            finally:
                self._busy.discard(connection)

    async def _answer_requests(self, connection: Connection, is_admitted: bool) -> None:
        reader = connection.reader
        while data := await connection.receive():
            if not is_admitted:
                raise Refused(403, "this server admits only its own user; set DSH_NETWORK_TOKEN to admit others")
            self._busy.add(connection)
            reader.feed(data)
            while reader.requests:
                request = connection.request = reader.requests.popleft()
                connection.stalled_since = None
                self._check(request.headers)
                await self._answer(request, connection)
                if not request.keep_alive:
                    return
                if reader.requests:
                    await trio.lowlevel.checkpoint()  # a caller that pipelines takes turns with the others
            connection.request = None
            if reader.head is not None:
                self._check(reader.head)  # before taking a stranger's body
            if reader.refusal:
                raise reader.refusal
            if reader.head and reader.head.pop("expect", "").lower() == "100-continue":
                await connection.send(b"HTTP/1.1 100 Continue\r\n\r\n")
            if reader.is_midway:
                connection.stalled_since = connection.stalled_since or time.monotonic()
            else:
                self._busy.discard(connection)

    def _check(self, headers: dict[str, str]) -> None:
        if reason := access.refusal(headers, self._token):
            raise Refused(401 if reason == access.NEEDS_TOKEN else 403, reason)

    async def _answer(self, request: Request, connection: Connection) -> None:
        try:
            await self._route(request, connection)
        except Refused as refusal:
            await connection.reply(refusal.status, orjson.dumps({"error": str(refusal)}))
        except OSError:
            raise
        except Exception as error:
            raise Refused(500, str(as_network_error(error))) from None
