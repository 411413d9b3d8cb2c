"""Each method of a client as a plan: the jobs that it takes and the result that it makes of them."""

import json as jsonlib
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, Unpack

from dsh_network.host import plan
from dsh_network.host.client.options import FetchOptions, Options, RequestOptions, SearchOptions, check_count, job_with
from dsh_network.host.client.results import (
    Download,
    Heading,
    Hit,
    Page,
    Passage,
    Portal,
    Response,
    SearchResult,
    Sitemap,
)
from dsh_network.host.client.ruler import ruler_of
from dsh_network.host.config import Config, ConfigStore
from dsh_network.host.errors import InputError, OriginError
from dsh_network.host.plan import Job, Json, Plan
from dsh_network.protocol.argv import Call
from dsh_network.protocol.paging import DEFAULT_SLICE_UNITS

_PASSING_STATUSES = (408, 429, 502, 503, 504)


def fetch(
    store: ConfigStore,
    url: str | None = None,
    *,
    cache_id: str | None = None,
    offset: int | None = None,
    limit: int | None = None,
    whole: bool = False,
    **options: Unpack[FetchOptions],
) -> Plan[Page]:
    """A page as Markdown: of a long one the first part, unless `whole` is set.

    With `offset`, `limit` or `cache_id`, the content is `text[offset : offset + limit]`. `limit` is then 4000 by
    default, or all the rest if `whole` is set.
    """
    config = plan.live_config(store)
    job = _fetch_job(config, Call("fetch", url=url, cache_id=cache_id), options)
    if offset is None and limit is None and cache_id is None:
        return (yield from _whole_page(config, job)) if whole else _first_part((yield from plan.ask(job)))
    check_count("offset", start := offset or 0, 0)
    check_count("limit", 1 if limit is None else limit, 1)
    # Any limit makes the server keep the text under a cache id.
    entry = yield from plan.ask(job._replace(call=job.call._replace(limit=1)))
    ruler = yield from ruler_of(config, entry["cacheId"])
    end = start + (limit or (ruler.length if whole else DEFAULT_SLICE_UNITS))
    text = yield from plan.text_between(config, entry["cacheId"], ruler.to_units(start), ruler.to_units(end))
    return _page(entry, text, start, end if end < ruler.length else None, ruler.length)


def read(store: ConfigStore, url: str, **options: Unpack[FetchOptions]) -> Plan[str]:
    """The whole text of a page. Raises on an error status, since a bare text could not show one."""
    page = yield from fetch(store, url, whole=True, **options)
    _raise_for_status(page.status_code, page.final_url)
    for warning in page.warnings:
        if "truncated" in warning.lower():
            plan.log.warning("dsh-network: %s", warning)
    return page.content


def find(
    store: ConfigStore,
    url: str | None = None,
    words: str = "",
    *,
    cache_id: str | None = None,
    limit: int | None = None,
    **options: Unpack[FetchOptions],
) -> Plan[list[Passage]]:
    """The passages of a page that best match `words`, in about `limit` characters (4000, at most 20000)."""
    config = plan.live_config(store)
    entry = yield from _excerpt(config, Call("fetch", url=url, cache_id=cache_id, find=words, limit=limit), options)
    ruler = yield from ruler_of(config, entry["cacheId"])
    return [
        Passage(each["heading"], ruler.to_characters(each["offset"]), each["text"], entry["cacheId"])
        for each in entry["passages"]
    ]


def outline(
    store: ConfigStore, url: str | None = None, *, cache_id: str | None = None, **options: Unpack[FetchOptions]
) -> Plan[list[Heading]]:
    """Every heading of a page, with its offset in the text."""
    config = plan.live_config(store)
    entry = yield from _excerpt(config, Call("fetch", url=url, cache_id=cache_id, outline=True), options)
    kept: str = entry["cacheId"]
    ruler = yield from ruler_of(config, kept)
    headings = []
    while found := entry["outline"]:  # one reply holds only so many
        headings += [Heading(each["level"], each["title"], ruler.to_characters(each["offset"]), kept) for each in found]
        rest = Call("fetch", cache_id=kept, outline=True, offset=found[-1]["offset"] + 1)
        entry = yield from plan.ask(plan.job_for(config, rest))
    return headings


def search(store: ConfigStore, query: str, **options: Unpack[SearchOptions]) -> Plan[SearchResult]:
    """The hits of the first engine in the chain that has any, or of `engine` alone."""
    entry = yield from plan.ask(job_with(plan.live_config(store), Call("search", query), options))
    hits = [Hit(**each) for each in entry["items"]]
    degraded = entry["status"] == "degraded"
    notes = entry["attempts"], entry["warnings"], entry["uncertainty"]
    return SearchResult(entry["engine"], hits, entry.get("answer"), degraded, *notes)


