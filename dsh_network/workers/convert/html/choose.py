"""Which of a page's blocks are its main content."""

from itertools import compress
from typing import Protocol

from dsh_network.workers.convert.html import walk
from dsh_network.workers.convert.html.grids import data_rows
from dsh_network.workers.convert.html.page import Page
from dsh_network.workers.convert.html.plain import all_but_furniture, is_plain
from dsh_network.workers.convert.html.walk import Frame, Layout

# If less than this is chosen, the choice has failed.
MIN_CHOSEN_CHARS = 100
# A table or list is kept whole if this much of its text was chosen.
WHOLE_SHARE = 0.4
# Items with more blocks than this are cards or posts, which have furniture of their own.
MAX_BLOCKS_PER_ITEM = 2


class Chooser(Protocol):
    def keeps(self, page: Page, layout: Layout) -> list[bool]: ...


def choose(page: Page, layout: Layout, model: Chooser | None = None) -> list[bool]:
    texts = layout.texts
    if len(texts) < 2:
        return [True] * len(texts)
    if is_plain(layout):
        return all_but_furniture(layout)
    if model is None:
        from dsh_network.workers.convert.html.model import shipped_model

        model = shipped_model()
    keep = model.keeps(page, layout)
    if kept_chars(texts, keep) < MIN_CHOSEN_CHARS:
        return all_but_furniture(layout)
    _complete(layout.frames, texts, keep)
    return keep


def kept_chars(texts: list[str], keep: list[bool]) -> int:
    return sum(map(len, compress(texts, keep)))


def _complete(frames: list[Frame], texts: list[str], keep: list[bool]) -> None:
    """Tables and lists stay whole, and code and headings stay with the text around them."""
    for frame in frames:
        role, node, start, end, inner = frame
        kept = keep[start:end]
        if False not in kept:
            continue
        if role == walk.PRE:
            keep[start] = True in keep[max(start - 2, 0) : end + 2]
        elif role == walk.HEADING and not inner:
            if True in kept or (True in keep[end : end + (8 if node.tag == "h1" else 1)] and texts[end - 1]):
                keep[start:end] = [True] * len(kept)
        elif True in kept:
            own = texts[start:end]
            is_unit = (role == walk.LIST and len(kept) <= MAX_BLOCKS_PER_ITEM * _items(inner)) or (
                role == walk.TABLE and data_rows(frame, texts)
            )
            if is_unit and kept_chars(own, kept) >= WHOLE_SHARE * sum(map(len, own)):
                keep[start:end] = [True] * len(kept)
            else:
                _complete(inner, texts, keep)


def _items(frames: list[Frame]) -> int:
    return sum((frame[0] == walk.ITEM) + _items(frame[4]) for frame in frames)
