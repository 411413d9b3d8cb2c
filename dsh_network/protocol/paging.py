"""Slices of a text, counted in UTF-16 units as JavaScript hosts count. A cut never splits a pair."""

from typing import NamedTuple

# A longer text is previewed and gets a cache id. Also the longest slice.
PREVIEW_UNITS = 20_000
DEFAULT_SLICE_UNITS = 4_000

CODEC = "utf-16-le"
UNIT_BYTES = 2

_HINT_START = "More to read:"


class Slice(NamedTuple):
    text: str
    start: int
    end: int
    limit: int
    total: int

    def fields(self) -> dict[str, int | bool]:
        return describe(self.start, self.end, self.limit, self.total)


def describe(start: int, end: int, limit: int, total: int) -> dict[str, int | bool]:
    """The wire's `Slice` object."""
    return {"offset": start, "limit": limit, "start": start, "end": end, "total": total, "more": end < total}


def hint(cache_id: str, end: int, total: int) -> str:
    """The warning that tells a model how to read on."""
    return f"{_HINT_START} {total - end} of {total} characters remain; use cacheId {cache_id} with offset {end}"


def without_hint(warnings: list[str]) -> list[str]:
    return [each for each in warnings if not each.startswith(_HINT_START)]


def to_units(text: str) -> bytes:
    """The stored form of a text. A lone surrogate, which JSON cannot carry, becomes a question mark."""
    return text.encode(CODEC, "replace")


def length(text: str) -> int:
    return len(text) if text.isascii() else len(to_units(text)) // UNIT_BYTES


def clamp_limit(limit: int | None) -> int:
    return DEFAULT_SLICE_UNITS if limit is None else min(max(limit, 1), PREVIEW_UNITS)


def window(offset: int, limit: int) -> tuple[int, int]:
    """The byte range that `cut` needs: the slice and a unit on each side."""
    return max(offset - 1, 0) * UNIT_BYTES, (offset + limit + 1) * UNIT_BYTES


def cut(units: bytes, offset: int, limit: int, total: int | None = None) -> Slice:
    """Slice a whole text or, when `total` is given, the `window` of one."""
    first = 0 if total is None else max(offset - 1, 0)
    total = len(units) // UNIT_BYTES if total is None else total
    if offset >= total:
        return Slice("", offset, total, limit, total)
    start = offset - _splits_pair(units, offset - first)
    end = min(start + limit, total)
    if _splits_pair(units, end - first):
        end += 1 if end == start + 1 else -1  # a slice of one unit still has to make progress
    return Slice(
        units[(start - first) * UNIT_BYTES : (end - first) * UNIT_BYTES].decode(CODEC), start, end, limit, total
    )


def _splits_pair(units: bytes, index: int) -> bool:
    high_byte = index * UNIT_BYTES + 1
    return high_byte < len(units) and 0xDC <= units[high_byte] <= 0xDF
