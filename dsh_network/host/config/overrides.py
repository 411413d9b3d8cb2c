"""What lies over the file: the process's variables, and over those a client's own arguments."""

import copy
import os
import re
from collections.abc import Mapping
from typing import Any

import orjson

from dsh_network.host.config.fields import FIELDS, GUARDS, check_hosts, switch
from dsh_network.host.errors import InputError
from dsh_network.protocol import settings
from dsh_network.protocol.engines import ENGINES, normalise_id
from dsh_network.protocol.settings import CallSettings, Declaration, ServerSettings

CALL = {each.field: each for each in settings.declarations(CallSettings)}
_SERVER = {each.field: each for each in settings.declarations(ServerSettings)}
_HOST = {re.sub("[A-Z]", r"_\g<0>", name).lower(): name for name in FIELDS}
_LIFTS = {lift: guard for guard, lift in GUARDS.items()}

KEYS = "search_engine_api_keys"
_BY_ENGINE = (KEYS, "engine_options", "engine_endpoints")
_SINGLE_KEYS = {engine.key_field: engine.id for engine in ENGINES.values() if engine.key_field}


class Overrides:
    def __init__(self, env: Mapping[str, str], arguments: Mapping[str, Any]) -> None:
        self.fields: dict[str, Any] = {}  # those that no variable carries, such as guards and tool switches
        self.server_variables: dict[str, str] = {}
        given: dict[str, Any] = {}
        for name, value in arguments.items():
            try:
                self._take(name, value, given)
            except (ValueError, TypeError) as error:
                raise InputError("usage", f"invalid value for {name}: {error}") from None
        self.call = layered(settings.read(CallSettings, env)[0], given)
        self.workspace_dir = _workspace(self.call)

    def under(self, env: Mapping[str, str]) -> "Overrides":
        over = copy.copy(self)
        over.call = layered(self.call, settings.read(CallSettings, env)[0])
        over.workspace_dir = _workspace(over.call)
        return over

    def _take(self, name: str, value: Any, given: dict[str, Any]) -> None:
        if name not in CALL | _SERVER | _HOST | _LIFTS:
            raise InputError("usage", f"unknown setting {name}")
        if value is None:
            return
        if name in _SERVER:
            _parsed(_SERVER[name], value)
            self.server_variables[_SERVER[name].variable] = spell(value)
        if name in CALL:
            given[name] = _parsed(CALL[name], value)
            if name == "allowlist":
                check_hosts(given[name])
        elif name == "search_engine_configs":
            given |= engine_settings(FIELDS[_HOST[name]].parse(value)) | given
        elif name in _LIFTS:
            self.fields[_LIFTS[name]] = not switch(value)
        elif name in _HOST:
            self.fields[_HOST[name]] = FIELDS[_HOST[name]].parse(value)


def layered(lower: dict[str, Any], upper: dict[str, Any]) -> dict[str, Any]:
    """Call settings over others. Keys, options and endpoints combine engine by engine."""
    # The server prefers the map of keys to a single variable, so a lower map has to give way here.
    beaten = {engine for name, engine in _SINGLE_KEYS.items() if name in upper}
    lower = {**lower, KEYS: {engine: key for engine, key in lower.get(KEYS, {}).items() if engine not in beaten}}
    maps = {
        name: {normalise_id(engine): value for layer in (lower, upper) for engine, value in layer.get(name, {}).items()}
        for name in _BY_ENGINE
    }
    return {name: value for name, value in (lower | upper | maps).items() if value != {}}


def engine_settings(engines: Mapping[str, Any]) -> dict[str, Any]:
    """The call settings that carry `searchEngineConfigs`."""
    options = {"engine_options": {name: engine["options"] for name, engine in engines.items() if engine["options"]}}
    endpoint = engines.get("searxng", {}).get("endpoint")
    return options | ({"searxng_url": endpoint} if endpoint else {})


def keyed_engines(call: Mapping[str, Any]) -> set[str]:
    singles = {engine for name, engine in _SINGLE_KEYS.items() if call.get(name)}
    return singles | {engine for engine, key in call.get(KEYS, {}).items() if key}


def spell(value: Any) -> str:
    """A Python value as a variable spells it."""
    if isinstance(value, list | tuple | set | frozenset):
        return ",".join(map(str, value))
    if isinstance(value, str | os.PathLike):
        return os.fsdecode(value)
    return orjson.dumps(value).decode()


def _workspace(call: dict[str, Any]) -> str:
    """Absolute, since the process may change its folder and a server has its own."""
    try:
        return os.path.abspath(os.path.expanduser(str(call.get("workspace_dir", ""))))
    except FileNotFoundError:  # the working directory has been deleted
        return ""


def _parsed(setting: Declaration, value: Any) -> Any:
    text = spell(value)
    return setting.parse(text) if text.strip() else setting.default
