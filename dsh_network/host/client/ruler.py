"""Python's offsets from the wire's, and back. They differ by one for each earlier character outside the BMP."""

import re
from array import array
from bisect import bisect_left

from dsh_network.host import plan
from dsh_network.host.config import Config
from dsh_network.host.plan import Plan
from dsh_network.protocol.argv import Call
from dsh_network.protocol.paging import PREVIEW_UNITS

# A ruler is tiny unless its text is full of emoji, and is made again if it has been dropped.
REMEMBERED_RULERS = 1024

_ASTRAL = re.compile("[\U00010000-\U0010ffff]")


class Ruler:
    def __init__(self, text: str) -> None:
        self.length = len(text)
        self._characters = array("L", () if text.isascii() else (each.start() for each in _ASTRAL.finditer(text)))
        self._units = array("L", (place + earlier for earlier, place in enumerate(self._characters)))

    def to_units(self, offset: int) -> int:
        offset = min(offset, self.length)
        return offset + bisect_left(self._characters, offset)

    def to_characters(self, units: int) -> int:
        return units - bisect_left(self._units, units)


# The text behind a cache id never changes.
_rulers: dict[str, Ruler] = {}


def ruler_of(config: Config, cache_id: str) -> Plan[Ruler]:
    """Reads the text once, so that paging through it stays linear."""
    if (ruler := _rulers.get(cache_id)) is None:
        first = yield from plan.ask(plan.job_for(config, Call("http", cache_id=cache_id, limit=PREVIEW_UNITS)))
        ruler = Ruler((yield from plan.whole_text(config, first)))
        if len(_rulers) >= REMEMBERED_RULERS:
            _rulers.clear()
        _rulers[cache_id] = ruler
    return ruler
