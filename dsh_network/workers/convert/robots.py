"""What a robots.txt allows."""

from functools import lru_cache

from protego import Protego

# A crawl asks about the same few origins again and again, and parsing costs far more than asking.
KEPT_FILES = 16


def allows(robots: bytes, url: str, user_agent: str) -> bool:
    return _rules(robots).can_fetch(url, user_agent)


@lru_cache(KEPT_FILES)
def _rules(robots: bytes) -> Protego:
    return Protego.parse(robots.decode("utf-8-sig", "replace"))  # RFC 9309 allows no other charset
