"""The settings at one moment: what calls carry, and what a person and a model may see."""

import copy
import re
from collections.abc import Mapping
from typing import Any

from dsh_network.host.config import overrides
from dsh_network.host.config.fields import DEFAULT_SEARXNG_URL, FIELDS, GUARDS, LEGACY_GUARD, SECRETS
from dsh_network.host.config.overrides import Overrides
from dsh_network.protocol.argv import Call
from dsh_network.protocol.engines import ENGINES
from dsh_network.protocol.engines.options import check
from dsh_network.protocol.settings import CallSettings

_HIDDEN_FROM_MODEL = ("allowConfigEdit", "downloadTool")
_CREDENTIALS_IN_URL = re.compile(r"(?<=://).*@|[?#].*")


class Config:
    """`config[name]` is a field's value in effect: the file's, unless a variable or an argument beats it."""

    def __init__(
        self, given: dict[str, Any], over: Overrides, revision: int, problems: list[str], is_damaged: bool
    ) -> None:
        self.revision = revision
        self.problems = problems  # about the file, for a person
        self.is_damaged = is_damaged  # the file cannot be read at all, and takes no edit
        self.workspace_dir = over.workspace_dir
        self._given, self._over = given, over
        self.stored = {name: field.default for name, field in FIELDS.items()} | given
        carried = {field.setting: name for name, field in FIELDS.items() if field.setting}
        self._pinned = over.fields | {name: over.call[each] for each, name in carried.items() if each in over.call}
        self._values = self.stored | self._pinned
        self._call = overrides.layered(_call_settings(given), over.call)
        self.call_settings = CallSettings(**self._call)
        self._lifts = {lift: True for guard, lift in GUARDS.items() if not self._values[guard]}
        # A call's `env`. Empty when nothing is set.
        self.variables = {overrides.CALL[name].variable: overrides.spell(value) for name, value in self._call.items()}

    def __getitem__(self, name: str) -> Any:
        return self._values[name]

    @property
    def overridden(self) -> list[str]:
        """Fields whose stored value has no effect in this process."""
        return list(self._pinned)

    def unusable_options(self) -> list[str]:
        """A complaint about each stored option that a search will drop."""
        return [
            f"{name}: {complaint.replace('was dropped', 'has no effect')}"
            for name, engine in self.stored["searchEngineConfigs"].items()
            if name in ENGINES
            for complaint in check(ENGINES[name].options, engine["options"])[1]
        ]

    def under(self, variables: Mapping[str, str]) -> "Config":
        """These settings with more variables on top."""
        return Config(self._given, self._over.under(variables), self.revision, self.problems, self.is_damaged)

    def guarded(self, call: Call) -> Call:
        """The call, with the switch of each guard that these settings turn off."""
        return call._replace(**self._lifts) if self._lifts else call  # type: ignore[arg-type]

    def summary(self) -> dict[str, Any]:
        """For a person's browser: the stored values, without secrets."""
        return _view(self.stored, _call_settings(self.stored))

    def model_view(self) -> dict[str, Any]:
        """For a model: the values in effect, without secrets or the switches that bind it."""
        view = without_passwords(_view(self._values, self._call))
        return {name: value for name, value in view.items() if name not in _HIDDEN_FROM_MODEL}


def without_passwords(view: dict[str, Any]) -> dict[str, Any]:
    """An endpoint may hold one, which only a form that edits it has to see."""
    for engine in view["searchEngineConfigs"].values():
        if "endpoint" in engine:
            engine["endpoint"] = _CREDENTIALS_IN_URL.sub("", engine["endpoint"])
    return view


def _call_settings(given: dict[str, Any]) -> dict[str, Any]:
    call = {FIELDS[name].setting: value for name, value in given.items() if FIELDS[name].setting}
    call |= overrides.engine_settings(given.get("searchEngineConfigs", {}))
    token = {"github": given["githubToken"]} if given.get("githubToken") else {}
    call[overrides.KEYS] = given.get("searchEngineApiKeys", {}) | token
    return call


def _view(values: dict[str, Any], call: dict[str, Any]) -> dict[str, Any]:
    view: dict[str, Any] = {name: list(value) if isinstance(value, tuple) else value for name, value in values.items()}
    keyed, options, stored = overrides.keyed_engines(call), call.get("engine_options", {}), view["searchEngineConfigs"]
    engines = view["searchEngineConfigs"] = {
        name: {**stored.get(name, {}), "hasApiKey": name in keyed, "options": options.get(name, {})}
        for name in ("searxng", *stored, *options, *sorted(keyed))
    }
    engines["searxng"]["endpoint"] = call.get("searxng_url", DEFAULT_SEARXNG_URL)
    view |= {"hasGithubToken": "github" in keyed, LEGACY_GUARD: not view["ssrfProtection"]}
    return copy.deepcopy({name: value for name, value in view.items() if name not in SECRETS})
