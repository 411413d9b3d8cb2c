"""The steps that fetch, http and download have in common."""

import time
from typing import Any

import trio

from dsh_network.protocol import paging
from dsh_network.protocol.errors import NetworkError
from dsh_network.protocol.messages.convert import Convert, Converted
from dsh_network.protocol.messages.fetch import Download, Request, Response
from dsh_network.protocol.urls import Url, parse_url
from dsh_network.runtime import blobs
from dsh_network.supervisor.job import Job
from dsh_network.supervisor.pool import HEAVY
from dsh_network.supervisor.pool_kinds import Recalled
from dsh_network.supervisor.services import overloaded

# A larger text takes long enough to convert that pages should not wait behind it.
LARGE_BODY_BYTES = 2_000_000
# A request is sent only if the queue for conversion would take under this share of the call's remaining time.
QUEUE_SHARE = 0.5
PAUSING_STATUSES = (429, 503)


async def ask_origin(job: Job, url: Url, request: Request | Download) -> Any:
    """Take a turn at the origin, and have a fetch worker send the request."""
    services = job.services
    began = time.monotonic()
    await services.origins.enter(url, job.deadline)
    try:
        began = services.metrics.end_stage("origin_queue", began)
        if isinstance(request, Download):
            file, repeatable = request.part, True
        else:
            file, repeatable = request.spool, job.call.is_repeatable
            _refuse_if_hopeless(job)
        answer = await services.fetch.ask(request, repeatable=repeatable, leftovers=file, affinity=url.host)
    except NetworkError as error:
        if error.retry_after_ms and error.code != "overloaded":  # a download's error status
            services.origins.pause(url.origin, error.retry_after_ms)
        raise
    finally:
        services.origins.leave(url)
    services.metrics.end_stage("network", began)
    if isinstance(answer, Response) and answer.status in PAUSING_STATUSES and answer.retry_after_ms:
        services.origins.pause(parse_url(answer.url).origin, answer.retry_after_ms)
    return answer


def _refuse_if_hopeless(job: Job) -> None:
    # Under overload, fetching what will time out in the queue takes the CPU from what would not.
    wait = job.services.pages.expected_wait()
    if wait and wait > (job.deadline - trio.current_time()) * QUEUE_SHARE:
        raise overloaded("more pages wait for conversion than this call has time for", round(wait * 1000) + 1)


async def convert(job: Job, response: Response) -> Converted:
    """Have a convert worker read the body. Its file is gone afterwards."""
    services, call = job.services, job.call
    is_slow = response.kind == "document" or response.size > LARGE_BODY_BYTES
    pool = services.documents if is_slow else services.pages
    began = time.monotonic()
    services.bytes_in_flight += response.size
    try:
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
                call.json_schema if call.verb == "http" else None,
                call.wants_part,
            )
            try:
                converted: Converted = await pool.ask(
                    message, leftovers=spool, weight=HEAVY if is_slow else response.size
                )
            except Recalled:
                continue
            services.metrics.end_stage(pool.name, began)
            return converted
    finally:
        services.bytes_in_flight -= response.size
        blobs.discard(response.body)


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
