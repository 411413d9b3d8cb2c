"""A call that is sent again and again, and what tells a right answer to it. invoke.lua makes the same checks."""

import itertools
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import orjson

from bench.port import Port, entry_of, fetch_argv

# Stands in a URL for a number of as many digits, which makes the URL new.
SERIAL = "N" * 15
SERIALS_IN_A_RUN = 10**8
# In the warnings of an answer from the cache.
CACHED = "Served from server cache"
# Times, ids and ports make two right answers differ in length by a little.
SLACK_BYTES = 200
# Words that JSON writes as they are, from near the start, where they are quick to find.
MARK = re.compile(r"(?:[^\W\d_]|[ ,.]){1,60}")
MARK_WITHIN_CHARS = 1500

_runs = itertools.count(1)


class Job(NamedTuple):
    argv: tuple[str, ...]
    field: str  # of the entry, that says what it answers
    key: str  # the value that the field must have
    mark: str  # words that the content must hold
    size: int  # of a right reply, in bytes

    @property
    def must_miss(self) -> bool:
        return SERIAL in self.key

    def body(self, serial: str = SERIAL) -> bytes:
        return orjson.dumps({"argv": self.argv}).replace(SERIAL.encode(), serial.encode())

    def verdict(self, reply: bytes, serial: str) -> str:
        """`right`, or a word for what is wrong."""
        try:
            envelope = orjson.loads(reply)
            entry = envelope["results"][0]
        except (ValueError, LookupError):
            return "no envelope"
        if not envelope["ok"]:
            return str(entry.get("errorCode", "failed"))
        if entry["statusCode"] != 200:
            return "error status"
        if entry.get(self.field) != self.key.replace(SERIAL, serial):
            return "not asked for"
        if self.must_miss and any(CACHED in warning for warning in entry["warnings"]):
            return "cache hit"
        if self.mark not in entry["content"] or abs(len(reply) - self.size) > SLACK_BYTES:
            return "wrong text"
        return "right"


def first_serial() -> int:
    """Of a block that no other run uses."""
    return next(_runs) * SERIALS_IN_A_RUN


def serials() -> Iterator[str]:
    return (str(number).zfill(len(SERIAL)) for number in itertools.count(first_serial()))


def new_each_time(url: str) -> str:
    return f"{url}?n={SERIAL}"


def mark_of(text: str) -> str:
    return max(MARK.findall(text, 0, MARK_WITHIN_CHARS), key=len, default="")


def learn_fetch(port: Port, url: str) -> tuple[Job, dict[str, Any]]:
    """Fetch `url` once. Later answers must match this one."""
    reply = port.reply(*fetch_argv(url.replace(SERIAL, next(serials()))))
    entry = entry_of(reply)
    return Job(fetch_argv(url), "finalUrl", url, mark_of(entry["content"]), len(reply)), entry
