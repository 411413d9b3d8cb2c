"""A parsed page, from which the parser's native code takes out what need not be walked."""

import re

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from dsh_network.workers.convert.html.links import Links
from dsh_network.workers.convert.html.walk import Layout, walk
from dsh_network.workers.convert.markdown import squeeze

MAX_TITLE_CHARS = 1000

_NEVER_TEXT = frozenset(
    {"script", "style", "svg", "title", "iframe", "noembed", "noframes", "select", "datalist", "textarea", "rp"}
    | {"audio", "video", "canvas"}
)
_SET_ASIDE = ", ".join(
    [
        *sorted(_NEVER_TEXT),
        "noscript, nav, footer, dialog, [hidden], [style], [role=navigation], [role=contentinfo], .katex-html",
    ]
)
_HIDING_STYLE = re.compile(r"(?<![\w-])(?:display\s*:\s*none|visibility\s*:\s*hidden)", re.IGNORECASE)
_MENU_ROLES = ("navigation", "contentinfo")
# A footer in one of these is about the content, not about the site.
_OWN_FOOTER = frozenset({"article", "blockquote", "figure"})
_OWN_FOOTER_LEVELS = 4
# React streams finished content in hidden elements with such ids, and a script moves it into place.
_STREAMED = re.compile(r"(?:\w*:)?S:[0-9a-f]+")


class Page:
    def __init__(self, source: bytes, url: str, *, show_hidden: bool = False) -> None:
        self.tree = LexborHTMLParser(source, options=LexborDocumentOptions.WO_EVENTS, scripting=not show_hidden)
        self.title = ""
        self.has_script = False
        self.json_ld: list[LexborNode] = []
        self.hidden: list[LexborNode] = []
        self.menus: list[LexborNode] = []
        self._sort(show_hidden)
        self.title = (self.title or self._other_title())[:MAX_TITLE_CHARS]
        self.links = Links(self.tree, url)

    def layout(self, *, menus: bool) -> Layout:
        """This takes elements out of the tree for good."""
        for node in self.hidden if menus else self.hidden + self.menus:
            node.decompose(recursive=False)
        return walk(self.tree.body or self.tree.create_node("body"), self.links.by_anchor)

    def _sort(self, show_hidden: bool) -> None:
        # An element is found once for each selector that it matches.
        for node in {node.mem_id: node for node in self.tree.css(_SET_ASIDE)}.values():
            tag = node.tag
            if tag in _NEVER_TEXT:
                if tag == "script":
                    self.has_script = True
                    if node.attributes.get("type") == "application/ld+json":
                        self.json_ld.append(node)
                elif tag == "title" and not self.title and not _is_inside(node, {"svg"}, 3):
                    self.title = squeeze(node.text())
                node.decompose(recursive=False)
                continue
            attributes = node.attributes
            if attributes.get("class") == "katex-html":  # a formula's picture; its MathML stands beside it
                node.decompose(recursive=False)
            elif tag in ("html", "body"):  # hidden only until a script has run
                continue
            elif not show_hidden and _is_hidden(tag, attributes):
                self.hidden.append(node)
            elif (tag in ("nav", "footer") or attributes.get("role") in _MENU_ROLES) and _is_menu(node):
                self.menus.append(node)

    def _other_title(self) -> str:
        if meta := self.tree.css_first('meta[property="og:title"]'):
            return squeeze(meta.attrs.sget("content"))
        heading = self.tree.css_first("h1")
        return squeeze(heading.text()) if heading else ""


def _is_hidden(tag: str | None, attributes: dict[str, str | None]) -> bool:
    if "hidden" in attributes:
        return attributes["hidden"] != "until-found" and not _STREAMED.fullmatch(attributes.get("id") or "")
    if tag == "noscript" or (tag == "dialog" and "open" not in attributes):
        return True
    style = (attributes.get("style") or "").lower()
    return ("none" in style or "hidden" in style) and _HIDING_STYLE.search(style) is not None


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
