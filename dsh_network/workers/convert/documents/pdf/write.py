"""Puts a page through the Markdown writer. pdf-inspector's own Markdown has HTML tags in it, and escapes nothing."""

import re
from statistics import median

from pdf_inspector import TextItem

from dsh_network.workers.convert import markdown
from dsh_network.workers.convert.documents.flow import Flow, web_address
from dsh_network.workers.convert.documents.pdf.checks import flat
from dsh_network.workers.convert.markdown import Cell

# Of the usual line's length. A shorter line ends its paragraph.
FULL_LINE = 0.7

_BLOCK = re.compile(r"^```.*\n(?P<code>(?s:.*?))\n```$|(?P<table>(?:^\|.*\|$\n?){2,})|^.+(?:\n(?![|#]|```).+)*", re.MULTILINE)
_HEADING = re.compile(r"(#{1,6}) (.*)\n?")
_ITEM = re.compile(r" *(-|[0-9]{1,3}[.)]) +(?=\S)")
_CELL_BORDER = re.compile(r"(?<!\\)\|")
_TAG = re.compile(r"<(/?)(u|s|sup|sub)>")
_TAG_STYLES = {"u": 0, "s": markdown.STRIKE, "sup": markdown.SUP, "sub": markdown.SUB}
_SELF_LINK = re.compile(r"\[(http[^\]\s]*)\]\(\1\)")
_STARRED = re.compile(r"\S*\*\S*")
_STAR = "\x00"  # stands for a star that is text
_WORD = re.compile(r"[^\W\d_]+")
_BROKEN_WORD = re.compile(r"\b([^\W\d_]{2,})-[ \n]+([^\W\d_A-Z]{2,})")
# After these, the hyphen stands for a word's end: "pre- and post-war".
_CONJUNCTIONS = frozenset("and or nor to und oder bis bzw sowie als wie en of och eller og ja tai".split())
_PREFIXES = frozenset("self well non half cross high low long short".split())
_LIGATURES = {"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "ﬅ": "st", "ﬆ": "st"}
_LIGATURE = re.compile(f"[{''.join(_LIGATURES)}]")


class PageWriter:
    def __init__(self, flow: Flow) -> None:
        self._flow = flow
        self._words: set[str] = set()

    def laid_out(self, source: str, texts: list[TextItem]) -> None:
        self._blocks(self._mended(_without_emphasis(source, texts)))

    def plain(self, text: str) -> None:
        """Lines as they stand on the page, joined where one runs on to the next."""
        lines = [line for line in map(markdown.squeeze, text.splitlines()) if line]
        if lines:
            full = max(FULL_LINE * median(map(len, lines)), 25)
            joined = "".join(line + (" " if len(line) >= full else "\n") for line in lines)
            for paragraph in self._mended(joined).splitlines():
                self._flow.paragraph(markdown.text(paragraph))

    def reordered(self, stored: str, source: str, texts: list[TextItem]) -> None:
        """The text in its stored order, with the headings and tables that the layout found."""
        source = _without_emphasis(source, texts)
        headings = {flat(match[2]): match[0] for match in map(_HEADING.match, source.splitlines()) if match}
        tables = {flat(match[0]): match[0] for match in _BLOCK.finditer(source) if match["table"]}
        unwritten = dict(tables)
        prose: list[str] = []
        for line in stored.splitlines():
            key = flat(line)
            table = next((table for table in tables if key in table), None) if len(key) > 3 else None
            if table or key in headings:
                self.plain("\n".join(prose))
                prose.clear()
                self._blocks(unwritten.pop(table, "") if table else headings[key])
            else:
                prose.append(line)
        self.plain("\n".join(prose))
        self._blocks("\n\n".join(unwritten.values()))

    def annotations(self, items: list[TextItem], source: str) -> str:
        """Links that the text does not spell out, and filled form fields. Returns what it wrote."""
        labels: dict[str, list[str]] = {}
        written = []
        for item in items:
            if item.item_type.startswith("link:") and web_address(item.text):
                if item.text.removeprefix("mailto:").rstrip("/") not in source:
                    labels.setdefault(item.text, []).append(_text_under(item, items))
            elif item.item_type == "form_field" and flat(item.text) not in flat(source):
                written.append(markdown.text(item.text))
        written += [markdown.inline([(" ".join(label).strip() or url, 0, url)]) for url, label in labels.items()]
        for inline in written:
            self._flow.item(0, "", inline)
        return "".join(written)

    def _blocks(self, source: str) -> None:
        for block in _BLOCK.finditer(source):
            if block["code"] is not None:
                self._flow.block(markdown.fence(block["code"].replace(_STAR, "*")))
            elif block["table"]:
                rows = [_CELL_BORDER.split(row)[1:-1] for row in block[0].splitlines() if not row.startswith("|---")]
                self._flow.table([Cell(_inline(cell.replace("\\|", "|"))) for cell in row] for row in rows)
            elif heading := _HEADING.match(block[0]):
                self._flow.heading(len(heading[1]), _inline(heading[2]))
                self._lines(block[0][heading.end() :])
            else:
                self._lines(block[0])

    def _lines(self, block: str) -> None:
        written = []
        for line in block.splitlines():
            item = _ITEM.match(line)
            marker = item[0] if item else ""
            written.append(marker + markdown.paragraph(_inline(line[len(marker) :])))
        self._flow.block("\n".join(written).strip())

    def _mended(self, text: str) -> str:
        """With plain letters for ligatures, and words whole that the end of a line broke."""
        text = _LIGATURE.sub(lambda match: _LIGATURES[match[0]], text)
        if "- " not in text:
            return text
        self._words.update(_WORD.findall(_BROKEN_WORD.sub(" ", text).lower()))
        return _BROKEN_WORD.sub(self._whole_word, text)

    def _whole_word(self, match: re.Match[str]) -> str:
        start, end = match[1], match[2]
        if (start + end).lower() in self._words:
            return start + end
        if end in _CONJUNCTIONS or not end.islower():
            return match[0]
        is_compound = not start[1:].islower() or (len(end) > 3 and (end in self._words or start.lower() in _PREFIXES))
        return f"{start}-{end}" if is_compound else start + end


def _without_emphasis(source: str, texts: list[TextItem]) -> str:
    """Bold and italics are guessed from fonts, line by line, and cut through words. Stars in the text stay."""
    starred = {word for item in texts if "*" in item.text for word in _STARRED.findall(item.text)}
    for word in sorted(starred, key=len, reverse=True):
        kept = word.replace("*", _STAR)
        if word.strip("*"):
            source = source.replace(word, kept)
        else:  # alone it may be a sign, or a note's mark that the layout joined to its word
            source = re.sub(rf"(?<![^\s|>]){re.escape(word)}(?![^\s|<])|(?<=[\d)]){re.escape(word)}(?=[ |])", kept, source)
    return _SELF_LINK.sub(r"\1", source.replace("*", ""))


def _inline(source: str) -> str:
    source = source.replace(_STAR, "*")
    if "<" not in source:
        return markdown.text(source)
    text, *rest = _TAG.split(source)
    runs = [(text, 0, "")]
    style = 0
    for closing, tag, text in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        style = style & ~_TAG_STYLES[tag] if closing else style | _TAG_STYLES[tag]
        runs.append((text, style if text.isdecimal() else style & ~markdown.SUB, ""))
    return markdown.inline(runs)


def _text_under(link: TextItem, items: list[TextItem]) -> str:
    """The words that a link's rectangle covers, judged as if all letters were equally wide."""
    words = []
    left, right, bottom, top = link.x, link.x + link.width, link.y - 1, link.y + link.height - 2
    for item in items:
        if bottom <= item.y <= top and item.item_type == "text" and item.text:
            step = item.width / len(item.text)
            for word in re.finditer(r"\S+", item.text):
                if left <= item.x + step * (word.start() + word.end()) / 2 <= right:
                    words.append(word[0])
    return " ".join(words)
