"""Header fields: written for a request, and looked up in a reply. No I/O."""

import re
from collections.abc import Iterable

from dsh_network.protocol.errors import NetworkError
from dsh_network.protocol.messages.fetch import Headers

# We frame the body ourselves: a wrong length would spill into the next request on the connection.
FRAMING = ("content-length", "transfer-encoding")
METHODS_WITH_BODY = ("POST", "PUT", "PATCH")

_TOKEN = re.compile(r"[-!#$%&'*+.^_`|~0-9A-Za-z]+")
_UNSENDABLE = re.compile("[\0-\x08\n-\x1f\x7f\ud800-\udfff]")


def encode_head(method: str, target: str, fields: Iterable[tuple[str, str]], body: bytes | None = None) -> bytes:
    """A later field replaces an earlier one of the same name."""
    if not _TOKEN.fullmatch(method):
        raise NetworkError("bad_input", "the method must be one word, such as GET")
    lines = {}
    for name, value in fields:
        if not _TOKEN.fullmatch(name):
            raise NetworkError("bad_input", "a header's name must be one word of letters, digits and hyphens")
        if not value.isprintable() and _UNSENDABLE.search(value):
            raise NetworkError("bad_input", f"the {name} header cannot hold a line break or a control character")
        lines[name.lower()] = f"{name}: {value}\r\n"
    for name in FRAMING:
        lines.pop(name, None)
    length = f"Content-Length: {len(body or b'')}\r\n" if body is not None or method in METHODS_WITH_BODY else ""
    return f"{method} {target} HTTP/1.1\r\n{''.join(lines.values())}{length}\r\n".encode()


def decode(value: bytes) -> str:
    try:
        return value.decode()
    except UnicodeDecodeError:
        return value.decode("latin-1")


class ReplyHeaders:
    """Ask by lower-case name."""

    __slots__ = ("raw",)

    def __init__(self) -> None:
        self.raw: dict[bytes, list[bytes]] = {}

    def get_all(self, name: str) -> list[str]:
        return [decode(value) for value in self.raw.get(name.encode(), ())]

    def get(self, name: str, default: str = "") -> str:
        """The last value, for a field that should come once."""
        values = self.raw.get(name.encode())
        return decode(values[-1]) if values else default

    def words(self, name: str) -> list[str]:
        """The lower-case items of a field that is a list."""
        values = self.raw.get(name.encode())
        return [word.strip() for word in decode(b",".join(values)).lower().split(",")] if values else []

    def items(self) -> Headers:
        """Sorted. Repeats are joined, but for Set-Cookie, whose values hold commas."""
        found: list[tuple[str, str]] = []
        for key in sorted(self.raw):
            name, values = decode(key), [decode(value) for value in self.raw[key]]
            found += [(name, value) for value in values] if name == "set-cookie" else [(name, ", ".join(values))]
        return tuple(found)
