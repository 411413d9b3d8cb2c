"""The keyword arguments that the methods share, and the job that they make."""

import math
from collections.abc import Mapping
from typing import Any, TypedDict

from dsh_network.host import plan
from dsh_network.host.config import Config
from dsh_network.host.config.fields import GUARDS
from dsh_network.host.errors import InputError
from dsh_network.host.plan import Job
from dsh_network.protocol.argv import Call
from dsh_network.protocol.messages.convert import Format

# Timers refuse much more than this.
MAX_TIMEOUT_SECONDS = 1_000_000


class Options(TypedDict, total=False):
    """A switch that is given beats the settings, either way."""

    timeout: float | None  # seconds
    allow_private_network: bool
    no_redirect_protection: bool
    no_protocol_lock: bool


class RequestOptions(Options, total=False):
    headers: Mapping[str, str] | None


class CachedOptions(RequestOptions, total=False):
    fresh: bool


class FetchOptions(CachedOptions, total=False):
    format: Format


class SearchOptions(CachedOptions, total=False):
    count: int | None
    engine: str | None


_SWITCHES = (*GUARDS.values(), "fresh")
_NAMES = {
    "fetch": FetchOptions.__optional_keys__,
    "search": SearchOptions.__optional_keys__,
    "http": RequestOptions.__optional_keys__,
    "download": Options.__optional_keys__,
}


def check_names(verb: str, options: Mapping[str, Any]) -> None:
    if unknown := options.keys() - _NAMES[verb]:
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}; there are {', '.join(sorted(_NAMES[verb]))}")


def job_with(config: Config, call: Call, options: Mapping[str, Any], workspace: str | None = None) -> Job:
    check_names(call.verb, options)
    changes: dict[str, Any] = {}
    for name, value in options.items():
        if value is None:
            continue
        if name in _SWITCHES and not isinstance(value, bool):
            raise InputError("usage", f"{name} must be True or False")
        if name == "timeout":
            if not isinstance(value, int | float) or not 0 < value <= MAX_TIMEOUT_SECONDS:
                raise InputError("usage", f"timeout must be over 0 and at most {MAX_TIMEOUT_SECONDS} seconds")
            changes["timeout_ms"] = math.ceil(value * 1000)
        elif name == "headers":
            if not isinstance(value, Mapping):
                raise InputError("usage", "headers must map names to values")
            changes[name] = tuple(value.items())
        else:
            changes["max_results" if name == "count" else name] = value
    return plan.job_for(config, config.guarded(call)._replace(**changes), workspace)


def check_count(name: str, value: object, least: int, most: float = math.inf) -> None:
    if not isinstance(value, int) or not least <= value <= most:
        bounds = f"{least} or more" if most == math.inf else f"from {least} to {most}"
        raise InputError("usage", f"{name} must be a whole number, {bounds}")
