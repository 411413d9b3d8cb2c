"""One walk over the tree, which cuts a page into blocks of text and notes the elements around them."""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count as counter
from itertools import pairwise
from typing import Any

from selectolax.lexbor import LexborHTMLParser, LexborNode

from dsh_network.workers.convert.html.code import code_text, formula_text
from dsh_network.workers.convert.markdown import BOLD, CODE, ITALIC, READY, STRIKE, SUB, SUP

# Structure nested deeper than this is written flat. Its text is kept.
MAX_FRAME_DEPTH = 96

# A run's marks are the writer's styles and these. The last four stand for something other than text.
LINK, CONTROL, TITLE, VERBATIM, IMAGE, BREAK, SEAM, RULE = (READY << shift for shift in range(1, 9))

# What an element means to the walk. From BLOCK on it ends the open block; from LIST on it is a frame.
(
    INLINE,
    ANCHOR,
    NOTHING,
    PICTURE,
    NEWLINE,
    FORMULA,
    READING,
    DIVIDER,
    PRE,
    BLOCK,
    ASIDE,
    LIST,
    HEADING,
    ITEM,
    QUOTE,
    TERM,
    DEFINITION,
    TABLE,
    ROW,
    CELL,
) = range(20)

_TAGS = {
    (
        NOTHING,
        0,
    ): "script style svg title template iframe noembed noframes select datalist textarea rp audio video canvas",
    (ASIDE, 0): "nav footer dialog noscript",
    (ANCHOR, 0): "a",
    (PICTURE, 0): "img",
    (NEWLINE, 0): "br",
    (FORMULA, 0): "math",
    (READING, 0): "rt",
    (DIVIDER, 0): "hr",
    (PRE, 0): "pre xmp listing plaintext",
    (INLINE, BOLD): "b strong",
    (INLINE, ITALIC): "i em",
    (INLINE, STRIKE): "s del strike",
    (INLINE, CODE): "code kbd samp tt",
    (INLINE, SUP): "sup",
    (INLINE, SUB): "sub",
    (INLINE, CONTROL): "button label",
    (BLOCK, 0): "address article aside body caption center details div dl fieldset figcaption figure "
    "form header hgroup legend main p search section summary tbody tfoot thead",
    (HEADING, TITLE): "h1 h2 h3 h4 h5 h6",
    (LIST, 0): "ul ol menu dir",
    (ITEM, 0): "li",
    (QUOTE, 0): "blockquote",
    (TERM, 0): "dt",
    (DEFINITION, 0): "dd",
    (TABLE, 0): "table",
    (ROW, 0): "tr",
    (CELL, 0): "td th",
}
# Tables that are made of other elements.
_ARIA: dict[str | None, int] = {"table": TABLE, "grid": TABLE, "row": ROW}
_ARIA |= dict.fromkeys(("cell", "gridcell", "columnheader", "rowheader"), CELL)
# Chinese and Japanese have no spaces between words, so a line end in their source is none.
_UNSPACED = "[\u3001-\u30ff\u3400-\u9fff\uff01-\uff60]"
_WRAPPED = re.compile(rf"\n(?<={_UNSPACED}\n)[ \t\n]*+(?={_UNSPACED})")
_BLANK = LexborHTMLParser("text")


def tag_id(tag: str) -> int:
    return _BLANK.create_node(tag).tag_id


_ROLES = {tag_id(tag): meaning for meaning, tags in _TAGS.items() for tag in tags.split()}
_TEXT_ID = next(_BLANK.css("body")[0].iter(include_text=True)).tag_id

# Plain tuples, as a page has thousands. `start` and `end` count blocks.
Run = tuple[str, int, str]  # text, marks, the link's address
Frame = tuple[int, LexborNode, int, int, list[Any]]  # role, an element, start, end, the frames inside
Attributes = dict[str, str | None]

BREAK_RUN: Run = ("\n", BREAK, "")
_SEAM_RUN: Run = ("", SEAM, "")


@dataclass(slots=True)
class Layout:
    """A block is a paragraph's worth of runs: block `n` is `runs[starts[n] : starts[n + 1]]`."""

    runs: list[Run]
    starts: list[int]
    texts: list[str]  # each block's plain text, on one line but not yet cleaned
    sizes: list[int]  # in UTF-8, by which a sentence is about as long in Chinese, Japanese or Korean as in English
    # Four numbers for each element in which a block starts, inner before outer: start, end, tag id and name.
    boxes: list[int]
    names: list[str]  # what the author called elements: the class, then after a tab the id and the role or itemprop
    frames: list[Frame]  # the elements that Markdown has a form for
    images: dict[int, Attributes]  # by run


