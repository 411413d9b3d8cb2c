"""Puts a page through the Markdown writer. pdf-inspector's own Markdown has HTML tags in it, and escapes nothing."""

import re
from collections import deque
from statistics import median

from pdf_inspector import TextItem

from dsh_network.workers.convert import markdown
from dsh_network.workers.convert.documents.flow import Flow
from dsh_network.workers.convert.documents.pdf.checks import flat
from dsh_network.workers.convert.documents.pdf.links import link_labels
from dsh_network.workers.convert.documents.pdf.repairs import LEADER, repaired
from dsh_network.workers.convert.markdown import Cell

# Of the usual line's length. A shorter line ends its paragraph.
FULL_LINE = 0.7
# On a page whose columns were mixed up, a table with a longer cell is those columns.
MAX_CELL_CHARS = 200
MAX_RUNNING_HEAD_POINTS = 12

_BLOCK = re.compile(
    r"^```.*\n(?P<code>(?s:.*?))\n```$|(?P<table>(?:^\|.*\|$\n?){2,})|^.+(?:\n(?![|#]|```).+)*", re.MULTILINE
)
_HEADING = re.compile(r"(#{1,6}) (.*)\n?")
_ITEM = re.compile(r" *(-|[0-9]{1,3}[.)]) +(?=\S)")
_NUMBER = re.compile(r"\d+|\b[ivxl]+\b")
_CELL_BORDER = re.compile(r"(?<!\\)\|")
_TAG = re.compile(r"<(/?)(u|s|sup|sub|a[0-9]+)>")
_TAG_STYLES = {"u": 0, "s": markdown.STRIKE, "sup": markdown.SUP, "sub": markdown.SUB}
_SELF_LINK = re.compile(r"\[(http[^\]\s]*)\]\(\1\)")
_STARRED = re.compile(r"\S*\*\S*")
_STAR = "\x00"  # stands for a star that is text
_PUNCTUATION = ".,;:!?()[]*\"'“”‘’"
_BROKEN_WORD = re.compile(r"\b([^\W\d_]{2,40}+)- ([^\W\d_]{2,40}+)")


