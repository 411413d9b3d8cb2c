"""Parts of a text: a slice, its outline, or the passages that match some words."""

from typing import Any

import trio

from dsh_network.protocol import paging
from dsh_network.protocol.envelope import Entry, entry
from dsh_network.protocol.errors import NetworkError
from dsh_network.protocol.messages.blob import Blob
from dsh_network.protocol.messages.convert import Excerpt, Find, Outline
from dsh_network.runtime import blobs
from dsh_network.supervisor.job import Job

# Searching a longer text takes long enough that pages should not wait behind it.
LONG_TEXT_CHARS = 500_000

_TEXT_FIELD = {"fetch": "content", "http": "body"}


async def of_cache_id(job: Job, cache_id: str) -> Entry:
    kind = job.call.verb
    fields = await _view(job, cache_id, *await _cached_text(job, cache_id))
    if part := fields.get("cacheSlice"):
        what = f"slice [{part['start']}-{part['end']}/{part['total']}]"
    else:
        what = "outline" if job.call.outline else "passages"
    if kind == "http":
        fields["statusText"] = "OK"
    return entry(kind, f"cached {_TEXT_FIELD[kind]} {what} (cacheId {cache_id})", statusCode=200, **fields)


async def of_entry(job: Job, whole: Entry) -> Entry:
    """The same entry, with the wanted part in place of its text."""
    fields = whole.fields()
    kind = fields["kind"]
    if cache_id := fields.get("cacheId"):
        text, total = await _cached_text(job, cache_id)
    else:
        text = paging.to_units(fields[_TEXT_FIELD[kind]])
        total = len(text) // paging.UNIT_BYTES
        cache_id = job.services.cache.keep_text(text, total) if job.services.is_server else None
    view = await _view(job, cache_id, text, total)
    view["warnings"] = [*paging.without_hint(fields["warnings"]), *view["warnings"]]
    fields.pop("cacheSlice", None)
    if kind == "fetch" and (job.call.offset or "cacheSlice" not in view):
        fields["links"] = ()  # they would outweigh the part that was asked for
    return entry(kind, fields["summary"], **fields | view)


async def _cached_text(job: Job, cache_id: str) -> tuple[Blob, int]:
    if found := await job.services.cache.text(cache_id):
        return found
    raise _unknown(cache_id)


def _unknown(cache_id: str | None) -> NetworkError:
    return NetworkError("unknown_cache_id", f"unknown cacheId {cache_id}: it may have expired; fetch the URL again")


async def _view(job: Job, cache_id: str | None, text: Blob, total: int) -> dict[str, Any]:
    call = job.call
    fields: dict[str, Any] = {"cacheId": cache_id, "contentLength": total} if cache_id else {"contentLength": total}
    offset = call.offset or 0
    if call.outline or call.find is not None:
        pool = job.services.documents if total > LONG_TEXT_CHARS else job.services.pages
        limit = paging.clamp_limit(call.limit or (paging.PREVIEW_UNITS if call.outline else None))
        excerpt: Excerpt = await pool.ask(Find(text, call.find, limit) if call.find else Outline(text, offset, limit))
        fields["outline" if call.outline else "passages"] = excerpt.items
        content, warnings = excerpt.content, excerpt.warnings
    else:
        limit = paging.clamp_limit(call.limit)
        try:
            part = (
                paging.cut(text, offset, limit) if isinstance(text, bytes) else await _read(text, offset, limit, total)
            )
        except FileNotFoundError:  # the disk cap took it just now
            raise _unknown(cache_id) from None
        fields["cacheSlice"] = part.fields()
        hints = cache_id and call.verb == "fetch" and part.end < total
        content, warnings = part.text, (paging.hint(str(cache_id), part.end, total),) if hints else ()
    fields[_TEXT_FIELD[call.verb]] = content
    fields["warnings"] = warnings
    return fields


async def _read(path: str, offset: int, limit: int, total: int) -> paging.Slice:
    window = await trio.to_thread.run_sync(blobs.read, path, *paging.window(min(offset, total), limit))
    return paging.cut(window, offset, limit, total)
