"""Markdown blocks. None ends in a newline, and each is "" when it has nothing to show."""

import re

from dsh_network.workers.convert.markdown.characters import clean

RULE = "---"
# CommonMark reads no longer number as a list marker.
MAX_LIST_NUMBER = 999_999_999

# What would start a heading, quote, list, rule, underline, table or link definition.
_BLOCK_START = re.compile(r"#{1,6}(?: |$)|>|[-+*](?: |$)|[-=_*|: ]+$|~~~|\[(?:[^\[\]\\]++|\\.)*+(?:\]:|$)")
_ITEM_NUMBER = re.compile(r"[0-9]{1,9}(?=[.)](?: |$))")
_CLOSING_HASHES = re.compile(r"(?<![^ ])#+$")
_FENCES = re.compile("```+")
_LANGUAGE = re.compile(r"[\w+#.-]{1,32}")


def paragraph(markdown: str) -> str:
    """From inline Markdown. A newline becomes a line break, and an empty line starts another paragraph."""
    if "\n" not in markdown:
        return _line(markdown.strip())
    written: list[str] = []
    gap = ""
    for line in markdown.split("\n"):
        if line := line.strip():
            written += gap, _line(line)
            gap = "  \n"
        elif written:
            gap = "\n\n"
    return "".join(written)


def heading(level: int, markdown: str) -> str:
    title = " ".join(markdown.split())
    if title.endswith("#"):
        title = _CLOSING_HASHES.sub(r"\\\g<0>", title)
    return f"{'#' * min(max(level, 1), 6)} {title}" if title else ""


def fence(code: str, language: str = "") -> str:
    """From plain text, whose indentation is kept."""
    code = clean(code).rstrip().lstrip("\n")
    if not code:
        return ""
    ticks = "`" * (max(map(len, _FENCES.findall(code))) + 1) if "```" in code else "```"
    return f"{ticks}{language if _LANGUAGE.fullmatch(language) else ''}\n{code}\n{ticks}"


def list_marker(number: int | None = None, apart: bool = False) -> str:
    if number is None:
        return "* " if apart else "- "
    return f"{min(max(number, 0), MAX_LIST_NUMBER)}{')' if apart else '.'} "


def list_item(blocks: str, number: int | None = None, apart: bool = False) -> str:
    """An item that holds these blocks, a nested list among them. One newline parts the items of a list.

    `apart` takes the other kind of marker, for a list that follows another and would be read as more of it.
    """
    marker = list_marker(number, apart)
    return indent(blocks, marker, " " * len(marker))


def quote(blocks: str) -> str:
    return indent(blocks, "> ", "> ")


def indent(blocks: str, first: str, rest: str) -> str:
    """Put `first` before the first line and `rest` before the others."""
    if "\n" not in blocks:
        return blocks and first + blocks
    head, *lines = blocks.split("\n")
    empty = rest.rstrip()
    return "\n".join([first + head, *[rest + line if line else empty for line in lines]])


def _line(line: str) -> str:
    if line[:1].isalpha():
        return line
    if number := _ITEM_NUMBER.match(line):
        return f"{number[0]}\\{line[number.end() :]}"
    return "\\" + line if _BLOCK_START.match(line) else line
