"""One walk over the tree, which cuts a page into blocks of text and notes the elements around them."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from selectolax.lexbor import LexborHTMLParser, LexborNode

from dsh_network.workers.convert.html.code import code_text, formula_text
from dsh_network.workers.convert.markdown import BOLD, CODE, ITALIC, READY, STRIKE, SUB, SUP, squeeze

# Structure nested deeper than this is written flat. Its text is kept.
MAX_FRAME_DEPTH = 96

# A run's marks are the writer's styles and these. The last four stand for something other than text.
LINK, CONTROL, TITLE, VERBATIM, IMAGE, BREAK, SEAM, RULE = (READY << shift for shift in range(1, 9))

# What an element means to the walk. From BLOCK on it ends the open block; after BLOCK it is a frame.
(
    TEXT,
    INLINE,
    ANCHOR,
    PICTURE,
    NEWLINE,
    FORMULA,
    DIVIDER,
    PRE,
    BLOCK,
    HEADING,
    LIST,
    ITEM,
    QUOTE,
    TERM,
    DEFINITION,
    TABLE,
    ROW,
    CELL,
) = range(18)

_TAGS = {
    (ANCHOR, 0): "a",
    (PICTURE, 0): "img",
    (NEWLINE, 0): "br",
    (FORMULA, 0): "math",
    (DIVIDER, 0): "hr",
    (PRE, 0): "pre xmp listing plaintext",
    (INLINE, BOLD): "b strong",
    (INLINE, ITALIC): "i em",
    (INLINE, STRIKE): "s del strike",
    (INLINE, CODE): "code kbd samp tt",
    (INLINE, SUP): "sup rt",
    (INLINE, SUB): "sub",
    (INLINE, CONTROL): "button label",
    (BLOCK, 0): "address article aside body caption center details dialog div dl fieldset figcaption figure footer "
    "form header hgroup legend main nav p search section summary tbody tfoot thead",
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
_create = LexborHTMLParser("").create_node
_ROLES = {_create(tag).tag_id: meaning for meaning, tags in _TAGS.items() for tag in tags.split()}
_TEXT_ID = next(LexborHTMLParser("text").css("body")[0].iter(include_text=True)).tag_id
_ROLES[_TEXT_ID] = (TEXT, 0)

# Plain tuples, as a page has thousands. `start` and `end` count blocks.
Run = tuple[str, int, str]  # text, marks, the link's address
Box = tuple[LexborNode | None, int, int]  # an element, start, end
Frame = tuple[int, LexborNode, int, int, list[Any]]  # role, an element, start, end, the frames inside

_BREAK_RUN: Run = ("\n", BREAK, "")
_SEAM_RUN: Run = ("", SEAM, "")


@dataclass(slots=True)
class Layout:
    """A block is a paragraph's worth of runs: block `n` is `runs[starts[n] : starts[n + 1]]`."""

    runs: list[Run]
    starts: list[int]
    texts: list[str]  # each block's plain text
    boxes: list[Box]  # inner before outer: each block with no element, then each element in which a block starts
    frames: list[Frame]  # the elements that Markdown has a form for
    images: dict[int, LexborNode]  # by run
    _names: list[str] | None = None

    def names(self) -> list[str]:
        """What the page's author called each box: its class, then after a tab its id and its role or itemprop."""
        if self._names is None:
            self._names = [
                f"{named.get('class') or ''}\t{named.get('id') or ''} "
                f"{named.get('role') or named.get('itemprop') or ''}"
                if node is not None and (named := node.attributes)
                else "\t "
                for node, _, _ in self.boxes
            ]
        return self._names


def walk(root: LexborNode, urls: dict[int, str]) -> Layout:
    """`urls` holds each anchor's address by `mem_id`. This is the reader's hot loop, hence one flat function."""
    runs: list[Run] = []
    starts: list[int] = []
    boxes: list[Box] = []
    frames: list[Frame] = []
    images: dict[int, LexborNode] = {}
    stack: list[tuple[LexborNode, int, int, int, str]] = []
    outer_frames: list[list[Frame]] = []
    meaning_of, unknown = _ROLES.get, (INLINE, 0)
    count = marks = 0
    url = ""
    in_block = False
    node: LexborNode | None = root
    while True:
        if node is None:
            element, role, start, marks, url = stack.pop()
            if count > start:
                boxes.append((element, start, count))
            if not stack:
                break
            node = element.next
            if role >= BLOCK:
                in_block = False
                if role > BLOCK:
                    inner, frames = frames, outer_frames.pop()
                    if count > start or role >= ROW:
                        frames.append((role, element, start, count, inner))
            elif in_block and node is not None and node.tag_id != _TEXT_ID:
                runs.append(_SEAM_RUN)
            continue

        role, mark = meaning_of(node.tag_id, unknown)
        if role == TEXT:
            if in_block:
                runs.append((node.text_content or "", marks, url))
                node = node.next
                continue
            if node.is_empty_text_node:
                node = node.next
                continue
            run = (node.text_content or "", marks, url)
        elif role >= BLOCK or role <= ANCHOR:
            child = node.first_child
            if role >= BLOCK:
                in_block = False
            if child is None and role < ROW and stack:
                node = node.next
                continue
            if role > BLOCK:
                if len(outer_frames) < MAX_FRAME_DEPTH:
                    outer_frames.append(frames)
                    frames = []
                else:
                    role = BLOCK
            stack.append((node, role, count, marks, url))
            marks |= mark
            if role == ANCHOR and (url := urls.get(node.mem_id, "")):
                marks |= LINK
            node = child
            continue
        elif role == NEWLINE:
            if in_block and _ends_in_break(runs):
                in_block = False
            elif in_block:
                runs.append(_BREAK_RUN)
            node = node.next
            continue
        elif role == PICTURE:
            images[len(runs)] = node
            run = ("", marks | IMAGE, url)
        elif role == FORMULA:
            run = (formula_text(node), marks | CODE, url)
        else:
            run = (code_text(node), VERBATIM, "") if role == PRE else ("", RULE, "")
            frames.append((role, node, count, count + 1, []))
            in_block = False

        if not in_block:
            starts.append(len(runs))
            boxes.append((None, count, count + 1))
            count += 1
            in_block = role < DIVIDER
            if not in_block:
                boxes.append((node, count - 1, count))
        runs.append(run)
        node = node.next

    starts.append(len(runs))
    pieces = [run[0] for run in runs]
    texts = [squeeze(pieces[a] if b - a == 1 else "".join(pieces[a:b])) for a, b in pairwise(starts)]
    return Layout(runs, starts, texts, boxes, frames, images)


def _ends_in_break(runs: list[Run]) -> bool:
    """Two breaks in a row part paragraphs."""
    return runs[-1] is _BREAK_RUN or (runs[-1][0].isspace() and runs[-2:-1] == [_BREAK_RUN])
