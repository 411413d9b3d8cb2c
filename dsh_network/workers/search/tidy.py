"""What is done to every engine's words before a caller sees them."""

import functools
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
# A shorter key is a placeholder, as for a gateway, and may well be a word of a hit.
LEAST_REAL_KEY_CHARS = 12

# Control characters, which a terminal would obey, and marks of zero width or direction.
_UNSEEN = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f\u200b\u200e\u200f\u202a-\u202e\ufeff]")


def clip(text: str, most: int) -> str:
    text = " ".join(_UNSEEN.sub("", text).split())
    return text if len(text) <= most else text[: most - 1].rstrip() + "…"


def scrub(text: str, key: str) -> str:
    """An engine's words, less the key. Do this before any cut, which could leave a part of it."""
    return _spellings(key).sub("[secret]", text) if key else text


def scrubbed(error: NetworkError, key: str) -> NetworkError:
    # The outcome's name is ours, and stays even if the key is "bad".
    name = error.message.partition(": ")[0] if error.code in outcomes.NAMED_CODES else ""
    message = clip(name + scrub(error.message.removeprefix(name), key), MESSAGE_CHARS)
    return NetworkError(error.code, message, error.retryable, error.retry_after_ms)


def tidy(page: Page, driver: Driver, key: str) -> Page:
    long_key = key if len(key) >= LEAST_REAL_KEY_CHARS else ""
    hits = _usable((Hit(*(scrub(field, long_key) for field in hit)) for hit in page.hits), driver)
    if page.hits and not hits:
        raise outcomes.unknown_layout("no hit has an http or https URL")
    notes = tuple(clip(scrub(note, key), MESSAGE_CHARS) for note in page.uncertainty)
    return Page(hits, notes, clip(scrub(page.answer, long_key), ANSWER_CHARS), page.is_decoy)


def _usable(hits: Iterable[Hit], driver: Driver) -> list[Hit]:
    by_url: dict[str, Hit] = {}
    for hit in hits:
        url = _UNSEEN.sub("", hit.url).strip().replace(" ", "%20")
        if len(by_url) < MAX_HITS and url not in by_url and len(url) <= MAX_URL_CHARS and host_of(url):
            by_url[url] = Hit(
                url, clip(hit.title, driver.title_chars), clip(hit.snippet, driver.snippet_chars), hit.date
            )
    return list(by_url.values())


@functools.lru_cache(64)
def _spellings(key: str) -> re.Pattern[str]:
    """Matches the key in any spelling that a request gave it."""
    secrets = {key, key.removeprefix("chllg=")} - {""}
    spellings = {spell(each) for each in secrets for spell in (str, quote, quote_plus, unquote, _as_sent)}
    return re.compile("|".join(map(re.escape, sorted(spellings, key=len, reverse=True))), re.IGNORECASE)


def _as_sent(key: str) -> str:
    return quote(key, safe="")
