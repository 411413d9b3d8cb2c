"""search: hits from the first engine of a chain that has any."""

import functools
import time
from collections.abc import Sequence

import trio

from dsh_network.protocol import argv
from dsh_network.protocol.engines import ENGINES, normalise_id
from dsh_network.protocol.engines.targets import ENDPOINTS_VARIABLE, target_for
from dsh_network.protocol.envelope import Entry, entry, failure
from dsh_network.protocol.errors import NetworkError
from dsh_network.protocol.messages.search import Found, Manner, Search, Target
from dsh_network.protocol.settings import CallSettings
from dsh_network.supervisor.job import Job

MAX_HITS = 20
# The worker stops this much before the call's deadline, so that its account of each engine arrives in time.
MARGIN_SHARE = 0.15
LONGEST_MARGIN_SECONDS = 0.3
OPTIONS_VARIABLE = "DSH_NETWORK_ENGINE_OPTIONS"
KEYS_VARIABLE = "DSH_NETWORK_SEARCH_ENGINE_API_KEYS"
KNOWN_IDS = f"the engines are {', '.join(ENGINES)}"


async def run(job: Job) -> Entry:
    call, settings = job.call, job.settings
    # An argv that is not UTF-8 arrives with lone surrogates, which no request can carry.
    query = " ".join((call.query or "").encode(errors="replace").decode().split())
    if not query:
        raise NetworkError("bad_input", "empty query")
    chain = _chain(settings, call.engine)
    if call.engine and (only := chain[0].engine) not in ENGINES:
        error = NetworkError("unknown_engine", f"unknown engine id {only!r}; {KNOWN_IDS}")
        return failure("search", error, engine=only, attempts=[{"engine": only, "error": "unknown engine id"}])

    count = min(call.max_results or call.limit or settings.search_max_results, MAX_HITS)
    timeout_ms = argv.timeout_ms(call, settings)
    left = job.deadline - trio.current_time()
    answer_by = time.monotonic() + left - min(left * MARGIN_SHARE, LONGEST_MARGIN_SECONDS)
    search = Search(query, count, chain, manner_of(job), call.fresh, timeout_ms, answer_by)
    found = await job.services.search.ask(search, repeatable=not any(target.is_billed for target in chain))
    return _entry(found, _unused_settings(settings, chain))


def manner_of(job: Job) -> Manner:
    return Manner(job.policy, job.settings.user_agent, job.call.headers, job.settings.search_timeout_ms)


@functools.lru_cache(64)
def _chain(settings: CallSettings, only: str | None) -> tuple[Target, ...]:
    ids = (only,) if only else settings.search_engines or CallSettings().search_engines
    return tuple(target_for(each, settings) for each in dict.fromkeys(map(normalise_id, ids)))


def _unused_settings(settings: CallSettings, chain: Sequence[Target]) -> list[str]:
    """A warning for each thing that was set for an engine and has no effect."""
    ids_by_place = {
        "the chain": [target.engine for target in chain],
        ENDPOINTS_VARIABLE: list(settings.engine_endpoints),
        OPTIONS_VARIABLE: list(settings.engine_options),
    }
    warnings = [each for each in settings.complaints if each.startswith((OPTIONS_VARIABLE, KEYS_VARIABLE))]
    for place, ids in ids_by_place.items():
        unknown = (each for each in ids if normalise_id(each) not in ENGINES)
        warnings += (f"Unknown engine id {each!r} in {place}; {KNOWN_IDS}" for each in unknown)
    return warnings


def _entry(found: Found, warnings: list[str]) -> Entry:
    fields = {
        "warnings": [*warnings, *found.warnings],
        "attempts": [{"engine": engine, "error": error.message} for engine, error in found.attempts],
    }
    if not found.engine:
        return failure("search", _overall(found.attempts), **fields)
    return entry(
        "search",
        f"{len(found.items)} sources from {found.engine}",
        engine=found.engine,
        status="degraded" if found.is_degraded else "ok",
        items=found.items,
        uncertainty=found.uncertainty,
        **fields,
        **({"answer": found.answer} if found.answer else {}),
    )


def _overall(attempts: Sequence[tuple[str, NetworkError]]) -> NetworkError:
    """`no_results` only if every engine said so. A cause that may pass comes before one that will not."""
    errors = [error for _, error in attempts]
    chief = min(errors, key=lambda error: (not error.retryable, error.code == "no_results"))
    soonest = min((error.retry_after_ms for error in errors if error.retry_after_ms), default=None)
    summary = "; ".join(f"{engine}: {error}" for engine, error in attempts)
    return NetworkError(chief.code, summary, chief.retryable, soonest)
