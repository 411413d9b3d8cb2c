"""A browser's request and its reply, whichever server carries them."""

from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import parse_qsl

import orjson

from dsh_network.host.plan import Json
from dsh_network.protocol import values

_TYPES = {".js": "text/javascript", ".css": "text/css", ".html": "text/html", ".svg": "image/svg+xml"}


class BadRequest(Exception):
    """Answered with 400 and this message."""


class Request(NamedTuple):
    method: str
    target: str  # path and query, below the place where the routes are mounted
    body: bytes = b""
    if_match: str | None = None

    @property
    def path(self) -> str:
        return self.target.partition("?")[0]

    def fields(self) -> Json:
        """The query of a GET, or else the JSON body."""
        if self.method == "GET":
            return dict(parse_qsl(self.target.partition("?")[2]))
        try:
            return values.json_object(self.body.decode())
        except ValueError as error:
            raise BadRequest(f"the body is invalid: {error}") from None


class Reply(NamedTuple):
    status: int
    body: str = ""
    content_type: str = "application/json"
    location: str = ""

    @property
    def headers(self) -> dict[str, str]:
        return {
            "Content-Type": f"{self.content_type}; charset=utf-8",
            "Cache-Control": "no-store",
            "X-Content-Type-Options": "nosniff",
            **({"Location": self.location} if self.location else {}),
        }


def json_reply(value: Any, status: int = 200) -> Reply:
    return Reply(status, orjson.dumps(value).decode())


def error_reply(problem: str, status: int) -> Reply:
    return json_reply({"error": problem}, status)


def read_files(folder: Path, prefix: str) -> dict[str, Reply]:
    """Path to reply. Read once, so that no request names a file, and an upgrade cannot mix two versions."""
    return {
        prefix + file.name: Reply(200, file.read_text("utf-8"), _TYPES[file.suffix])
        for file in folder.iterdir()
        if file.suffix in _TYPES
    }
