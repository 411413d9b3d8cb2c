"""The headings of a text, each with the offset that pages to it."""

from collections.abc import Iterator
from typing import Any

from dsh_network.protocol import paging
from dsh_network.protocol.messages.convert import Excerpt
from dsh_network.workers.convert.structure import Heading, headings


def outline(text: str, offset: int, limit: int) -> Excerpt:
    lines: list[str] = []
    items: list[dict[str, Any]] = []
    room = limit + 1  # the last line needs no newline
    warning = ""
    for start, heading in _located(text):
        if start < offset or not (title := heading.title):
            continue
        line = f"{'#' * heading.level} {title} (offset {start})"
        room -= paging.length(line) + 1
        if room < 0 and items:  # the first is always listed, so that paging makes progress
            warning = f"More headings follow; ask for the outline again with offset {start}"
            break
        lines.append(line)
        items.append({"level": heading.level, "title": title, "offset": start})
    if not items:
        warning = (
            f"The text has no headings{f' from offset {offset} on' if offset else ''}; use find, or page by offset"
        )
    content = paging.cut(paging.to_units("\n".join(lines)), 0, limit).text
    return Excerpt(content, tuple(items), (warning,) if warning else ())


def _located(text: str) -> Iterator[tuple[int, Heading]]:
    index = units = 0
    for heading in headings(text):
        units += paging.length(text[index : heading.start])
        index = heading.start
        yield units, heading
