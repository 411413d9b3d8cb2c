"""What the network is told about a page: words, measures and the shape of its tree, as arrays.

A *group* is a stretch of two or more blocks that an element holds. Wrappers around the same blocks are one group, and
the last group is the whole page.
"""

import re
import string
from collections.abc import Callable
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np

from dsh_network.workers.convert.html import walk
from dsh_network.workers.convert.html.walk import Layout
from dsh_network.workers.convert.markdown import BOLD, CODE, ITALIC

# How a block opens says what it is: "Related posts", "Posted by", "© 2024".
OPENING_CHARS = 40
# Lexbor numbers the standard tags below this. The others share the number.
TAGS = 200
# The vocabulary's first entries: any other word, and what parts one phrase from the next.
UNKNOWN, PARTING = 0, 1
PARTING_WORD = b"\0"

Array = Any  # numpy's when reading, torch's when training
Lookup = Callable[[bytes, int], int]

_SHARED_MARKS = np.array([walk.LINK, BOLD, ITALIC, CODE, walk.CONTROL, walk.TITLE, walk.VERBATIM, walk.IMAGE])
_LENGTH_STEPS = np.array([1, 15, 50, 150, 500], np.float32)
_SENTENCE_ENDS = frozenset('.!?。！？।”"')
_NAME_WORD = re.compile(rb"[A-Z]?[a-z]+|\0")
# Upper case keeps the words of a text apart from those of a name, which are lower case.
_TEXT_FOLD = bytes.maketrans(
    (string.ascii_lowercase + string.digits + string.punctuation.replace("$", "").replace("@", "")).encode(),
    (string.ascii_uppercase + "0" * 10 + " " * 30).encode(),
)


class Features(NamedTuple):
    words: Array  # of every phrase: first the elements' names, then the blocks' openings
    phrase_start: Array  # in `words`
    phrase_end: Array
    phrase_scale: Array
    box_tag: Array
    box_name: Array  # a phrase
    block_opening: Array  # a phrase
    block_boxes_start: Array  # the boxes that hold this block alone
    block_boxes_end: Array
    block_measures: Array
    block_weight: Array
    block_group: Array
    block_previous: Array
    block_next: Array
    block_heading: Array  # the last heading before it
    block_first: Array  # of its page
    group_boxes_start: Array
    group_boxes_end: Array
    group_measures: Array
    group_start: Array  # in blocks
    group_end: Array
    group_scale: Array  # one over its blocks' weight
    group_parent: Array
    group_root: Array
    groups_by_start: Array  # outer before inner
    group_opened: Array  # how many groups have started, itself included
    group_closed: Array  # how many have ended before it starts


