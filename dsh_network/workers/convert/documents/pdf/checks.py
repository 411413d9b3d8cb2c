"""Holds a page's Markdown against the pieces of text that the page draws."""

import re
from unicodedata import normalize

from pdf_inspector import TextItem

# The layout leaves out page numbers on purpose, and with them any number that stands alone.
MAX_DROPPED_LETTERS = 12
# A number that stands higher, and is not on the first line, is no page number.
FOOTER_POINTS = 150
MAX_GARBLED_SHARE = 0.3

_NO_LETTER = re.compile(r"[^\w<\]]+|</?(?:u|s|su[bp])>|\]\(http[^)\s]*\)|[_<\]]")
_TABLE_ROW = re.compile(r"^\|.*", re.MULTILINE)
_NO_CHARACTER = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd]")


def flat(text: str) -> str:
    """Letters and digits alone, which no layout changes."""
    return _NO_LETTER.sub("", normalize("NFKC", text))


def letters(text: str) -> int:
    return len(flat(text))


def is_garbled(text: str) -> bool:
    return len(_NO_CHARACTER.findall(text)) > MAX_GARBLED_SHARE * len(text)


def flat_prose(source: str) -> str:
    return flat(_TABLE_ROW.sub("", source))


def left_out(texts: list[TextItem], flat_source: str) -> list[str]:
    dropped = letters(" ".join(item.text for item in texts)) - len(flat_source)
    if dropped <= 0:
        return []
    if dropped <= MAX_DROPPED_LETTERS:
        top = max(item.y for item in texts)
        texts = [item for item in texts if item.text.strip().isdecimal() and FOOTER_POINTS < item.y < top - 5]
    return [text for text in dict.fromkeys(item.text for item in texts) if flat(text) not in flat_source]
