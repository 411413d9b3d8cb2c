"""Cuts a text into passages: each lies under one heading, and ends at the best break that is near."""

from collections.abc import Iterator
from typing import NamedTuple

from dsh_network.workers.convert.structure import Heading, headings

# A long paragraph: enough to answer a question, and five fit in the default limit.
PASSAGE_CHARS = 700
SHORTEST_CHARS = 150
BREAKS = ("\n\n", "\n\r\n", ".\n", "\n", "。", ". ")
# Where there is no such break, neighbours share this much, so that one of them holds a phrase whole.
OVERLAP_CHARS = 80


class Passage(NamedTuple):
    start: int
    end: int
    heading: Heading | None


def split(text: str) -> Iterator[Passage]:
    start, current = 0, None
    for heading in headings(text):
        yield from _split_section(text, start, heading.start, current)
        start, current = heading.start, heading
    yield from _split_section(text, start, len(text), current)


def _split_section(text: str, start: int, end: int, heading: Heading | None) -> Iterator[Passage]:
    while end - start > PASSAGE_CHARS:
        stop = start + PASSAGE_CHARS
        for mark in BREAKS:
            if (found := text.rfind(mark, start + SHORTEST_CHARS, stop)) >= 0:
                stop = following = found + len(mark)
                break
        else:
            stop = _word_start(text, stop)
            following = _word_start(text, stop - OVERLAP_CHARS)
        yield Passage(start, stop, heading)
        start = following
    if start < end:
        yield Passage(start, end, heading)


def _word_start(text: str, index: int) -> int:
    return text.rfind(" ", index - OVERLAP_CHARS, index) + 1 or index