def http(
    store: ConfigStore,
    url: str,
    *,
    method: str = "GET",
    body: str | None = None,
    json: Any = None,
    content_type: str | None = None,
    follow_redirects: bool = True,
    schema: Mapping[str, Any] | None = None,
    **options: Unpack[RequestOptions],
) -> Plan[Response]:
    """One request, and its whole reply unconverted. `json` is a body to encode; `schema` checks a JSON reply."""
    if not isinstance(body, str | None) or (body is not None and json is not None):
        raise InputError("usage", "give either body, as text, or json")
    if json is not None:
        body, content_type = _as_json("json", json), content_type or "application/json"
    call = Call("http", url=url, method=str(method).upper(), body=body, content_type=content_type)
    call = call._replace(
        no_follow=not follow_redirects, json_schema=None if schema is None else _as_json("schema", schema)
    )
    config = plan.live_config(store)
    entry, text = yield from _with_whole_text(config, job_with(config, call, options))
    return Response(
        entry["finalUrl"],
        entry["statusCode"],
        entry["statusText"],
        entry["contentType"],
        [(each["name"], each["value"]) for each in entry["headers"]],
        text,
        entry.get("schemaValid"),
        entry.get("schemaErrors", []),
        plan.warnings_of(entry),
        entry["uncertainty"],
    )


def download(
    store: ConfigStore,
    url: str,
    *,
    dest: Literal["tmp", "workspace"] = "tmp",
    workspace: str | os.PathLike[str] | None = None,
    filename: str | None = None,
    max_bytes: int | None = None,
    **options: Unpack[Options],
) -> Plan[Download]:
    """Save a file, never over another. Giving `workspace` saves it in that folder's `downloads`."""
    call = Call("download", url=url, dest="workspace" if workspace else dest, filename=filename, max_bytes=max_bytes)
    folder = os.path.abspath(os.path.expanduser(workspace)) if workspace else None
    entry = yield from plan.ask(job_with(plan.live_config(store), call, options, folder))
    origin = entry["finalUrl"], entry["statusCode"], entry["contentType"]
    return Download(Path(entry["path"]), entry["bytes"], *origin, entry["warnings"], entry.get("node"))


def sitemap(
    store: ConfigStore,
    query: str | None = None,
    *,
    domain: str | None = None,
    category: str | None = None,
    min_priority: int | None = None,
    limit: int | None = None,
    digest: bool = False,
) -> Plan[Sitemap]:
    """Portals from the built-in directory. With `domain` and `query`, that portal's search URL too."""
    call = Call(
        "sitemap", query, domain=domain, category=category, min_priority=min_priority, limit=limit, digest=digest
    )
    entry = yield from plan.ask(plan.job_for(plan.live_config(store), call))
    portals = [_portal(each) for each in entry["entries"]]
    urls = {each["domain"]: each["url"] for each in entry["resolved"]}
    return Sitemap(portals, urls, entry.get("digest", ""), entry["uncertainty"])


def invoke(store: ConfigStore, call: Call) -> Plan[Json]:
    """Any call under the live settings, and its entry as the wire has it: a failed job is an entry too."""
    config = plan.live_config(store)
    entry: Json = (yield from plan.envelope_of(plan.job_for(config, config.guarded(call))))["results"][0]
    return entry


def _fetch_job(config: Config, call: Call, options: Mapping[str, Any]) -> Job:
    if (call.url is None) == (call.cache_id is None):
        raise InputError("usage", "give exactly one of url and cache_id")
    return job_with(config, call, options)


def _excerpt(config: Config, call: Call, options: Mapping[str, Any]) -> Plan[Json]:
    entry = yield from plan.ask(_fetch_job(config, call, options))
    _raise_for_status(entry["statusCode"], entry["finalUrl"])
    return entry


def _with_whole_text(config: Config, job: Job) -> Plan[tuple[Json, str]]:
    entry = yield from plan.ask(job)
    try:
        return entry, (yield from plan.whole_text(config, entry))
    except InputError as error:  # the server was replaced between two slices
        if not job.is_repeatable:
            problem = f"the origin answered HTTP {entry['statusCode']}, but the rest of its reply was lost"
            raise OriginError("bad_response", problem, retryable=False) from error
    entry = yield from plan.ask(job)
    return entry, (yield from plan.whole_text(config, entry))


def _whole_page(config: Config, job: Job) -> Plan[Page]:
    entry, text = yield from _with_whole_text(config, job)
    return _page(entry, text, 0, None, len(text))


def _first_part(entry: Json) -> Page:
    text = entry["content"]
    return _page(entry, text, 0, len(text), None) if "cacheSlice" in entry else _page(entry, text, 0, None, len(text))


def _page(entry: Json, content: str, offset: int, next_offset: int | None, total_length: int | None) -> Page:
    return Page(
        entry["finalUrl"],
        entry["statusCode"],
        entry["contentType"],
        entry.get("title", ""),
        content,
        offset,
        next_offset,
        total_length,
        entry.get("cacheId"),
        plan.warnings_of(entry),
        entry["uncertainty"],
        entry["links"],
    )


def _portal(entry: Json) -> Portal:
    always = entry["domain"], entry["description"], entry["category"], entry["priority"], entry["hasSearchUrl"]
    return Portal(*always, entry.get("language"), entry.get("region"), entry.get("tags", []))


def _raise_for_status(status: int, url: str) -> None:
    if status >= 400:
        raise OriginError(
            "http_status", f"HTTP {status} from {url}; fetch() returns the error page", status in _PASSING_STATUSES
        )


def _as_json(name: str, value: Any) -> str:
    try:
        return jsonlib.dumps(value, allow_nan=False)
    except (TypeError, ValueError) as error:
        raise InputError("usage", f"{name} cannot be sent as JSON: {error}") from None
