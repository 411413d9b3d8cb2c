"""sitemap: which well-known site to ask, from a built-in table. It uses no network."""

import functools
from pathlib import Path
from typing import Any

from dsh_network.protocol.argv import Call
from dsh_network.protocol.envelope import Entry, entry, failure
from dsh_network.protocol.errors import NetworkError
from dsh_network.protocol.portals import CATEGORIES, Directory, Portal, digest, domain_of, parse_table, query_tokens
from dsh_network.supervisor.job import Job

TABLE = Path(__file__).with_name("portals.tsv")
DEFAULT_LIMIT = 10
SUGGESTIONS = 5
# Far above any real value, and it bounds the work done on the supervisor's loop.
MAX_INPUT_CHARS = 10_000


async def run(job: Job) -> Entry:
    call = job.call
    query, domain, category = ((text or "").strip() for text in (call.query, call.domain, call.category))
    if max(len(query), len(domain), len(category)) > MAX_INPUT_CHARS:
        raise NetworkError("bad_input", f"a query, domain or category may have at most {MAX_INPUT_CHARS} characters")
    if domain:
        return _look_up(call, domain_of(domain), query)
    if category and category not in CATEGORIES:
        error = f'unknown category "{category}"'
        return _refusal("category", error, f"{error}; valid categories: {', '.join(CATEGORIES)}")

    least, notes = call.min_priority or 1, []
    if not category and (words := query_tokens(query)):
        found = directory().rank(words, least)
    else:
        found = directory().select(category or None, least)
        if query:
            reason = "a category is listed whole" if category else "it has no English or Chinese word"
            notes.append(f"The query was not used: {reason}.")
    if not found:
        notes.append("No portal matches. Try broader words, a category or a lower priority, or search the web.")
    return _answer(call, found[: call.limit or DEFAULT_LIMIT], [], notes)


@functools.cache
def directory() -> Directory:
    return Directory(parse_table(TABLE.read_text(encoding="utf-8")))


def portal_count() -> int:
    return len(directory().portals)


def _look_up(call: Call, domain: str, query: str) -> Entry:
    portal = directory().find(domain)
    if portal is None:
        near = ", ".join(each.domain for each in directory().relatives(domain)[:SUGGESTIONS])
        remedy = f"the directory has {near}" if near else "find a portal by query or category"
        return _refusal("lookup", "unknown domain", f'unknown domain "{domain or call.domain}"; {remedy}')
    if query and not portal.search:
        return _answer(call, [portal], [], [f"{domain} has no search URL template. Search the web with site:{domain}."])
    resolved = [{"domain": domain, "query": query, "url": portal.search_url(query)}] if query else []
    return _answer(call, [portal], resolved, [])


def _answer(call: Call, found: list[Portal], resolved: list[dict[str, str]], notes: list[str]) -> Entry:
    summary = f"{len(found)} portal(s)" + (f", {len(resolved)} search URL(s)" if resolved else "")
    extra = {"digest": digest(directory().select(call.category or None, call.min_priority or 1))} if call.digest else {}
    return entry("sitemap", summary, entries=list(map(_fields, found)), resolved=resolved, uncertainty=notes, **extra)


def _fields(portal: Portal) -> dict[str, Any]:
    return {
        "domain": portal.domain,
        "description": portal.description,
        "category": portal.category,
        "priority": portal.priority,
        "hasSearchUrl": bool(portal.search),
        "language": portal.language,
        "region": portal.region,
        "tags": portal.tags,
    }


def _refusal(stage: str, error: str, summary: str) -> Entry:
    return failure("sitemap", NetworkError("bad_input", summary), attempts=[{"stage": stage, "error": error}])
