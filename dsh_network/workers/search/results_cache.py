"""Whole searches kept for a lifetime that the operator set, so that a repeated run sees the same hits."""

import dataclasses
import hashlib
from collections import OrderedDict

import trio

from dsh_network.protocol import framing
from dsh_network.protocol.messages.search import Found, Search

# About 20,000 searches of ten hits. The least recently used go first.
MAX_BYTES = 64_000_000
CACHED_WARNING = "Served from server cache"


class ResultsCache:
    def __init__(self, lifetime_seconds: float, max_bytes: int = MAX_BYTES) -> None:
        self._lifetime = lifetime_seconds
        self._room = max_bytes
        self._entries: OrderedDict[bytes, tuple[float, bytes]] = OrderedDict()  # when it ends, and its frame

    def get(self, search: Search) -> Found | None:
        if not self._lifetime or search.fresh:
            return None
        ends, frame = self._entries.get(key := _key(search), (0, b""))
        if not frame or ends <= trio.current_time():
            return None
        self._entries.move_to_end(key)
        found: Found = framing.Decoder().feed(frame)[0][2]
        return found

    def put(self, search: Search, found: Found) -> None:
        if not self._lifetime or not found.engine or found.is_degraded:
            return
        repeat = dataclasses.replace(found, warnings=(*found.warnings, CACHED_WARNING), attempts=())
        frame, key = framing.encode(framing.REPLY, 0, repeat), _key(search)
        self._room += len(self._entries.pop(key, (0, b""))[1]) - len(frame)
        self._entries[key] = trio.current_time() + self._lifetime, frame
        while self._room < 0:
            self._room += len(self._entries.popitem(last=False)[1][1])


def _key(search: Search) -> bytes:
    """Of all that can change the answer, keys and guards included."""
    manner = dataclasses.replace(search.manner, request_ms=0)
    return hashlib.sha256(framing.encode(framing.ASK, 0, (search.query, search.count, search.chain, manner))).digest()
