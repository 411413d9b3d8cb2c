"""The steps that fetch, http and download have in common."""

import math
import time
from typing import Any

import trio

from dsh_network.protocol import paging
from dsh_network.protocol.errors import NetworkError
from dsh_network.protocol.messages.convert import Convert, Converted
from dsh_network.protocol.messages.fetch import Download, Request, Response
from dsh_network.protocol.urls import Url
from dsh_network.supervisor.job import Job
from dsh_network.supervisor.pool import HEAVY
from dsh_network.supervisor.pool_kinds import Recalled

# A larger text takes long enough to convert that pages should not wait behind it.
LARGE_BODY_BYTES = 4_000_000
# A request is sent only if the queue for conversion would take under this share of the call's remaining time.
QUEUE_SHARE = 0.5
LAST_MOMENT_SECONDS = 0.02


async def ask_origin(job: Job, url: Url, request: Request | Download) -> Any:
    """Take a turn at the origin, and have a fetch worker send the request."""
    services, repeatable = job.services, job.call.is_repeatable
    began = time.monotonic()
    place = await (services.origins.enter(url) if repeatable else _enter_in_time(job, url))
    file = request.spool if isinstance(request, Request) else request.part
    services.spools[file] = 0
    try:
        began = services.metrics.end_stage("origin_queue", began)
        if isinstance(request, Request):
            # Under overload, fetching what would time out in the queue takes the CPU from what would not.
            services.pages.check_room(_seconds_left() * QUEUE_SHARE)
        answer = await services.fetch.ask(request, repeatable=repeatable, leftovers=file, affinity=url.host)
    finally:
        services.bytes_in_flight -= services.spools.pop(file)
        place.release()
    services.metrics.end_stage("network", began)
    return answer


async def _enter_in_time(job: Job, url: Url) -> trio.Semaphore:
    """Give up just before the deadline, which could not tell the caller that nothing was sent."""
    with trio.move_on_at(job.deadline - LAST_MOMENT_SECONDS):
        return await job.services.origins.enter(url)
    raise NetworkError("timeout", f"timeout: the call timed out in the queue for {url.origin}; nothing was sent")


def _seconds_left() -> float:
    """A shared load has until the last of its callers' deadlines."""
    return trio.current_effective_deadline() - trio.current_time()


async def convert(job: Job, response: Response) -> Converted:
    """Have a convert worker read the body. Its file is deleted afterwards."""
    services, call = job.services, job.call
    schema = call.json_schema if call.verb == "http" else None  # its patterns can take any time
    is_slow = response.kind == "document" or response.size > LARGE_BODY_BYTES or schema is not None
    weight = HEAVY if is_slow else response.size
    pool = services.documents if is_slow else services.pages
    began = time.monotonic()
    services.bytes_in_flight += response.size
    # The reply to a request that had an effect is worth trying for until the last moment.
    deadline = trio.current_effective_deadline() if call.is_repeatable else math.inf
    try:
        pool.check_room(deadline - trio.current_time())
        while True:
            spool = services.run.new_path() if services.is_server else None
            message = Convert(
                response.body,
                response.kind,
                response.content_type,
                response.url,
                call.format if call.verb == "fetch" else "body",
                job.settings.max_body_chars,
                spool,
                schema,
                call.wants_part,
            )
            try:
                converted: Converted = await pool.ask(message, leftovers=spool, weight=weight, deadline=deadline)
            except Recalled:
                continue
            services.metrics.end_stage(pool.name, began)
            return converted
    finally:
        services.bytes_in_flight -= response.size
        if isinstance(response.body, str):
            services.spent_files.append(response.body)


def keep_long_text(job: Job, converted: Converted) -> dict[str, Any]:
    """Give a text that outruns its preview to the cache. Returns the entry's paging fields."""
    if converted.text is None:
        return {}
    return {
        "cacheId": job.services.cache.keep_text(converted.text, converted.total),
        "contentLength": converted.total,
        "cacheSlice": paging.describe(0, converted.shown, paging.PREVIEW_UNITS, converted.total),
    }


def transport_warnings(job: Job, redirects: int, final_url: str) -> list[str]:
    call = job.call
    notes = (
        (redirects, f"Followed {redirects} redirect(s) to {final_url}"),
        (call.allow_private_network, "Private-network protection is off for this call"),
        (call.no_redirect_protection, "Redirect protection is off for this call"),
        (call.no_protocol_lock, "Protocol lock is off for this call"),
    )
    return [note for applies, note in notes if applies]
