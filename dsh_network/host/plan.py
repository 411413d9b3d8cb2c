"""Plans: the logic of a method or a tool, written once and without I/O.

A plan is a generator. It yields a Job and is sent its envelope, or yields a function that blocks and is sent its
result. Whoever drives the plan decides how a job travels and where the function runs.
"""

import functools
import logging
from collections.abc import Awaitable, Callable, Generator
from typing import Any, NamedTuple, TypeVar

from dsh_network.host import wording
from dsh_network.host.config import Config, ConfigStore
from dsh_network.host.errors import ServerError, error_of
from dsh_network.protocol.argv import Call, timeout_ms
from dsh_network.protocol.engines import ENGINES, normalise_id
from dsh_network.protocol.paging import PREVIEW_UNITS, without_hint

# A dying supervisor may take a second try down with it before it is known to be dead.
TRIES = 3

T = TypeVar("T")
Json = dict[str, Any]

log = logging.getLogger("dsh_network")


class Job(NamedTuple):
    call: Call  # its `timeout_ms` is always set
    env: dict[str, str]  # empty leaves the server's own settings in force
    is_repeatable: bool  # sending it twice changes nothing and costs nothing


class Lost(Exception):
    """Raised by a sender when the server went away with no answer."""


Plan = Generator[Job | Callable[[], Any], Any, T]


def run(plan: Plan[T], send: Callable[[Job], Json]) -> T:
    try:
        step = next(plan)
        while True:
            try:
                reply = send(step) if isinstance(step, Job) else step()
            except Exception as error:
                step = plan.throw(error)
            else:
                step = plan.send(reply)
    except StopIteration as end:
        result: T = end.value
        return result


async def run_async(plan: Plan[T], send: Callable[[Job], Awaitable[Json]]) -> T:
    import anyio.to_thread

    try:
        step = next(plan)
        while True:
            try:
                reply = await (send(step) if isinstance(step, Job) else anyio.to_thread.run_sync(step))
            except Exception as error:
                step = plan.throw(error)
            else:
                step = plan.send(reply)
    except StopIteration as end:
        result: T = end.value
        return result


def live_config(store: ConfigStore) -> Config:
    """The settings for the next call. A problem with the file is logged once."""
    config = store.current()
    for problem in config.problems:
        _report(problem)
    return config


@functools.lru_cache(64)
def _report(problem: str) -> None:
    log.warning("dsh-network: %s", problem)


def job_for(config: Config, call: Call, workspace: str | None = None) -> Job:
    """The call with its deadline and its settings. Guard switches stay as they are."""
    call = call._replace(timeout_ms=timeout_ms(call, config.call_settings))
    env = config.variables
    if call.dest == "workspace":
        env = env | {"DSH_NETWORK_WORKSPACE_DIR": workspace or config.workspace_dir}
    return Job(call, env, call.is_repeatable and not _may_be_billed(config, call))


def _may_be_billed(config: Config, call: Call) -> bool:
    chain = () if call.verb != "search" else [str(call.engine)] if call.engine else config["searchEngines"]
    return any(engine.billed for each in chain if (engine := ENGINES.get(normalise_id(each))))


def envelope_of(job: Job) -> Plan[Json]:
    """Send a job, and again if the server is lost and a repeat can do no harm."""
    for _ in range(TRIES):
        try:
            envelope: Json = yield job
            return envelope
        except Lost:
            if not job.is_repeatable:
                problem = "the server was lost during the call, which may have taken effect; it was not sent again"
                raise ServerError("outcome_unknown", problem) from None
    raise ServerError("worker_lost", f"the server was lost {TRIES} times during this call; try `dsh-network doctor`")


def ask(job: Job) -> Plan[Json]:
    """The job's entry. A failure is raised; a degraded search is a result."""
    entry: Json = (yield from envelope_of(job))["results"][0]
    if entry["status"] == "unavailable":
        raise error_of(entry | {"summary": wording.for_python(entry["summary"])})
    return entry


def text_between(config: Config, cache_id: str, start: int, end: int) -> Plan[str]:
    """Part of a cached text of any length, in UTF-16 units. `end` must not lie past the text's."""
    parts = []
    while start < end:
        call = Call("http", cache_id=cache_id, offset=start, limit=min(end - start, PREVIEW_UNITS))
        entry = yield from ask(job_for(config, call))
        parts.append(entry["body"])
        start = entry["cacheSlice"]["end"]
    return "".join(parts)


def whole_text(config: Config, entry: Json) -> Plan[str]:
    """The text of a fetch or http entry that may be a preview."""
    text: str = entry["content" if entry["kind"] == "fetch" else "body"]
    if part := entry.get("cacheSlice"):
        text += yield from text_between(config, entry["cacheId"], part["end"], part["total"])
    return text


def warnings_of(entry: Json) -> list[str]:
    """Each host has its own way to give the next offset."""
    return without_hint(entry["warnings"])
