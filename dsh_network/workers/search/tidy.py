"""What is done to every engine's words before a caller sees them."""

import re
from collections.abc import Iterable
from urllib.parse import quote, quote_plus, unquote

from dsh_network.protocol.errors import NetworkError
from dsh_network.protocol.urls import host_of
from dsh_network.workers.search import outcomes
from dsh_network.workers.search.driver import Driver, Hit, Page

MAX_HITS = 20
# No server takes a longer request line.
MAX_URL_CHARS = 8000
MESSAGE_CHARS = 500
ANSWER_CHARS = 8000

# Control characters, which a terminal would obey, and marks of zero width or direction.
_UNSEEN = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f\u200b\u200e\u200f\u202a-\u202e\ufeff]")


def clip(text: str, most: int) -> str:
    text = " ".join(_UNSEEN.sub("", text).split())
    return text if len(text) <= most else text[: most - 1].rstrip() + "…"


def scrub(text: str, key: str) -> str:
    """An engine's message, less the key in any spelling that a request gave it."""
    secrets = {key, key.removeprefix("chllg=")} - {""}
    spellings = {spell(each) for each in secrets for spell in (str, quote, quote_plus, unquote, _as_sent)}
    for spelling in sorted(spellings, key=len, reverse=True):
        text = re.sub(re.escape(spelling), "[secret]", text, flags=re.IGNORECASE)
    return clip(text, MESSAGE_CHARS)


def scrubbed(error: NetworkError, key: str) -> NetworkError:
    return NetworkError(error.code, scrub(error.message, key), error.retryable, error.retry_after_ms)


def tidy(page: Page, driver: Driver, key: str) -> Page:
    hits = _usable(page.hits, driver)
    if page.hits and not hits:
        raise outcomes.unknown_layout("no hit has an http or https URL")
    notes = tuple(scrub(note, key) for note in page.uncertainty)
    return Page(hits, notes, clip(page.answer, ANSWER_CHARS), page.is_decoy)


def _usable(hits: Iterable[Hit], driver: Driver) -> list[Hit]:
    by_url: dict[str, Hit] = {}
    for hit in hits:
        url = _UNSEEN.sub("", hit.url).strip().replace(" ", "%20")
        if len(by_url) < MAX_HITS and url not in by_url and len(url) <= MAX_URL_CHARS and host_of(url):
            by_url[url] = Hit(
                url, clip(hit.title, driver.title_chars), clip(hit.snippet, driver.snippet_chars), hit.date
            )
    return list(by_url.values())


def _as_sent(key: str) -> str:
    return quote(key, safe="")
