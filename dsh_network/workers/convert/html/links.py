"""A page's links: their absolute addresses, and the list that a fetch returns."""

import re
from collections.abc import Iterable

import ada_url
from selectolax.lexbor import LexborNode

from dsh_network.workers.convert.markdown import squeeze

# An address that a URL parser would leave as it is. Most are, and this test costs a tenth of the parser.
_SAFE = "A-Za-z0-9_.~%!$&()*+,;=:@-"
_NORMAL = re.compile(rf"(?:https?://(?:[a-z0-9-]++\.)++[a-z]++|(?!//))/[/?#{_SAFE}]*+|#[{_SAFE}]*+")
_WEB = ("http://", "https://")
_FOLLOWED = (*_WEB, "ftp://")
_SHOWN = (*_FOLLOWED, "mailto:", "tel:")


class Links:
    """All of them: those in menus and hidden elements too."""

    def __init__(self, anchors: list[LexborNode], url: str, base: str) -> None:
        self._set_base(url)
        if base and (address := self.absolute(base)).startswith(_WEB):
            self._set_base(address)
        self._anchors = anchors
        self._hrefs = [anchor.attrs["href"] for anchor in anchors]
        self.by_href = {href: "" if href is None else self.absolute(href) for href in set(self._hrefs)}

    def absolute(self, reference: str) -> str:
        """Empty if it cannot be resolved, or is nothing to follow, as a script is not."""
        if _NORMAL.fullmatch(reference) and "/." not in reference and "/%2" not in reference:
            if reference[0] == "h":
                return reference
            return self.base and (self._origin if reference[0] == "/" else self.base) + reference
        try:
            address = ada_url.join_url(self.base, reference) if self.base else ada_url.normalize_url(reference)
        except ValueError:
            return ""
        return address if address.startswith(_SHOWN) else ""

    def listed(self, first: Iterable[str]) -> list[dict[str, str]]:
        """Each address that has a text, once: `first`, then the others in the page's order."""
        labels: dict[str, str] = {}  # the first text that each address has
        for anchor, url in zip(self._anchors, map(self.by_href.__getitem__, self._hrefs), strict=True):
            if url not in labels and (label := anchor.text_lexbor().strip()):
                labels[url] = label
        ordered = {url: labels[url] for url in first if url in labels} | labels
        return [{"text": squeeze(label), "url": url} for url, label in ordered.items() if url.startswith(_FOLLOWED)]

    def _set_base(self, url: str) -> None:
        try:
            scheme, _, rest = ada_url.normalize_url(url).partition("#")[0].partition("://")
        except ValueError:
            self.base = self._origin = ""
            return
        authority, _, path = rest.partition("/")
        self._origin = f"{scheme}://{authority.rpartition('@')[2]}"  # a password must not reach the text
        self.base = f"{self._origin}/{path}"
