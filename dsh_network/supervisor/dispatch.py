"""Runs a call: admission, the one deadline, the verb's job function, and the record of it."""

import functools
import importlib
import itertools
import time
from collections.abc import Awaitable, Callable

import trio

from dsh_network.protocol import argv, envelope
from dsh_network.protocol.argv import Call
from dsh_network.protocol.envelope import Entry
from dsh_network.protocol.errors import NetworkError, as_network_error, overloaded
from dsh_network.protocol.settings import CallSettings
from dsh_network.protocol.urls import host_of
from dsh_network.supervisor.job import Job
from dsh_network.supervisor.metrics import PastCall
from dsh_network.supervisor.services import Services

# verb: the module in `jobs` whose `run` does it, and the kind of its entries
VERBS = {
    "fetch": ("fetch", "fetch"),
    "http": ("http", "http"),
    "download": ("download", "download"),
    "search": ("search", "search"),
    "mojeek-login": ("mojeek_login", "mojeek-login"),
    "sitemap": ("sitemap", "sitemap"),
    "doctor": ("doctor", "search"),
}

JobFunction = Callable[[Job], Awaitable[Entry]]

_call_ids = itertools.count(1)


async def dispatch(services: Services, call: Call, settings: CallSettings) -> tuple[Entry, int]:
    """The call's entry, whatever happens, and the milliseconds that it took."""
    began = time.monotonic()
    entry = None
    try:
        # A slice waits for no worker and costs no more than its refusal would, so it needs no limit and no deadline.
        if not call.is_slice and (cause := _overload(services)):
            entry = _refusal(call.verb, call.dest, cause)
        else:
            timeout_ms = argv.timeout_ms(call, settings)
            job = Job(call, settings, services, trio.current_time() + timeout_ms / 1000)
            run = _job_function(call.verb)
            entry = await (run(job) if call.is_slice else _run_until_deadline(run, job, timeout_ms))
    except Exception as error:
        entry = _failure(call.verb, call.dest, as_network_error(error))
    finally:
        seconds = time.monotonic() - began
        _record(services, call, entry, seconds)
    return entry, round(seconds * 1000)


async def _run_until_deadline(run: JobFunction, job: Job, timeout_ms: int) -> Entry:
    job.services.calls.add(scope := trio.CancelScope(deadline=job.deadline))
    try:
        with scope:
            return await run(job)
    finally:
        job.services.calls.remove(scope)
    raise _timed_out(job.call, timeout_ms) if trio.current_time() >= job.deadline else _cut_short(job.call)


@functools.cache
def _job_function(verb: str) -> JobFunction:
    function: JobFunction = importlib.import_module(f"{__package__}.jobs.{VERBS[verb][0]}").run
    return function


def _overload(services: Services) -> str | None:
    limits = services.settings
    if services.is_draining:
        return "the server is shutting down"
    if len(services.calls) >= limits.max_jobs:
        return f"{limits.max_jobs} calls are in flight"
    if services.bytes_in_flight > limits.max_bytes_in_flight:
        return f"over {limits.max_bytes_in_flight} bytes are in flight"
    return None


@functools.cache
def _refusal(verb: str, dest: str, cause: str) -> Entry:
    """Made once: under overload, each refusal takes its CPU from the calls that were admitted."""
    return _failure(verb, dest, overloaded(cause))


def _failure(verb: str, dest: str, error: NetworkError) -> Entry:
    return envelope.failure(VERBS[verb][1], error, **({"dest": dest} if verb == "download" else {}))


def _timed_out(call: Call, timeout_ms: int) -> NetworkError:
    remedy = "allow more with -t" if call.is_repeatable else "the outcome is unknown: the request may have taken effect"
    return NetworkError("timeout", f"timeout: the call timed out after {timeout_ms} ms; {remedy}", call.is_repeatable)


def _cut_short(call: Call) -> NetworkError:
    if call.is_repeatable:
        return overloaded("the server is shutting down")
    return NetworkError("outcome_unknown", "the server is shutting down, and the request's outcome is unknown")


def _record(services: Services, call: Call, entry: Entry | None, seconds: float) -> None:
    outcome = entry.outcome if entry else "cancelled"
    past = PastCall(next(_call_ids), time.time(), call.verb, call.url, outcome, seconds)
    services.metrics.add_call(past)
    if services.settings.log == "all" or (
        outcome != "ok" and (outcome != "overloaded" or services.log.is_due(outcome))
    ):
        # Other messages may quote a URL; that of a fault of ours holds only its place in the code.
        fault = {"error": entry.fields()["summary"]} if entry and outcome == "internal" else {}
        facts = {"verb": call.verb, "host": host_of(call.url), "outcome": outcome, "elapsedMs": round(seconds * 1000)}
        services.log.write("call", id=past.id, **facts, **fault)
