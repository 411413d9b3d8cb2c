"""HTTP/1.1 on one open stream: a request out, its reply in."""

import contextlib
import time
from collections.abc import Iterator

import httptools
import trio

from dsh_network.workers.net.addresses import Address
from dsh_network.workers.net.headers import ReplyHeaders, decode

READ_BYTES = 1 << 18
# Browsers stop at about this much. It also bounds interim replies, chunk extensions and trailers.
MAX_HEADER_BYTES = 1 << 18


class Broken(Exception):
    """An exchange failed. The text says how, and holds nothing that was sent."""


class Incoming:
    """One reply, filled in as its bytes are fed. The `on_` methods are the parser's callbacks."""

    def __init__(self, method: str) -> None:
        self.status = 0  # until the final reply's headers are in
        self.reason = ""
        self.headers = ReplyHeaders()
        self.pieces: list[bytes] = []  # of the body, not yet taken
        self.begun = False
        self.complete = False
        self.keep_alive = False
        self._method = method
        self._reason = b""
        self._bytes_without_body = 0
        self._parser = httptools.HttpResponseParser(self)
        # What browsers accept. Strictness protects those who pass a message on, which we never do.
        self._parser.set_dangerous_leniencies(
            lenient_headers=True,
            lenient_chunked_length=True,
            lenient_optional_cr_before_lf=True,
            lenient_spaces_after_chunk_size=True,
        )

    @property
    def length(self) -> int | None:
        """The body's size on the wire, if the headers give it."""
        if self._method == "HEAD" or self.status in (101, 204, 304):
            return 0
        raw = self.headers.raw
        digits = raw[b"content-length"][0].strip() if b"content-length" in raw else b""
        return int(digits[-20:]) if digits.isdigit() and b"transfer-encoding" not in raw else None

    def feed(self, data: bytes | bytearray) -> None:
        """Empty data is the end of the stream."""
        if not data:
            return self._end()
        self.begun = True
        self._bytes_without_body += len(data)
        try:
            self._parser.feed_data(data)
        except (httptools.HttpParserError, httptools.HttpParserUpgrade) as error:
            self.keep_alive = False
            if not self.complete:
                raise Broken(f"the reply is not valid HTTP ({error})") from None
        if self._bytes_without_body > MAX_HEADER_BYTES:
            raise Broken(f"the reply's headers are longer than {MAX_HEADER_BYTES} bytes")
        return None

    def close(self) -> None:
        del self._parser  # it refers back to us, and would keep the body until the next collection

    def _end(self) -> None:
        if not self.status:
            raise Broken("the connection closed before a reply came")
        if self.length is not None or "chunked" in self.headers.words("transfer-encoding"):
            raise Broken("the connection closed before the body was complete")
        self.complete, self.keep_alive = True, False

    def on_message_begin(self) -> None:
        if self.complete:
            raise Broken("more came than was asked for")

    def on_status(self, reason: bytes) -> None:
        self._reason += reason

    def on_header(self, name: bytes, value: bytes) -> None:
        if not self.status:
            self.headers.raw.setdefault(name.lower().strip(), []).append(value)

    def on_headers_complete(self) -> None:
        status = self._parser.get_status_code()
        if status < 100:
            raise Broken("no such status")
        if status < 200 and status != 101:
            self.headers, self._reason = ReplyHeaders(), b""
            return
        self.status, self.reason = status, decode(self._reason).strip()
        # The parser does not know the method, and so takes a reply to HEAD without a length for an endless one.
        self.keep_alive = status != 101 and self._parser.should_keep_alive()
        self.complete = status == 101 or self._method in ("HEAD", "CONNECT")

    def on_body(self, piece: bytes) -> None:
        if self.complete:
            raise Broken("a body came where none belongs")
        self._bytes_without_body = 0
        self.pieces.append(piece)

    def on_message_complete(self) -> None:
        self.complete = bool(self.status)


class Connection:
    def __init__(self, stream: trio.SocketStream) -> None:
        self.stream: trio.abc.Stream = stream  # TLS is layered on by replacing it
        self.opened_at = time.monotonic()
        # To a proxy that takes whole URLs: what goes before each path, the address that it names, and the login.
        self.forward_prefix = ""
        self.forward_addresses: list[Address] = []
        self.forward_headers: tuple[tuple[str, str], ...] = ()
        self._socket = stream.socket

    async def exchange(self, message: bytes, incoming: Incoming) -> None:
        """Send a request, and read until its reply's headers are in."""
        try:
            await self.stream.send_all(message)
            sent = True
        except trio.BrokenResourceError:
            sent = False  # an origin may refuse a large body with a proper reply, and hang up
        while not incoming.status:
            await self.receive(incoming)
        incoming.keep_alive &= sent

    async def receive(self, incoming: Incoming) -> None:
        try:
            data = await self.stream.receive_some(READ_BYTES)
        except trio.BrokenResourceError as error:
            raise Broken(f"the connection broke ({cause_of(error)})") from None
        incoming.feed(data)

    def is_quiet(self) -> bool:
        """False once the other end has closed, or has sent what nobody asked for."""
        if isinstance(self.stream, trio.SSLStream) and self.stream.pending():
            return False
        return not self._socket.is_readable()

    def close(self) -> None:
        self._socket.close()

    @contextlib.contextmanager
    def closed_on_failure(self) -> Iterator[None]:
        try:
            yield
        except BaseException:
            self.close()
            raise


def cause_of(error: BaseException) -> str:
    """The system's or TLS's own words for a failure."""
    error = error.__cause__ or error
    words = getattr(error, "verify_message", None) or getattr(error, "reason", None) or getattr(error, "strerror", None)
    return str(words or "closed by the other end")
