"""What the clients return. Every offset and length counts Python characters."""

import functools
import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

from dsh_network.host.errors import ContentError
from dsh_network.protocol.errors import NetworkError

T = TypeVar("T")


class Link(NamedTuple):
    text: str
    url: str


@dataclass(frozen=True)
class Page:
    """A page, or part of one. An error status is a page too."""

    final_url: str
    status_code: int
    content_type: str
    title: str
    content: str = field(repr=False)
    offset: int  # where `content` starts in the whole text
    next_offset: int | None  # None at the end
    total_length: int | None  # None for the first part of a long text, whose rest has not been read
    cache_id: str | None  # names the whole text, for about five minutes from its last use
    warnings: list[str]
    uncertainty: list[str]
    _links: list[dict[str, str]] = field(repr=False)

    @functools.cached_property
    def links(self) -> list[Link]:
        return [Link(each["text"], each["url"]) for each in self._links]


class Passage(NamedTuple):
    heading: str
    offset: int
    text: str
    cache_id: str


class Heading(NamedTuple):
    level: int
    title: str
    offset: int
    cache_id: str


class Hit(NamedTuple):
    url: str
    title: str = ""
    snippet: str = ""
    published_at: str | None = None


@dataclass(frozen=True)
class SearchResult:
    engine: str
    items: list[Hit]
    answer: str | None  # from an engine that writes one
    degraded: bool  # the hits may have nothing to do with the query
    attempts: list[dict[str, str]]  # each engine that failed first, with its error
    warnings: list[str]
    uncertainty: list[str]


@dataclass(frozen=True)
class Response:
    """An HTTP reply with its whole body. An error status is a reply too."""

    final_url: str
    status_code: int
    status_text: str
    content_type: str
    header_list: list[tuple[str, str]] = field(repr=False)  # keeps repeated headers apart
    body: str = field(repr=False)
    schema_valid: bool | None  # None when no schema was given
    schema_errors: list[str]
    warnings: list[str]
    uncertainty: list[str]

    @functools.cached_property
    def headers(self) -> dict[str, str]:
        """Lower-case names. The values of a repeated header are joined by commas."""
        joined: dict[str, str] = {}
        for name, value in self.header_list:
            joined[name] = f"{joined[name]}, {value}" if name in joined else value
        return joined

    def json(self) -> Any:
        try:
            return json.loads(self.body)  # orjson would round large ids
        except ValueError as error:
            problem = "; ".join((f"the body (HTTP {self.status_code}) is not JSON: {error}", *self.warnings))
            raise ContentError("unreadable", problem) from None


@dataclass(frozen=True)
class Download:
    path: Path
    size: int
    final_url: str
    status_code: int
    content_type: str
    warnings: list[str]
    node: str | None = None  # the machine that holds the file, when a fleet saved it


class Portal(NamedTuple):
    domain: str
    description: str
    category: str
    priority: int
    has_search_url: bool
    language: str | None
    region: str | None
    tags: list[str]


@dataclass(frozen=True)
class Sitemap:
    entries: list[Portal]
    search_urls: dict[str, str]  # domain to its search URL for the query
    digest: str
    uncertainty: list[str]


@dataclass(frozen=True)
class Outcome(Generic[T]):
    """One item of a batch: its result or its error."""

    index: int  # the item's place in the input
    input: str
    result: T | None
    error: NetworkError | None

    @property
    def ok(self) -> bool:
        return self.error is None

    def unwrap(self) -> T:
        """The result; raises the error if there is none."""
        if self.error:
            raise self.error
        assert self.result is not None
        return self.result
