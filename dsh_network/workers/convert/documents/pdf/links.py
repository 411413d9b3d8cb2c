"""A PDF's links are rectangles over the page. This finds the words under them."""

import re
from bisect import bisect_left, bisect_right

from pdf_inspector import TextItem

from dsh_network.workers.convert.documents.flow import web_address
from dsh_network.workers.convert.documents.pdf.checks import flat

_WORD = re.compile(r"\S+")


def link_labels(items: list[TextItem]) -> dict[str, str]:
    """By address, without the addresses that the page spells out."""
    links = [item for item in items if item.item_type.startswith("link:") and web_address(item.text)]
    if not links:
        return {}
    texts = sorted((item for item in items if item.item_type == "text" and item.text), key=lambda item: item.y)
    heights = [item.y for item in texts]
    labels: dict[str, list[str]] = {}
    for link in links:
        level = texts[bisect_left(heights, link.y - 1) : bisect_right(heights, link.y + link.height - 2)]
        words = labels.setdefault(link.text, [])
        for item in sorted(level, key=lambda item: (-round(item.y), item.x)):
            step = item.width / len(item.text)  # as if all letters were equally wide
            for word in _WORD.finditer(item.text):
                if link.x <= item.x + step * (word.start() + word.end()) / 2 <= link.x + link.width:
                    words.append(word[0])
    shown = flat("".join(item.text for item in items if item.item_type == "text"))
    return {
        url: " ".join(words).strip("|#- ")
        for url, words in labels.items()
        if (address := flat(url.partition(":")[2]).removeprefix("www")) not in shown
        and address not in flat("".join(words))
    }
