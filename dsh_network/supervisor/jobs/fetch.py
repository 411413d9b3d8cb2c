"""fetch: a URL as Markdown."""

import functools

from orjson import Fragment

from dsh_network.cache_actor.actor import Loaded
from dsh_network.protocol import paging
from dsh_network.protocol.envelope import Entry, entry
from dsh_network.protocol.messages.fetch import Request, Response
from dsh_network.protocol.urls import Url, parse_url
from dsh_network.supervisor.job import Job
from dsh_network.supervisor.jobs import robots, steps, views

CACHED_WARNING = "Served from server cache; --fresh asks the origin again"
# Parsing its URL again would be a tenth of the cost of a hit.
_parse_url = functools.lru_cache(4096)(parse_url)


async def run(job: Job) -> Entry:
    call, settings = job.call, job.settings
    if call.cache_id is not None:
        return await views.of_cache_id(job, call.cache_id)
    url = _parse_url(call.url or "")
    if call.headers or url.userinfo:
        page = (await _load(job, url)).first
    else:
        # Everything that can change the answer, guards included: a page cached with one off must not pass it later.
        guards = call.allow_private_network, call.no_redirect_protection, call.no_protocol_lock
        limits = settings.max_body_chars, settings.max_redirects, settings.allowlist
        key = (url.href, call.format, settings.user_agent, *guards, *limits)
        page = await job.services.cache.share(key, lambda: _load(job, url), call.fresh)
    return await views.of_entry(job, page) if call.wants_part else page


async def _load(job: Job, url: Url) -> Loaded[Entry]:
    services = job.services
    await robots.obey(job, url)
    request = Request(url.href, job.policy, job.settings.user_agent, services.run.new_path(), headers=job.call.headers)
    response: Response = await steps.ask_origin(job, url, request)
    if response.redirects:
        await robots.obey(job, parse_url(response.url), response.body)
    page = await steps.convert(job, response)

    paged = steps.keep_long_text(job, page)
    warnings = [*steps.transport_warnings(job, response.redirects, response.url), *page.warnings]
    if paged:
        warnings.append(paging.hint(paged["cacheId"], page.shown, page.total))
    fields = {
        "title": page.title,
        "content": Fragment(page.content),
        "links": Fragment(page.links),
        "uncertainty": page.uncertainty,
        "statusCode": response.status,
        "finalUrl": response.url,
        "contentType": response.content_type,
        **paged,
    }
    title, status = page.title or response.url, f"HTTP {response.status} {response.reason}".rstrip()
    first = entry("fetch", f"{title} (undici fetch, {status})", warnings=warnings, **fields)
    repeat = entry("fetch", f"{title} (cached, {status})", warnings=[*warnings, CACHED_WARNING], **fields)
    # orjson leaves up to as much again allocated behind its bytes, which the cache would hold and not count.
    repeat = Entry(bytes(memoryview(repeat.json)), repeat.outcome)
    keep_seconds = _lifetime(job, response) if page.cacheable else 0
    size = len(repeat.json) + len(url.href)
    return Loaded(first, repeat, keep_seconds, response.private, size, page.total, paged.get("cacheId"))


def _lifetime(job: Job, response: Response) -> float:
    if response.status != 200 or response.private:
        return 0
    longest = job.services.settings.cache_ttl_ms / 1000
    return longest if response.fresh_seconds is None else max(0, min(longest, response.fresh_seconds))