class PageWriter:
    def __init__(self, flow: Flow) -> None:
        self._flow = flow
        self._words: set[str] = set()
        self._items: list[TextItem] = []
        self._first_lines: deque[str] = deque(maxlen=2)  # left and right pages have their own
        self._unplaced: dict[str, str] = {}  # the label of each link on the page, by its address
        self._addresses: dict[str, str] = {}  # by the tag that marks a label in the text

    def learn_words(self, text: str) -> None:
        """A word that the end of a line broke is joined only if the document has it whole somewhere."""
        self._words.update(word.strip(_PUNCTUATION) for word in set(text.lower().split()))

    def start(self, items: list[TextItem]) -> None:
        self._items = items
        self._unplaced = link_labels(items)
        self._addresses = {}

    def laid_out(self, source: str) -> None:
        source = self._without_running_head(_without_emphasis(source, self._items))
        self._blocks(self._with_links(self._mended(source)))

    def plain(self, text: str) -> None:
        """Lines as they stand on the page, joined where one runs on to the next."""
        lines = [line for line in map(markdown.squeeze, text.splitlines()) if line]
        if lines:
            full = max(FULL_LINE * median(map(len, lines)), 25)
            joined = "".join(line + (" " if len(line) >= full and not LEADER.search(line) else "\n") for line in lines)
            for paragraph in self._mended(joined).splitlines():
                self._flow.paragraph(markdown.text(paragraph))

    def reordered(self, stored: str, source: str) -> None:
        """The text in its stored order, with the headings and tables that the layout found."""
        source = _without_emphasis(source, self._items)
        headings = {flat(match[2]): match[0] for match in map(_HEADING.match, source.splitlines()) if match}
        found = (match[0] for match in _BLOCK.finditer(source) if match["table"])
        tables = {flat(table): table for table in found if max(map(len, table.split("|"))) <= MAX_CELL_CHARS}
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

    def finish(self, entries: list[str]) -> str:
        """Lists the form's entries and the links that found no place in the text. Returns what it wrote."""
        written = list(map(markdown.text, entries))
        written += [markdown.inline([(label or url, 0, url)]) for url, label in self._unplaced.items()]
        for inline in written:
            self._flow.item(0, "", inline)
        return "".join(written)

    def _without_running_head(self, source: str) -> str:
        """Small print that opens page after page stays as text. As a heading it would fill the outline."""
        first_line = source.partition("\n")[0]
        key = flat(_NUMBER.sub("", first_line))
        is_repeated = key in self._first_lines
        self._first_lines.append(key)
        if is_repeated and _HEADING.match(first_line):
            top = max((item for item in self._items if item.item_type == "text"), key=lambda item: item.y, default=None)
            if top and top.font_size <= MAX_RUNNING_HEAD_POINTS:
                return source.lstrip("# ")
        return source

    def _with_links(self, source: str) -> str:
        if "```" not in source:
            for url, label in list(self._unplaced.items()):
                if len(label) > 1 and source.count(label) == 1:
                    tag = f"a{len(self._addresses)}"
                    self._addresses[tag] = url
                    source = source.replace(label, f"<{tag}>{label}</{tag}>")
                    del self._unplaced[url]
        return source

    def _blocks(self, source: str) -> None:
        for block in _BLOCK.finditer(source):
            if block["code"] is not None:
                self._flow.block(markdown.fence(block["code"].replace(_STAR, "*")))
            elif block["table"]:
                rows = [_CELL_BORDER.split(row)[1:-1] for row in block[0].splitlines() if not row.startswith("|---")]
                self._flow.table([Cell(self._inline(cell.replace("\\|", "|"))) for cell in row] for row in rows)
            elif heading := _HEADING.match(block[0]):
                self._flow.heading(len(heading[1]), self._inline(heading[2]))
                self._lines(block[0][heading.end() :])
            else:
                self._lines(block[0])

    def _lines(self, block: str) -> None:
        written = []
        for line in block.splitlines():
            item = _ITEM.match(line)
            marker = item[0] if item else ""
            written.append(marker + markdown.paragraph(self._inline(line[len(marker) :])))
        self._flow.block("\n".join(written).strip())

    def _mended(self, text: str) -> str:
        text = repaired(text, self._items)
        return _BROKEN_WORD.sub(self._whole_word, text) if "- " in text else text

    def _whole_word(self, match: re.Match[str]) -> str:
        spellings = (match[1] + match[2], f"{match[1]}-{match[2]}")
        return next((word for word in spellings if word.lower() in self._words), match[0])

    def _inline(self, source: str) -> str:
        text, *rest = _TAG.split(source.replace(_STAR, "*") + " ")
        if not rest:
            return markdown.text(text)
        runs = [(text, 0, "")]
        style, url = 0, ""
        for closing, tag, text in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
            if tag in _TAG_STYLES:
                style = style & ~_TAG_STYLES[tag] if closing else style | _TAG_STYLES[tag]
            else:
                url = "" if closing else self._addresses.get(tag, "")
            if closing and tag == "sub" and text[:2].isalpha():  # the layout loses the space before the next word
                text = f" {text}"
            runs.append((text, style if text.isdecimal() else style & ~markdown.SUB, url))
        return markdown.inline(runs)


def _without_emphasis(source: str, texts: list[TextItem]) -> str:
    """Bold and italics are guessed from fonts, line by line, and cut through words. Stars in the text stay."""
    starred = {word for item in texts if "*" in item.text for word in _STARRED.findall(item.text)}
    for word in sorted(starred, key=len, reverse=True):
        kept = word.replace("*", _STAR)
        if word.strip("*"):
            source = source.replace(word, kept)
        else:  # alone it may be a sign, or a note's mark that the layout joined to its word
            source = re.sub(
                rf"(?<![^\s|>]){re.escape(word)}(?![^\s|<])|(?<=[\d)]){re.escape(word)}(?=[ |])", kept, source
            )
    return _SELF_LINK.sub(r"\1", source.replace("*", ""))
