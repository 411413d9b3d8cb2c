"""What each tool does. A model's values reach a job only as the values of flags, and no argument names a guard."""

import functools
import math
import os
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from dsh_network.host import plan, wording
from dsh_network.host.config import Config, ConfigStore
from dsh_network.host.errors import BlockedError, CallError, InputError, SearchError, error_of
from dsh_network.host.plan import Json, Plan
from dsh_network.host.tools import evidence
from dsh_network.host.tools.arguments import checked
from dsh_network.host.tools.catalog import TOOLS, enabled_tools
from dsh_network.protocol.argv import Call
from dsh_network.protocol.errors import NetworkError

# Just inside the tools' own timeouts, so that the model reads a cause and not a bare abort.
SEARCH_TIMEOUT_MS = 55_000
DOWNLOAD_TIMEOUT_MS = 110_000


class ToolResult(NamedTuple):
    text: str  # for the model
    meta: Json  # for the program, or for a card

    @property
    def is_error(self) -> bool:
        return self.meta["status"] in ("error", "unavailable")


def call_tool(
    store: ConfigStore,
    name: str,
    arguments: Mapping[str, Any] | str | None = None,
    *,
    workspace: str | os.PathLike[str] | None = None,
) -> Plan[ToolResult]:
    """Run a model's tool call. A failure is a result too, with `is_error` set and text that tells the model why.

    `arguments` may be JSON text. `workspace` is the folder under which this call's web_download may save.
    """
    config = plan.live_config(store)
    try:
        tool = TOOLS.get(name)
        if tool is None:
            raise InputError("bad_input", f"no such tool; there are {', '.join(t.name for t in enabled_tools(config))}")
        if not tool.is_enabled(config):
            raise BlockedError("bad_input", "the tool is turned off; the user can turn it on in dsh-network's settings")
        given = checked(tool, config, arguments)
        if name == "web_config":
            result = yield from _configure(store, config, given)
            return ToolResult(evidence.config(result), {"tool": name, **result})
        build, describe = _JOBS[name]
        folder = os.path.abspath(os.path.expanduser(workspace)) if workspace else None
        job = plan.job_for(config, config.guarded(build(given)), folder)
        entry = (yield from plan.envelope_of(job))["results"][0]
        reworded = functools.partial(wording.for_model, tool=name, can_download=config["downloadTool"])
        # A failed lookup in the directory is an answer: it lists what there is.
        if entry["status"] == "unavailable" and name != "web_sitemap":
            raise error_of(entry | {"summary": reworded(entry["summary"])})
        entry |= {notes: list(map(reworded, entry[notes])) for notes in ("warnings", "uncertainty")}
        entry["warnings"] += _damage(config)
        result = {"tool": name, **_result(job.call, entry)}
        return ToolResult(describe(result), result)
    except NetworkError as error:
        return _failure(name, error)


def _search(given: Json) -> Call:
    return Call(
        "search",
        given["query"],
        engine=given.get("engine"),
        max_results=given.get("count"),
        timeout_ms=SEARCH_TIMEOUT_MS,
    )


def _part(verb: str, given: Json) -> Call:
    # Offset 0 of a URL is where any result starts, so it does not ask for a short slice.
    offset = given.get("offset") or None
    return Call(verb, url=given.get("url"), cache_id=given.get("cacheId"), offset=offset, limit=given.get("limit"))


def _fetch(given: Json) -> Call:
    return _part("fetch", given)._replace(
        **{name: given[name] for name in ("format", "find", "outline", "fresh") if name in given}
    )


def _http(given: Json) -> Call:
    return _part("http", given)._replace(
        method=given.get("method", "GET"),
        headers=tuple(given.get("headers", {}).items()),
        body=given.get("body") or None,
        content_type=given.get("contentType"),
        timeout_ms=given.get("timeoutSec", 0) * 1000,
        no_follow=not given.get("followRedirects", True),
    )


def _download(given: Json) -> Call:
    dest, filename = given.get("dest", "tmp"), given.get("filename")
    return Call("download", url=given["url"], dest=dest, filename=filename, timeout_ms=DOWNLOAD_TIMEOUT_MS)


def _sitemap(given: Json) -> Call:
    least = given.get("minPriority")
    same_names = {name: given[name] for name in ("query", "domain", "category", "limit", "digest") if name in given}
    return Call("sitemap", min_priority=least if least in range(1, 11) else None, **same_names)


_JOBS: dict[str, tuple[Callable[[Json], Call], Callable[[Json], str]]] = {
    "web_search": (_search, evidence.search),
    "web_fetch": (_fetch, evidence.fetch),
    "http_request": (_http, evidence.http),
    "web_download": (_download, evidence.download),
    "web_sitemap": (_sitemap, evidence.sitemap),
}


def _result(call: Call, entry: Json) -> Json:
    """The entry, with the arguments that a card shows beside it."""
    echoes: dict[str, Json] = {
        "search": {"query": call.query},
        "fetch": {"url": call.url or "", "format": call.format},
        "http": {"url": call.url or "", "method": call.method},
        "download": {"url": call.url},
        "sitemap": {"digest": entry.get("digest", "")},
    }
    result = entry | echoes[call.verb] | {"warnings": plan.warnings_of(entry)}
    if part := entry.get("cacheSlice"):
        result["cacheSlice"] = {name: part[name] for name in ("offset", "limit", "total")}
        if part["more"]:
            result["nextOffset"] = part["end"]
    return result


def _configure(store: ConfigStore, config: Config, given: Json) -> Plan[Json]:
    result: Json = {"status": "ok", "action": given["action"]}
    if given["action"] == "set":
        try:
            saved = yield functools.partial(store.patch_by_model, given["patch"])
        except NetworkError as error:
            result |= {"status": "error", "error": error.message, "refused": error.code == "bad_input"}
        else:
            config = saved.config
            result |= {"changed": saved.applied, "ignored": saved.ignored}
            if saved.applied:
                result["persisted"] = saved.persisted
            else:
                problem = "; ".join(evidence.refusals(saved.ignored)) or "the patch changes nothing"
                result |= {"status": "error", "error": problem, "refused": bool(saved.ignored)}
    warnings = _damage(config)
    if "searchEngineConfigs" in result.get("changed", ()):
        warnings += config.unusable_options()
    return result | {"config": config.model_view(), "warnings": warnings}


def _damage(config: Config) -> list[str]:
    """An MCP host hides the log, so the model is the one way to the user."""
    return ["the settings file is damaged and is not read; tell the user to repair it"] * config.is_damaged


def _failure(name: str, error: NetworkError) -> ToolResult:
    refused = isinstance(error, BlockedError)
    attempts = list(error.attempts) if isinstance(error, CallError) else []
    meta = {"tool": name, "status": "error", "error": error.message, "errorCode": error.code, "refused": refused}
    meta |= {"retryable": error.retryable, "attempts": attempts}
    text = evidence.quotable(f"{name} {'was refused' if refused else 'failed'}: {error}")
    if error.retry_after_ms is not None:
        meta["retryAfterMs"] = error.retry_after_ms
        text += f" (retry after {math.ceil(error.retry_after_ms / 1000)} s)"
    if isinstance(error, SearchError) and error.code != "no_results":
        text += "\nThe user can check the engines with `dsh-network doctor`."
    return ToolResult(text, meta)
