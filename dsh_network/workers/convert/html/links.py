"""A page's links: their absolute addresses, and the list that a fetch returns."""

import re
from collections.abc import Iterable

import ada_url
from selectolax.lexbor import LexborHTMLParser

from dsh_network.workers.convert.markdown import squeeze

# An address that a URL parser would leave as it is. Most are, and this test costs a tenth of the parser.
_PATH = r"(?:/(?!\.|%2[eE])[\w.~%!$&()*+,;=:@-]*+)++(?:\?[\w.~%!$&()*+,;=:@/?-]*+)?(?:#[\w.~%!$&()*+,;=:@/?-]*+)?"
_NORMAL = re.compile(rf"(?:https?://(?:[a-z0-9-]++\.)++[a-z]++|(?!//)){_PATH}|#[\w.~%:-]*+", re.ASCII)
_WEB = ("http://", "https://")
_FOLLOWED = (*_WEB, "ftp://")
_SHOWN = (*_FOLLOWED, "mailto:", "tel:")


class Links:
    """Read before anything is taken out of the tree, so that the menus' links are listed too."""

    def __init__(self, tree: LexborHTMLParser, url: str) -> None:
        self._set_base(url)
        base = tree.css_first("base[href]")
        if base and (address := self.absolute(base.attrs.sget("href"))).startswith(_WEB):
            self._set_base(address)
        self._anchors = tree.css("a[href]")
        self._addresses = [self.absolute(anchor.attrs.sget("href")) for anchor in self._anchors]
        self.by_anchor = {anchor.mem_id: url for anchor, url in zip(self._anchors, self._addresses, strict=True)}

    def absolute(self, reference: str) -> str:
        """Empty if it cannot be resolved, or is nothing to follow, as a script is not."""
        if _NORMAL.fullmatch(reference):
            if reference[0] == "h":
                return reference
            return self.base and (self._origin if reference[0] == "/" else self.base) + reference
        try:
            address = ada_url.join_url(self.base, reference) if self.base else ada_url.normalize_url(reference)
        except ValueError:
            return ""
        return address if address.startswith(_SHOWN) else ""

    def labels(self) -> dict[str, str]:
        """The first text that each address has, in the page's order."""
        labels: dict[str, str] = {}
        for anchor, url in zip(self._anchors, self._addresses, strict=True):
            if url not in labels and url.startswith(_FOLLOWED) and (label := squeeze(anchor.text())):
                labels[url] = label
        return labels

    def _set_base(self, url: str) -> None:
        try:
            scheme, _, rest = ada_url.normalize_url(url).partition("#")[0].partition("://")
        except ValueError:
            self.base = self._origin = ""
            return
        authority, _, path = rest.partition("/")
        self._origin = f"{scheme}://{authority.rpartition('@')[2]}"  # a password must not reach the text
        self.base = f"{self._origin}/{path}"


def link_list(labels: dict[str, str], first: Iterable[str]) -> list[dict[str, str]]:
    ordered = {url: labels[url] for url in first if url in labels} | labels
    return [{"text": label, "url": url} for url, label in ordered.items()]
