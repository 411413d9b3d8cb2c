"""Undoing Content-Encoding in bounded pieces, and telling a cut stream from a whole one. No I/O."""

import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Protocol

from zlib_ng import zlib_ng

from dsh_network.workers.net.incoming import Broken

ACCEPT_ENCODING = "gzip, deflate, br, zstd"
# The most that one step may produce, whatever the ratio.
PIECE_BYTES = 1 << 20
# What is left after each member of a stream is copied, so many tiny members must not come in one large input.
INPUT_BYTES = 1 << 16
# Origins compress twice by mistake; more often only on purpose.
MAX_LAYERS = 3


class TooLarge(Exception):
    """The body, or a layer of it, is over the cap."""


class Layer(Protocol):
    @property
    def is_whole(self) -> bool: ...

    def feed(self, data: bytes) -> Iterator[bytes]: ...


class Inflater:
    def __init__(self, codings: Sequence[str], max_bytes: int) -> None:
        # Like browsers, pass over what is no compression: origins write "none" and "utf-8" here.
        self._codings = [coding for coding in reversed(codings) if coding in _LAYERS]
        self._layers = [_LAYERS[coding]() for coding in self._codings[:MAX_LAYERS]]
        self._sizes = [0] * (len(self._layers) + 1)
        self._max_bytes = max_bytes

    @property
    def is_plain(self) -> bool:
        return not self._layers

    def feed(self, data: bytes, depth: int = 0) -> Iterator[bytes]:
        """Each step yields, if only b"", so that the caller can let others run."""
        self._sizes[depth] += len(data)
        if self._sizes[depth] > self._max_bytes:
            raise TooLarge
        if not data or depth == len(self._codings):
            yield data
        elif depth == MAX_LAYERS:
            raise Broken(f"the body is compressed more than {MAX_LAYERS} times over")
        else:
            for piece in self._layers[depth].feed(data):
                yield from self.feed(piece, depth + 1)

    def finish(self) -> None:
        for coding, layer, size in zip(self._codings, self._layers, self._sizes, strict=False):
            if size and not layer.is_whole:
                raise Broken(f"the {coding} body ends before it is complete")


class _Members:
    """A stream of one or more members. `start` gives the decompressor for a first byte, or None if none starts so."""

    def __init__(self, name: str, start: Callable[[int], Any], error: Any, *, several: bool = True) -> None:
        self._name, self._start, self._error, self._several = name, start, error, several
        self._member: Any = None
        self._in_padding = False

    @property
    def is_whole(self) -> bool:
        return bool(self._member and self._member.eof)

    def feed(self, data: bytes) -> Iterator[bytes]:
        try:
            for offset in range(0, len(data), INPUT_BYTES):
                yield from self._inflate(data[offset : offset + INPUT_BYTES])
        except self._error:
            raise Broken(f"the body is not valid {self._name}, as its Content-Encoding claims") from None

    def _inflate(self, data: bytes) -> Iterator[bytes]:
        while data and not self._in_padding:
            if not self._member or self._member.eof:
                if member := (self._several or not self._member) and self._start(data[0]):
                    self._member = member
                elif self._member:
                    self._in_padding = True  # browsers ignore what follows a whole stream
                    return
                else:
                    raise self._error
            yield self._member.decompress(data, PIECE_BYTES)
            while not (self._member.eof or self._member.needs_input):
                yield self._member.decompress(b"", PIECE_BYTES)
            data = self._member.unused_data


class _Zlib:
    """zlib-ng, twice as quick as zlib, behind the interface of zstd's decompressor."""

    def __init__(self, window_bits: int) -> None:
        self._stream = zlib_ng.decompressobj(window_bits)

    def decompress(self, data: bytes, max_length: int) -> bytes:
        stream = self._stream
        piece = stream.decompress(data or stream.unconsumed_tail, max_length)
        self.eof, self.unused_data, self.needs_input = stream.eof, stream.unused_data, len(piece) < max_length
        return piece


def _gzip() -> Layer:
    def start(first: int) -> object:
        return _Zlib(16 + zlib_ng.MAX_WBITS) if first == 0x1F else None

    return _Members("gzip", start, zlib_ng.error)


def _deflate() -> Layer:
    def start(first: int) -> object:
        # It should come in zlib's wrapper, but some origins send it bare.
        wrapped = first & 0x8F == 0x08
        return _Zlib(zlib_ng.MAX_WBITS if wrapped else -zlib_ng.MAX_WBITS)

    return _Members("deflate", start, zlib_ng.error, several=False)


def _zstd() -> Layer:
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd

    def start(first: int) -> object:
        return zstd.ZstdDecompressor() if first == 0x28 or first >> 4 == 5 else None  # a frame, or a skippable one

    return _Members("zstd", start, zstd.ZstdError)


class _Brotli:
    def __init__(self) -> None:
        import brotli  # type: ignore[import-untyped, unused-ignore]

        self._decompressor, self._error = brotli.Decompressor(), brotli.error

    @property
    def is_whole(self) -> bool:
        return bool(self._decompressor.is_finished())

    def feed(self, data: bytes) -> Iterator[bytes]:
        try:
            while (piece := self._decompressor.process(data, output_buffer_limit=PIECE_BYTES // 2)) or data:
                yield piece
                data = b""
        except self._error:
            raise Broken("the body is not valid brotli, as its Content-Encoding claims") from None


_LAYERS: dict[str, Callable[[], Layer]] = {
    "gzip": _gzip,
    "x-gzip": _gzip,
    "deflate": _deflate,
    "br": _Brotli,
    "zstd": _zstd,
}
