"""A parsed page, and which of its elements are hidden or are the site's menus."""

import re

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from dsh_network.workers.convert.html.hiding import apply_sheets, hidden_chars, is_hidden
from dsh_network.workers.convert.html.links import Links
from dsh_network.workers.convert.html.walk import Attributes, Layout, tag_id, walk
from dsh_network.workers.convert.markdown import squeeze

MAX_TITLE_CHARS = 1000
# What JSON-LD is about is clear from this much of it.
MAX_SCHEMA_CHARS = 6000

_GATHERED = [tag_id(tag) for tag in ("a", "script", "style", "base")]
_JSON_LD = "application/ld+json"
_SCHEMA_TYPE = re.compile(r'"@type": ?\[?"(\w+)')
_MENU_ROLES = frozenset({"navigation", "contentinfo", "banner", "menu", "menubar", "dialog", "alertdialog"})
_MENU_LIST = re.compile(r"(?:sub|mega|main|dropdown|header|footer|mobile)[-_]*menu|navbar-nav")
# A footer in one of these is about the content, not about the site.
_OWN_FOOTER = frozenset({"article", "blockquote", "figure"})
_OWN_FOOTER_LEVELS = 4

# Hidden text is read when it is nine tenths of a page that shows no more than this.
MAX_PLACEHOLDER_CHARS = 2000
HIDDEN_RATIO = 9
# So that a short page with a few hidden notes stays as it is shown.
MIN_HIDDEN_CHARS = 300
_LOADING = re.compile(r"loading|please wait|加载|載入|読み込|로딩", re.IGNORECASE)


class Page:
    def __init__(self, source: bytes, url: str, *, show_hidden: int = 0) -> None:
        """Hidden elements that hold `show_hidden` characters or more count as visible, unless that is 0."""
        self.tree = LexborHTMLParser(source, options=LexborDocumentOptions.WO_EVENTS, scripting=not show_hidden)
        self.source = source
        self.url = url
        self.show_hidden = show_hidden
        self.hidden: list[LexborNode] = []
        self.menus: list[LexborNode] = []
        found: dict[int, list[LexborNode]] = {tag: [] for tag in _GATHERED}
        for node in self.tree.css("a[href], script, style, base[href]"):
            found[node.tag_id].append(node)
        anchors, self.scripts, sheets, bases = found.values()
        apply_sheets(self.tree, sheets)
        # Out of the tree, they cannot get into the text of a link or a listing.
        for node in self.scripts + sheets:
            node.decompose(False)
        self.json_ld = [
            node.text_lexbor() for node in self.scripts if node.first_child and _JSON_LD in node.attributes.values()
        ]
        self.links = Links(anchors, url, bases[0].attrs.sget("href") if bases else "")
        self.title = self._title()
        self._keeps_menus = True

    def layout(self, *, menus: bool) -> Layout:
        self._keeps_menus = menus
        return walk(self.tree.body or self.tree.create_node("body"), self.links.by_href, self._sets_aside)

    def _title(self) -> str:
        node = self.tree.css_first("title")
        title = squeeze(node.text()) if node and not _is_inside(node, {"svg"}, 3) else ""
        if not title and (node := self.tree.css_first('meta[property="og:title"]')):
            title = squeeze(node.attrs.sget("content"))
        if not title and (node := self.tree.css_first("h1")):
            title = squeeze(node.text())
        return title[:MAX_TITLE_CHARS]

    def genre(self) -> str:
        """Hints at the kind of page: a grid of products is content in a catalogue, and noise beside one product."""
        path, _, query = self.links.base.split("/", 3)[-1].partition("?")
        *folders, last = path.rstrip("/").split("/")
        meta = (self.tree.head or self.tree).css_first('meta[property="og:type"]')
        types = {name for source in self.json_ld for name in _SCHEMA_TYPE.findall(source, 0, MAX_SCHEMA_CHARS)}
        # Counts are spelled as runs of one letter.
        shape = f"{'q' * (len(folders) + bool(last) + 1)} {'x' * (last.count('-') // 2 + 1)} {'zz' * bool(query)}"
        declared = [f"og{meta.attrs.sget('content') if meta else ''}", *[f"s{name.lower()}" for name in sorted(types)]]
        return " ".join([shape, *folders[:3], last if len(last) < 16 else "", *declared])

    def menu_chars(self) -> int:
        text = "".join([node.text_lexbor() for node in self.menus]).encode()
        return len(text.translate(None, b" \t\n"))

    def beside_menus(self, urls: list[str]) -> list[str]:
        anchors = self.tree.css(":is(nav, header, footer, aside) a[href]")
        in_menus = {self.links.by_href.get(anchor.attrs["href"]) for anchor in anchors}
        return [url for url in urls if url not in in_menus]

    def description(self) -> str:
        meta = self.tree.css_first('meta[name="description" i], meta[property="og:description"]')
        return meta.attrs.sget("content") if meta else ""

    def _sets_aside(self, node: LexborNode, attributes: Attributes) -> bool:
        if is_hidden(node, attributes) and not (self.show_hidden and hidden_chars(node) >= self.show_hidden):
            self.hidden.append(node)
            return True
        tag = node.tag
        if (
            tag in ("nav", "footer")
            or attributes.get("role") in _MENU_ROLES
            or (tag == "ul" and _MENU_LIST.search(attributes.get("class") or "") and node.css_first("a"))
        ):
            if self._keeps_menus or not _is_menu(node):
                return False
            self.menus.append(node)
            return True
        return attributes.get("class") == "katex-html"  # a formula's picture; its MathML stands beside it


def cut(page: Page, *, menus: bool) -> tuple[Page, Layout]:
    """The page's visible blocks. If nearly all its text is hidden, it is parsed again with that text shown."""
    layout = page.layout(menus=menus)
    shown = sum(map(len, layout.texts))
    if shown > MAX_PLACEHOLDER_CHARS or not page.hidden:
        return page, layout
    sizes = [hidden_chars(node) for node in page.hidden if node.tag != "dialog"]
    waiting = not shown or any(len(text) < 60 and _LOADING.search(text) for text in layout.texts)
    if sum(sizes) <= (shown * 3 if waiting else shown * HIDDEN_RATIO + MIN_HIDDEN_CHARS):
        return page, layout
    page = Page(page.source, page.url, show_hidden=max(sizes) // 50 + 1)
    return page, page.layout(menus=menus)


def _is_menu(node: LexborNode) -> bool:
    """Not if its end tag is missing, so that it holds the content too."""
    if node.tag == "footer" and _is_inside(node, _OWN_FOOTER, _OWN_FOOTER_LEVELS):
        return False
    return node.css_first("main, h1") is None


def _is_inside(node: LexborNode, tags: frozenset[str] | set[str], levels: int) -> bool:
    outer = node.parent
    for _ in range(levels):
        if outer is None or outer.tag in tags:
            return outer is not None
        outer = outer.parent
    return False
