"""Which of a page's blocks are its main content."""

import re
from collections import Counter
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
# A text this long is left out where it comes again beside the same neighbour. With more copies it is a refrain.
MIN_REPEAT_CHARS = 30
MAX_COPIES = 4
# The page's heading is among its first few, and opens as a part of its title does.
MAX_TITLES = 3
TITLE_MATCH_CHARS = 7
# A product's price is a short block, at most this many after the heading.
PRICE_REACH = 10
MAX_PRICE_CHARS = 80

_H1 = walk.tag_id("h1")
_PRICE = re.compile(r"[$€£¥￥₹₩] ?[0-9]|[0-9] ?[€元円원]")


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
    _drop_repeats(texts, keep)
    _complete(layout.frames, texts, keep)
    _keep_subject(layout, page.title, keep)
    return keep


def _keep_subject(layout: Layout, title: str, keep: list[bool]) -> None:
    """The heading that names the page, and the price under it: few words, which a score by words would not miss."""
    texts, tags = layout.texts, layout.boxes[2::4]
    index = -1
    for _ in range(min(tags.count(_H1), MAX_TITLES)):
        index = tags.index(_H1, index + 1)
        start = layout.boxes[4 * index]
        if texts[start] and (keep[start] or texts[start][:TITLE_MATCH_CHARS].lower() in title.lower()):
            keep[start] = True
            for block in range(start + 1, min(start + PRICE_REACH, len(texts))):
                if len(texts[block]) <= MAX_PRICE_CHARS and _PRICE.search(texts[block]):
                    keep[block] = True
                    break
            return


def kept_chars(texts: list[str], keep: list[bool]) -> int:
    return sum(map(len, compress(texts, keep)))


def _drop_repeats(texts: list[str], keep: list[bool]) -> None:
    """Sites repeat a whole section for another screen size, or to make a carousel go round."""
    long = [text for text in compress(texts, keep) if len(text) >= MIN_REPEAT_CHARS]
    if len(set(long)) == len(long):
        return
    copies = Counter(long)
    first: dict[str, int] = {}
    padded = [*texts, None]
    for block in compress(range(len(texts)), keep.copy()):
        text = texts[block]
        if 1 < copies.get(text, 0) <= MAX_COPIES and (original := first.setdefault(text, block)) < block - 1:
            keep[block] = padded[block - 1] != padded[original - 1] and padded[block + 1] != padded[original + 1]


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
