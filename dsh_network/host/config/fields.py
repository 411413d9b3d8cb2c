"""The fields of the config file, declared once. Each parser raises ValueError, saying what it wanted."""

import contextlib
import json
import math
import re
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import orjson

from dsh_network.protocol import values
from dsh_network.protocol.settings import CallSettings

HTTP_METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS")
MAX_RESULTS = 20

# A URL, several names in one, or a name with a port. No host matches any of these.
_NO_HOST = re.compile(r"[/\s;]|^[^:]*:[^:]*$")

_DEFAULTS = CallSettings()
DEFAULT_SEARXNG_URL = _DEFAULTS.searxng_url


class Field(NamedTuple):
    default: Any
    parse: Callable[[Any], Any]
    about: str
    setting: str = ""  # the call setting that carries it to the server
    for_model: bool = True  # whether a model may patch it


def line(value: Any) -> str:
    if not isinstance(value, str) or not value.strip().isprintable():
        raise ValueError("expected one line of text")
    return value.strip()


def mapping(value: Any) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise ValueError("expected an object")
    return value


def switch(value: Any) -> bool:
    if not isinstance(value, bool):
        raise ValueError("expected true or false")
    return value


def check_hosts(patterns: Iterable[str]) -> None:
    for pattern in filter(_NO_HOST.search, patterns):
        raise ValueError(f"{pattern!r} matches no host; write a name alone, such as example.com or *.example.com")


def is_sendable(name: str, value: Any) -> bool:
    """Whether an entry of a map can travel as JSON. Python also reads NaN, huge numbers and half a character."""
    try:
        orjson.dumps([{name: value}])  # as deep as an option lies
        json.dumps(value, allow_nan=False)
    except (TypeError, ValueError):
        return False
    return True


def _sendable(value: Any) -> dict[str, Any]:
    return {name: each for name, each in mapping(value).items() if is_sendable(name, each)}


def _number(least: int, most: int = values.MAX_INT) -> Callable[[Any], int]:
    def parse(value: Any) -> int:
        if type(value) not in (int, float) or not least <= value < math.inf:
            raise ValueError(f"expected a number, {least} or more")
        return min(int(value), most)

    return parse


def _words(value: Any) -> list[str]:
    """Split as the server will split them, so that a check here sees what takes effect there."""
    items = [value] if isinstance(value, str) else value
    if not isinstance(items, list | tuple) or not all(isinstance(item, str) for item in items):
        raise ValueError("expected a list of strings")
    return list(dict.fromkeys(map(line, values.word_list(",".join(items)))))


def _chain(value: Any) -> list[str]:
    return _words(value) or list(_DEFAULTS.search_engines)


def _methods(value: Any) -> list[str]:
    methods = [word.upper() for word in _words(value)]
    if not all(method.isascii() and method.isalpha() for method in methods):
        raise ValueError("expected HTTP methods, such as GET")
    return methods


def _user_agent(value: Any) -> str:
    return line(value) or _DEFAULTS.user_agent


def _github_indexes(value: Any) -> list[str]:
    return list(map(values.one_of("repositories", "code", "issues", "users"), _words(value)))


def _github_sort(value: Any) -> str:
    return values.one_of("best", "stars", "updated")(line(value) or "best")


def _keys(value: Any) -> dict[str, str]:
    keys = _sendable(value)
    return {values.word(name): key.strip() for name, key in keys.items() if isinstance(key, str) and key.strip()}


def _engines(value: Any) -> dict[str, dict[str, Any]]:
    engines: dict[str, dict[str, Any]] = {}
    for name, stored in mapping(value).items():
        if isinstance(stored, dict) and name.isprintable():
            endpoint, options = stored.get("endpoint"), stored.get("options")
            engine = engines[values.word(name)] = {"options": _sendable(options) if isinstance(options, dict) else {}}
            if isinstance(endpoint, str) and endpoint.strip() and is_sendable(name, endpoint):
                engine["endpoint"] = endpoint.strip()
    return engines


def _carried(setting: str, parse: Callable[[Any], Any], about: str) -> Field:
    default = getattr(_DEFAULTS, setting)
    return Field(parse(default), parse, about, setting)


