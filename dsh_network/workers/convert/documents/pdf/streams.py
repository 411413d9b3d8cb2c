"""Finds a compression bomb before a PDF library unpacks it."""

import re
import zlib

from dsh_network.workers.convert.documents import refusals

# Of one stream that is no picture and no attachment. A detailed map's page has some tens of megabytes.
MAX_STREAM_BYTES = 100_000_000
# The most that one round of Deflate can gain.
DEFLATE_RATIO = 1032
MAX_DICTIONARY_BYTES = 2000

_START = re.compile(rb"stream\r?\n")
_NEVER_UNPACKED = re.compile(rb"/Subtype\s*/Image|/EmbeddedFile")


def refuse_bombs(data: bytes) -> None:
    end = 0
    while start := _START.search(data, end):
        dictionary = data[max(end, start.start() - MAX_DICTIONARY_BYTES) : start.start()].rpartition(b" obj")[2]
        end = data.find(b"endstream", start.end()) + len(b"endstream")
        if end < start.end():
            return
        rounds = dictionary.count(b"/FlateDecode")
        if (end - start.end()) * DEFLATE_RATIO**rounds > MAX_STREAM_BYTES and not _NEVER_UNPACKED.search(dictionary):
            _unpack(data[start.end() : end], rounds)


def _unpack(stream: bytes, rounds: int) -> None:
    for _ in range(rounds):
        try:
            stream = zlib.decompressobj().decompress(stream, MAX_STREAM_BYTES + 1)
        except zlib.error:  # encrypted, or under another filter
            return
        if len(stream) > MAX_STREAM_BYTES:
            raise refusals.too_large(f"a stream in it unpacks to more than {MAX_STREAM_BYTES // 1_000_000} MB")
