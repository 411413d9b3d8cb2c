"""The envelope that answers every call, and the entry inside it."""

from typing import Any, NamedTuple

import orjson

from dsh_network.protocol.errors import NetworkError

_NOTES: dict[str, Any] = {"uncertainty": (), "warnings": ()}
_ORIGIN: dict[str, Any] = {"statusCode": 0, "finalUrl": "", "contentType": ""}


class Kind(NamedTuple):
    """What all entries of one kind have in common."""

    engine: str  # the reference's names, which hosts print
    stage: str | None  # names a failed attempt; None where an engine does
    empty: dict[str, Any]  # every payload field, as a failure shows it


KINDS = {
    "search": Kind("chain", None, {"items": (), **_NOTES}),
    "fetch": Kind("undici", "fetch", {"content": "", "links": (), **_NOTES, **_ORIGIN}),
    "http": Kind("undici-direct", "http_request", {"body": "", "headers": (), "statusText": "", **_NOTES, **_ORIGIN}),
    "download": Kind(
        "undici",
        "download",
        {"path": "", "filename": "", "dest": "tmp", "bytes": 0, "statusText": "", **_NOTES, **_ORIGIN},
    ),
    "sitemap": Kind("web_sitemap", "lookup", {"entries": (), "resolved": (), **_NOTES}),
    "mojeek-login": Kind(
        "mojeek-free", None, {"cookie": "", "expiresAt": "", "counter": 0, "solveMs": 0, "powAttempts": 0, **_NOTES}
    ),
}

# Failures whose attempt the contract fixes, as (stage, error). Their summary says more.
_FIXED_ATTEMPTS = {
    "bad_url": ("input", "bad URL"),
    "no_workspace": ("input", "no workspace root"),
    "unknown_cache_id": ("cache", "unknown cacheId"),
}


class Entry(NamedTuple):
    """Encoded once, so that a cached entry is only ever copied."""

    json: bytes
    outcome: str  # "ok", "degraded" or an error code

    def fields(self) -> dict[str, Any]:
        fields: dict[str, Any] = orjson.loads(self.json)
        return fields


def entry(kind: str, summary: str, /, **fields: Any) -> Entry:
    """A success, unless `fields` say otherwise. Fields that are left out are empty."""
    shape = KINDS[kind]
    common = {"kind": kind, "engine": shape.engine, "status": "ok", "summary": summary, "attempts": ()}
    whole = {**common, **shape.empty, **fields}
    return Entry(orjson.dumps(whole), whole.get("errorCode") or whole["status"])


def failure(kind: str, error: NetworkError, /, **fields: Any) -> Entry:
    """A failure with one attempt, unless `fields` bring their own."""
    shape = KINDS[kind]
    stage, text = _FIXED_ATTEMPTS.get(error.code, (shape.stage, error.message))
    engine = fields.get("engine", shape.engine)
    attempt = {"stage": stage, "error": text} if shape.stage else {"engine": engine, "error": error.message}
    cause = {"status": "unavailable", "attempts": [attempt], "errorCode": error.code, "retryable": error.retryable}
    if error.retry_after_ms is not None:
        cause["retryAfterMs"] = error.retry_after_ms
    return entry(kind, error.message, **{**cause, **fields})


def crash(error: NetworkError) -> Entry:
    """A failure that belongs to no verb, such as a usage error or a busy port."""
    return failure("search", error, engine="cli")


def envelope(result: Entry, elapsed_ms: int, index: int | None = None) -> bytes:
    """`index` is the job's place in its batch."""
    head = b"{" if index is None else b'{"index":%d,' % index
    ok = b"true" if result.outcome == "ok" else b"false"
    return b'%b"ok":%b,"results":[%b],"elapsedMs":%d}' % (head, ok, result.json, elapsed_ms)


def help_envelope(text: str, index: int | None = None) -> bytes:
    head = {} if index is None else {"index": index}
    return orjson.dumps({**head, "ok": True, "results": (), "elapsedMs": 0, "help": text})
