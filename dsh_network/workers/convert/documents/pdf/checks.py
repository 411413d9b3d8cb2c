"""Holds a page's Markdown against the pieces of text that the page draws."""

import re
from itertools import pairwise

from pdf_inspector import TextItem

# A line of running text has this many letters or more; a table's cell seldom does.
PROSE_LETTERS = 25
# So many letters from each side of a joint identify it.
JOINT_LETTERS = 12
MIN_CROSSINGS = 3
# The layout leaves out page numbers on purpose.
MAX_DROPPED_LETTERS = 12
MAX_GARBLED_SHARE = 0.3

_NO_LETTER = re.compile(r"</?(?:u|s|su[bp])>|\]\(http[^)\s]*\)|[^\w<\]]+|[_<\]]")
_TABLE_ROW = re.compile(r"^\|.*", re.MULTILINE)
_NO_CHARACTER = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd]")


def flat(text: str) -> str:
    """Letters and digits alone, which no layout changes."""
    return _NO_LETTER.sub("", text)


def letters(text: str) -> int:
    return len(flat(text))


def is_garbled(text: str) -> bool:
    return len(_NO_CHARACTER.findall(text)) > MAX_GARBLED_SHARE * len(text)


def column_crossings(texts: list[TextItem], source: str, flat_source: str) -> list[str]:
    """The joints at which the Markdown runs from a line of one column into the line beside it. Empty if few."""
    long = sorted((round(item.y / 3), item.x, item.width, item.text) for item in texts if len(item.text) > PROSE_LETTERS)
    joints = []
    for (height, x, width, left), (next_height, next_x, _, right) in pairwise(long):
        if height == next_height and next_x - x - width > 4:
            joints.append(flat(left)[-JOINT_LETTERS:] + flat(right)[:JOINT_LETTERS])
    if len(joints) < MIN_CROSSINGS:
        return []
    prose = flat(_TABLE_ROW.sub("", source)) if "|---" in source else flat_source
    crossings = [joint for joint in joints if len(joint) == 2 * JOINT_LETTERS and joint in prose]
    return crossings if len(crossings) >= MIN_CROSSINGS else []


def is_in_column_order(text: str, crossings: list[str]) -> bool:
    flat_text = flat(text)
    return sum(joint in flat_text for joint in crossings) < len(crossings) / 3


def left_out(texts: list[TextItem], flat_source: str) -> list[str]:
    if letters(" ".join(item.text for item in texts)) - len(flat_source) <= MAX_DROPPED_LETTERS:
        return []
    return [text for text in dict.fromkeys(item.text for item in texts) if flat(text) not in flat_source]