def features(layout: Layout, title: str, url: str, lookup: Lookup) -> Features:
    """For a page of two blocks or more."""
    count = len(layout.texts)
    nodes, *ranges = zip(*layout.boxes, strict=True)
    box_start, box_end = np.array(ranges)
    names: dict[str, int] = {}
    box_name = np.array([names.setdefault(name, len(names)) for name in layout.names()])
    box_tag = np.minimum(np.array([0 if node is None else node.tag_id for node in nodes]), TAGS)
    words = _words(list(names), layout.texts, lookup)
    phrase_end = (words == PARTING).nonzero()[0]
    phrase_start = np.concatenate(([0], phrase_end[:-1] + 1))

    # Boxes around the same blocks follow each other.
    key = box_start * (count + 1) + box_end
    cuts = np.concatenate(([0], (key[1:] != key[:-1]).nonzero()[0] + 1, [len(key)]))
    first, last = cuts[:-1], cuts[1:]
    single = box_end[first] - box_start[first] == 1
    block_first, block_last, group_first, group_last = first[single], last[single], first[~single], last[~single]
    start, end = box_start[group_first], box_end[group_first]

    groups = len(start)
    group_numbers, numbers = np.arange(groups), np.arange(count)
    by_start = np.argsort(start * (count + 1) - end)
    opened = np.empty(groups, np.intp)
    opened[by_start] = group_numbers + 1
    closed = end.searchsorted(start, "right")
    depth = opened - closed
    block_depth = start[by_start].searchsorted(numbers, "right") - end.searchsorted(numbers, "right")
    # A parent is the next group to end, one level up.
    level_key = depth * (count + 1) + end
    by_level = level_key.argsort()
    level_key = level_key[by_level]
    parent = by_level[level_key.searchsorted((depth - 1) * (count + 1) + end)]
    block_group = by_level[level_key.searchsorted(block_depth * (count + 1) + numbers + 1)]

    length, shares, text_measures = _text_measures(layout, title, url)
    weight = np.sqrt(length + 4)
    running = np.zeros((count + 1, 3))
    np.cumsum(np.array([length, length * shares[0], weight]).T, axis=0, out=running[1:])
    group_length, group_links, group_weight = (running[end] - running[start]).T
    group_length += 1
    total = group_length[-1]
    place = running[:, 0] / total

    kind = box_name * (TAGS + 1) + box_tag
    block_kind = np.unique(kind[block_last - 1], return_inverse=True)[1]
    sorted_kinds = np.sort(kind)
    group_kind = kind[group_last - 1]
    group_likes = sorted_kinds.searchsorted(group_kind, "right") - sorted_kinds.searchsorted(group_kind)
    block_measures = [
        *shares,
        *text_measures,
        *np.minimum(length / _LENGTH_STEPS[:, None], 1),
        _size(length),
        _size(np.bincount(block_kind)[block_kind]),
        np.bincount(block_kind, length)[block_kind] / total,
        length / group_length[block_group],
        place[:-1],
        numbers / count,
    ]
    group_measures = [
        _size(group_length),
        _size(end - start),
        _size(group_likes),
        _size(depth),
        group_length / total,
        group_length / group_length[parent],
        group_links / group_length,
        place[start],
        place[end],
        start / count,
        end / count,
    ]
    previous = np.maximum(numbers - 1, 0)
    return Features(
        words,
        phrase_start,
        phrase_end,
        _column((phrase_end - phrase_start + 1) ** -0.5),
        box_tag,
        box_name,
        numbers + len(names),
        block_first,
        block_last,
        np.array(block_measures, np.float32).T,
        _column(weight),
        block_group,
        previous,
        np.minimum(numbers + 1, count - 1),
        np.maximum.accumulate(numbers * (shares[5] > 0.5))[previous],
        np.zeros(count, np.intp),
        group_first,
        group_last,
        np.array(group_measures, np.float32).T,
        start,
        end,
        _column(1 / group_weight),
        parent,
        np.full(groups, groups - 1),
        by_start,
        opened,
        closed,
    )


def _words(names: list[str], texts: list[str], lookup: Lookup) -> Array:
    name_words = b" ".join(_NAME_WORD.findall("\0".join([*names, ""]).encode())).lower()
    openings = " \0 ".join([*[text[:OPENING_CHARS] for text in texts], ""]).encode().translate(_TEXT_FOLD)
    words = name_words.split() + openings.split()
    return np.fromiter(map(lookup, words, repeat(UNKNOWN)), np.intp, len(words))


def _text_measures(layout: Layout, title: str, url: str) -> tuple[Array, Array, list[Array]]:
    """Lengths count UTF-8 bytes, by which a sentence is about as long in Chinese as in English."""
    texts = layout.texts
    count = len(texts)
    length = np.array([len(text) if text.isascii() else len(text.encode()) for text in texts], np.float32)
    pieces, marks, urls = zip(*layout.runs, strict=True)
    starts = np.array(layout.starts)
    run_length = np.fromiter(map(len, map(str.strip, pieces)), np.float32, len(pieces)) + 0.01
    here = url + "#"
    site = "/".join(url.split("/", 3)[:3])
    target = np.array([(1 if not to.startswith(site) else 2 if to.startswith(here) else 0) if to else 0 for to in urls])
    marked = np.concatenate(((np.array(marks) & _SHARED_MARKS[:, None]) > 0, [target == 1, target == 2]))
    shares = np.add.reduceat(marked * run_length, starts[:-1], axis=1) / np.add.reduceat(run_length, starts[:-1])
    seen: dict[str, int] = {}
    original = np.fromiter(map(seen.setdefault, texts, range(count)), np.intp, count)
    return (
        length,
        shares,
        [
            original < np.arange(count),
            _size(np.bincount(original)[original] - 1),
            _size(starts[1:] - starts[:-1]),
            np.array([text[-1:] in _SENTENCE_ENDS for text in texts]),
            np.array([len(text) / len(title) if text and text in title else 0.0 for text in texts]),
        ],
    )


def _size(amount: Array) -> Array:
    """Capped, so that a huge page looks like a large one."""
    return np.minimum(np.log1p(amount) * 0.2, 2)


def _column(values: Array) -> Array:
    return values.astype(np.float32)[:, None]
