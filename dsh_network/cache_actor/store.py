"""What the cache holds, and what leaves when. No I/O and no clock: the actor brings both."""

from collections import OrderedDict
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

from dsh_network.protocol.messages.blob import Blob
from dsh_network.protocol.paging import UNIT_BYTES

# A model asks for page two long after it read page one.
TEXT_LIFETIME_SECONDS = 300
# What Python spends on one entry besides its bytes.
ENTRY_OVERHEAD_BYTES = 800


@dataclass(slots=True)
class Result:
    """An answer that later callers of the same key may have."""

    value: Any
    size: int
    expires: float
    chars: int = 0
    cache_id: str | None = None  # the text that it previews, which then counts its chars and hits
    hits: int = 1


@dataclass(slots=True)
class Text:
    """The unchanging snapshot behind a cache id."""

    blob: Blob
    chars: int
    expires: float
    hits: int = 1


class Store:
    def __init__(self, memory_limit: int, disk_limit: int) -> None:
        self.to_spill: list[tuple[str, bytes]] = []  # for the actor to write, then report with `spilled`
        self.to_delete: list[str] = []
        self._memory_limit = memory_limit
        self._disk_limit = disk_limit
        # Each of these has the least recently used first.
        self._results: OrderedDict[Hashable, Result] = OrderedDict()
        self._texts: OrderedDict[str, Text] = OrderedDict()
        self._in_memory: OrderedDict[Hashable, int] = OrderedDict()  # results and texts, with their sizes
        self._on_disk: OrderedDict[str, int] = OrderedDict()
        self._memory_bytes = self._disk_bytes = 0
        self._entries = self._chars = self._hits = 0

    def result(self, key: Hashable, now: float) -> Result | None:
        result = self._results.get(key)
        if result is None:
            return None
        if result.expires <= now or (result.cache_id and not self.text(result.cache_id, now)):
            self.drop_result(key)
            return None
        self._results.move_to_end(key)
        self._in_memory.move_to_end(key)
        if not result.cache_id:
            result.hits += 1
            self._hits += 1
        return result

    def text(self, cache_id: str, now: float) -> Text | None:
        text = self._texts.get(cache_id)
        if text is None or text.expires <= now:
            return None
        text.expires = now + TEXT_LIFETIME_SECONDS
        text.hits += 1
        self._hits += 1
        self._texts.move_to_end(cache_id)
        if cache_id in self._in_memory:
            self._in_memory.move_to_end(cache_id)
        elif cache_id in self._on_disk:
            self._on_disk.move_to_end(cache_id)
        return text

    def add_result(self, key: Hashable, result: Result) -> None:
        self.drop_result(key)
        self._results[key] = result
        if not result.cache_id:
            self._count(result, +1)
        self._hold_in_memory(key, result.size)

    def add_text(self, cache_id: str, blob: Blob, chars: int, now: float) -> None:
        text = self._texts[cache_id] = Text(blob, chars, now + TEXT_LIFETIME_SECONDS)
        self._count(text, +1)
        if isinstance(blob, bytes):
            self._hold_in_memory(cache_id, len(blob))
        else:
            self._hold_on_disk(cache_id, chars * UNIT_BYTES)

    def spilled(self, cache_id: str, path: str) -> None:
        if text := self._texts.get(cache_id):
            text.blob = path
            self._hold_on_disk(cache_id, text.chars * UNIT_BYTES)
        else:
            self.to_delete.append(path)

    def drop_result(self, key: Hashable) -> None:
        if result := self._results.pop(key, None):
            self._memory_bytes -= self._in_memory.pop(key)
            if not result.cache_id:
                self._count(result, -1)

    def drop_text(self, cache_id: str) -> None:
        if text := self._texts.pop(cache_id, None):
            self._memory_bytes -= self._in_memory.pop(cache_id, 0)
            self._disk_bytes -= self._on_disk.pop(cache_id, 0)
            self._count(text, -1)
            if isinstance(text.blob, str):
                self.to_delete.append(text.blob)

    def expire(self, now: float) -> None:
        while self._texts and self._texts[cache_id := next(iter(self._texts))].expires <= now:
            self.drop_text(cache_id)
        while self._results and self._results[key := next(iter(self._results))].expires <= now:
            self.drop_result(key)

    def stats(self) -> dict[str, int]:
        return {
            "size": self._entries,
            "totalChars": self._chars,
            "hits": self._hits,
            "memoryBytes": self._memory_bytes,
            "diskBytes": self._disk_bytes,
        }

    def _count(self, entry: Result | Text, sign: int) -> None:
        self._entries += sign
        self._chars += sign * entry.chars
        self._hits += sign * entry.hits

    def _hold_in_memory(self, key: Hashable, size: int) -> None:
        self._in_memory[key] = size + ENTRY_OVERHEAD_BYTES
        self._memory_bytes += size + ENTRY_OVERHEAD_BYTES
        while self._memory_bytes > self._memory_limit:
            oldest = next(iter(self._in_memory))
            if oldest in self._results:
                self.drop_result(oldest)
                continue
            assert isinstance(oldest, str)
            blob = self._texts[oldest].blob
            assert isinstance(blob, bytes)
            self._memory_bytes -= self._in_memory.pop(oldest)
            self.to_spill.append((oldest, blob))

    def _hold_on_disk(self, cache_id: str, size: int) -> None:
        self._on_disk[cache_id] = size
        self._disk_bytes += size
        while self._disk_bytes > self._disk_limit:
            self.drop_text(next(iter(self._on_disk)))