def _toggle(default: bool, about: str) -> Field:
    return Field(default, switch, about, for_model=False)


FIELDS = {
    "userAgent": _carried("user_agent", _user_agent, "The User-Agent header"),
    "allowlist": _carried("allowlist", _words, "Hosts that may be reached: names, `*.suffix` or `*`; empty allows all"),
    "ssrfProtection": Field(True, switch, "Refuse loopback and private addresses"),
    "redirectProtection": Field(True, switch, "Refuse redirects to another domain"),
    "protocolLock": Field(True, switch, "Refuse redirects from https to http"),
    "fetchTimeoutMs": _carried("fetch_timeout_ms", _number(1), "Deadline of a fetch"),
    "httpTimeoutMs": _carried("http_timeout_ms", _number(1), "Deadline of an http call"),
    "searchTimeoutMs": _carried("search_timeout_ms", _number(1), "Deadline of one request to an engine"),
    "maxBodyChars": _carried("max_body_chars", _number(1), "Text past this length is cut"),
    "maxRedirects": _carried("max_redirects", _number(0), "Redirects that a fetch or a download follows"),
    "searchMaxResults": _carried("search_max_results", _number(1, MAX_RESULTS), "Hits for a search, at most 20"),
    "searchEngines": _carried("search_engines", _chain, "The engine chain, in order; empty is the default"),
    "searchEngineConfigs": Field({}, _engines, "Engine id to its `options` and, for searxng, its `endpoint`"),
    "searchEngineApiKeys": Field({}, _keys, "Engine id to its key", for_model=False),
    "githubToken": Field("", line, "GitHub's token", for_model=False),
    "githubIndexes": _carried("github_indexes", _github_indexes, "GitHub indexes; empty chooses by the query"),
    "githubSort": _carried("github_sort", _github_sort, "`best`, `stars` or `updated`"),
    "httpMethods": Field(list(HTTP_METHODS), _methods, "Methods that http_request may send"),
    "webSearchTool": _toggle(True, "Offer web_search"),
    "webFetchTool": _toggle(True, "Offer web_fetch"),
    "httpRequestTool": _toggle(True, "Offer http_request"),
    "webSitemapTool": _toggle(True, "Offer web_sitemap"),
    "webConfigTool": _toggle(True, "Offer web_config"),
    "downloadTool": _toggle(False, "Offer web_download"),
    "allowConfigEdit": _toggle(False, "Let web_config change settings"),
}

SECRETS = ("searchEngineApiKeys", "githubToken")
# Each guard, and the switch of a call that lifts it.
GUARDS = {
    "ssrfProtection": "allow_private_network",
    "redirectProtection": "no_redirect_protection",
    "protocolLock": "no_protocol_lock",
}
# Older files hold the inverse of ssrfProtection under this name.
LEGACY_GUARD = "allowPrivateNetwork"

_BY_LOWER_CASE = {name.lower(): name for name in FIELDS}


def read_fields(document: dict[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """The usable fields of a document, and a complaint about each of the others."""
    found: dict[str, Any] = {}
    complaints = []
    if isinstance(document.get(LEGACY_GUARD), bool):
        found["ssrfProtection"] = not document[LEGACY_GUARD]
    for name, field in FIELDS.items():
        if document.get(name) is not None:
            try:
                found[name] = field.parse(document[name])
            except ValueError as error:
                # The default of a list allows the most, so one bad item must not cost the rest.
                if items := _usable_items(field, document[name]):
                    found[name] = field.parse(items)
                complaints.append(f"{'part of ' * bool(items)}{name} is ignored: {error}")
    for name in document:
        if (meant := _BY_LOWER_CASE.get(re.sub(r"[\s_-]", "", name.lower()), name)) != name:
            complaints.append(f"{name} is ignored: it is spelt {meant}")
    try:
        check_hosts(found.get("allowlist", ()))
    except ValueError as error:
        complaints.append(f"allowlist: {error}")
    return found, complaints


def _usable_items(field: Field, value: Any) -> list[Any]:
    usable = []
    for item in value if isinstance(value, list) else ():
        with contextlib.suppress(ValueError):
            field.parse([item])
            usable.append(item)
    return usable