def walk(root: LexborNode, urls: dict[str | None, str], sets_aside: Callable[[LexborNode, Attributes], bool]) -> Layout:
    """`urls` holds the address of each href. `sets_aside` is asked about what may be hidden or a menu.

    This is the reader's hot loop, hence one flat function.
    """
    runs: list[Run] = []
    starts: list[int] = []
    boxes: list[int] = []
    names: dict[str, int] = defaultdict(counter(1).__next__, {"": 0})
    frames: list[Frame] = []
    images: dict[int, Attributes] = {}
    outer_frames: list[list[Frame]] = []
    stack = [(root, root.tag_id, root.attributes, BLOCK, 0, 0, "")]
    meanings, unknown = _ROLES, (INLINE, 0)
    count = marks = 0
    url = ""
    in_block = False
    node = root.first_child
    while True:
        if node is None:
            element, tag, attributes, role, start, marks, url = stack.pop()
            if count > start:
                if attributes:
                    name = attributes.get("class") or ""
                    if "id" in attributes or "role" in attributes or "itemprop" in attributes:
                        purpose = attributes.get("role") or attributes.get("itemprop") or ""
                        name = f"{name}\t{attributes.get('id') or ''} {purpose}"
                    boxes += (start, count, tag, names[name])
                else:
                    boxes += (start, count, tag, 0)
            node = element.next
            if role < BLOCK:
                if in_block and node is not None and node.tag_id != _TEXT_ID:
                    runs.append(_SEAM_RUN)
                continue
            in_block = False
            if role >= LIST:
                inner, frames = frames, outer_frames.pop()
                if count > start or role >= ROW:
                    frames.append((role, element, start, count, inner))
            elif not stack:
                break
            continue

        tag = node.tag_id
        if tag == _TEXT_ID:
            if in_block:
                runs.append((node.text_content or "", marks, url))
            elif not node.is_empty_text_node:
                starts.append(len(runs))
                runs.append((node.text_content or "", marks, url))
                count += 1
                in_block = True
            node = node.next
            continue

        role, mark = meanings[tag] if tag in meanings else unknown  # noqa: SIM401 (faster than a call)
        if role >= BLOCK or role <= ANCHOR:
            child = node.first_child
            if child is None and role < ROW and stack[-1][3] != ROW:
                in_block = in_block and role < BLOCK
                node = node.next
                continue
            attributes = node.attributes
            if (attributes and ("style" in attributes or "role" in attributes or "hidden" in attributes)) or (
                ASIDE <= role <= LIST
            ):
                if sets_aside(node, attributes):
                    node = node.next
                    continue
                role = _ARIA.get(attributes.get("role"), role)
            if role >= BLOCK:
                in_block = False
                if role >= LIST:
                    if len(outer_frames) < MAX_FRAME_DEPTH:
                        outer_frames.append(frames)
                        frames = []
                    else:
                        role = BLOCK
            stack.append((node, tag, attributes, role, count, marks, url))
            if mark:
                marks |= mark
            elif role == ANCHOR and (url := urls.get(attributes.get("href"), "")):
                marks |= LINK
            node = child
            continue

        if role == NOTHING:
            node = node.next
            continue
        attributes = node.attributes
        if ("style" in attributes or "hidden" in attributes) and sets_aside(node, attributes):
            node = node.next
            continue
        if role == NEWLINE:
            in_block = in_block and not _ends_in_break(runs)
            if in_block:
                runs.append(BREAK_RUN)
        elif role == READING:
            if in_block and (reading := node.text().strip()):
                runs.append((f"({reading})", marks, url))
        elif role >= DIVIDER:
            starts.append(len(runs))
            runs.append((code_text(node), VERBATIM, "") if role == PRE else ("", RULE, ""))
            frames.append((role, node, count, count + 1, []))
            boxes += (count, count + 1, tag, 0)
            count += 1
            in_block = False
        elif role == FORMULA or not _is_ornament(attributes):
            if not in_block:
                starts.append(len(runs))
                count += 1
                in_block = True
            if role == PICTURE:
                images[len(runs)] = attributes
            runs.append(("", marks | IMAGE, url) if role == PICTURE else (formula_text(node), marks | CODE, url))
        node = node.next

    starts.append(len(runs))
    pieces = [run[0] for run in runs]
    joined = [pieces[a] if b - a == 1 else "".join(pieces[a:b]) for a, b in pairwise(starts)]
    texts = [
        " ".join(unwrapped(text).split()) if "\n" in text or "  " in text else text for text in map(str.strip, joined)
    ]
    sizes = [len(text) if text.isascii() else len(text.encode()) for text in texts]
    return Layout(runs, starts, texts, sizes, boxes, list(names), frames, images)


def unwrapped(text: str) -> str:
    return text if text.isascii() else _WRAPPED.sub("", text)


def _is_ornament(image: Attributes) -> bool:
    """An image with an empty alt text is one, and so is a tracking pixel."""
    return not image.get("alt") and ("alt" in image or image.get("width") in ("0", "1"))


def _ends_in_break(runs: list[Run]) -> bool:
    """Two breaks in a row part paragraphs."""
    return runs[-1] is BREAK_RUN or (runs[-1][0].isspace() and runs[-2:-1] == [BREAK_RUN])
