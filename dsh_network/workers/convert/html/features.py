"""What the network is told about a page: words, measures and the shape of its tree, as arrays.

A *group* is a stretch of two or more blocks that an element holds. Wrappers around the same blocks are one group, and
the last group is the whole page.
"""

import string
import struct
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from dsh_network.workers.convert.html import walk
from dsh_network.workers.convert.html.walk import Layout
from dsh_network.workers.convert.markdown import BOLD, CODE, ITALIC

# How a block opens says what it is: "Related posts", "Posted by", "© 2024".
OPENING_CHARS = 40
# Lexbor numbers the standard tags below this. The others share the number.
TAGS = 200
# A word is known by a hash, this wide, of its first eight bytes.
WORD_BITS = 18

Array = Any  # numpy's when reading, torch's when training

_SHARED_MARKS = np.array([walk.LINK, BOLD, ITALIC, CODE, walk.CONTROL, walk.TITLE, walk.VERBATIM, walk.IMAGE])
_LENGTH_STEPS = np.array([1, 15, 50, 150, 500], np.float32)
_SENTENCE_ENDS = frozenset('.!?。！？।”"')
_LETTERS = string.ascii_letters.encode()
_NAME_FOLD = bytes(byte | 32 if byte in _LETTERS else 0 for byte in range(256))
# Upper case keeps the words of a text apart from those of a name. All digits are alike.
_TEXT_FOLD = bytes(
    byte & ~32 if byte in _LETTERS else 48 if byte in b"0123456789" else byte if byte > 127 or byte in b"$@" else 0
    for byte in range(256)
)
_FIRST_BYTES = np.array([256**count - 1 for count in range(9)], np.uint64)
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class Features(NamedTuple):
    words: Array  # the hashes of every phrase: the elements' names, the page's genre, the blocks' openings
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
    group_genre: Array  # a phrase
    groups_by_start: Array  # outer before inner
    group_opened: Array  # how many groups have started, itself included
    group_closed: Array  # how many have ended before it starts


def features(layout: Layout, title: str, genre: str) -> Features:
    """For a page of two blocks or more."""
    count = len(layout.texts)
    box_start, box_end, box_tag, box_name = _integers(layout.boxes).reshape(-1, 4).T
    box_tag = np.minimum(box_tag, TAGS)
    words, phrase_cuts = _words([*layout.names, genre], layout.texts)
    genre_phrase = len(layout.names)
    words[phrase_cuts[genre_phrase] : phrase_cuts[genre_phrase + 1]] ^= 1  # apart from the same words in names

    # The boxes around one block come first. Boxes around the same blocks follow each other.
    is_wide = box_end - box_start > 1
    order = is_wide.argsort(kind="stable")
    box_start, box_end, box_tag, box_name = box_start[order], box_end[order], box_tag[order], box_name[order]
    narrow = len(order) - np.count_nonzero(is_wide)
    block_cuts = box_start[:narrow].searchsorted(np.arange(count + 1))
    key = (box_start * (count + 1) + box_end)[narrow:]
    group_cuts = np.concatenate(([0], (key[1:] != key[:-1]).nonzero()[0] + 1, [len(key)])) + narrow
    block_first, block_last, group_first, group_last = block_cuts[:-1], block_cuts[1:], group_cuts[:-1], group_cuts[1:]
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

    length, shares, text_measures = _text_measures(layout, title)
    weight = np.sqrt(length + 4)
    running = np.zeros((count + 1, 3))
    np.cumsum(np.array([length, length * shares[0], weight]).T, axis=0, out=running[1:])
    group_length, group_links, group_weight = (running[end] - running[start]).T
    group_length += 1
    total = group_length[-1]
    place = running[:, 0] / total

    kind = box_name * (TAGS + 1) + box_tag
    sorted_kinds = np.sort(kind)
    block_kind = (sorted_kinds.searchsorted(kind[block_last - 1]) + 1) * (block_last > block_first)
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
        phrase_cuts[:-1],
        phrase_cuts[1:],
        _column(1 / np.sqrt(phrase_cuts[1:] - phrase_cuts[:-1] + 1)),
        box_tag,
        box_name,
        numbers + genre_phrase + 1,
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
        np.full(groups, genre_phrase),
        by_start,
        opened,
        closed,
    )


def _words(names: list[str], texts: list[str]) -> tuple[Array, Array]:
    """The words' hashes, and where among them each phrase starts. The parser leaves no NUL in a name or a text."""
    named = "\0".join(["", *names, ""]).encode()
    openings = "\0".join([text[:OPENING_CHARS] for text in texts]).encode() + b"\0"
    folded = named.translate(_NAME_FOLD) + openings.translate(_TEXT_FOLD) + bytes(8)
    source = np.frombuffer(named + openings, np.uint8)
    letters = np.frombuffer(folded, np.uint8, len(source))
    is_letter = letters != 0
    edges = is_letter[1:] != is_letter[:-1]
    # In a name, a capital after a small letter starts a word.
    is_capital = letters[: len(named)] > source[: len(named)]
    edges[: len(named) - 1] |= is_capital[1:] > is_capital[:-1]
    cuts = edges.nonzero()[0] + 1
    chosen = is_letter[cuts].nonzero()[0]
    starts = cuts[chosen]
    eight_bytes = np.ndarray(len(source), "<u8", folded, strides=(1,))[starts]
    keys = eight_bytes & _FIRST_BYTES.take(cuts[chosen + 1] - starts, mode="clip")
    hashes = (keys * _MIXER >> np.uint64(64 - WORD_BITS)).astype(np.intp)
    return hashes, starts.searchsorted((source == 0).nonzero()[0])


def _text_measures(layout: Layout, title: str) -> tuple[Array, Array, list[Array]]:
    """Lengths count UTF-8 bytes, by which a sentence is about as long in Chinese as in English."""
    texts = layout.texts
    count = len(texts)
    length = _integers([len(text) if text.isascii() else len(text.encode()) for text in texts])
    starts = _integers(layout.starts)
    pieces, marks, _ = zip(*layout.runs, strict=True)
    run_length = _integers(list(map(len, map(str.strip, pieces)))) + 0.01
    marked = (_integers(marks) & _SHARED_MARKS[:, None]) > 0
    shares = np.add.reduceat(marked * run_length, starts[:-1], axis=1) / np.add.reduceat(run_length, starts[:-1])
    seen: dict[str, int] = {}
    original = _integers(list(map(seen.setdefault, texts, range(count))))
    return (
        length,
        shares,
        [
            original < np.arange(count),
            _size(np.bincount(original)[original] - 1),
            _size(starts[1:] - starts[:-1]),
            _integers([text[-1:] in _SENTENCE_ENDS for text in texts]),
            _integers([len(text) if text in title else 0 for text in texts]) / (len(title) + 1),
        ],
    )


def _integers(values: Sequence[int]) -> Array:
    """Thrice as fast as `np.array`."""
    return np.frombuffer(struct.pack(f"{len(values)}q", *values), np.int64)


def _size(amount: Array) -> Array:
    """Capped, so that a huge page looks like a large one."""
    return np.minimum(np.log1p(amount) * 0.2, 2)


def _column(values: Array) -> Array:
    return values.astype(np.float32)[:, None]
