"""The fields of the config file, declared once. Each parser raises ValueError, saying what it wanted."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

from dsh_network.protocol import values
from dsh_network.protocol.settings import CallSettings

HTTP_METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS")
MAX_RESULTS = 20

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
    return {
        values.word(name): key.strip() for name, key in mapping(value).items() if isinstance(key, str) and key.strip()
    }


def _engines(value: Any) -> dict[str, dict[str, Any]]:
    engines: dict[str, dict[str, Any]] = {}
    for name, stored in mapping(value).items():
        if isinstance(stored, dict):
            endpoint, options = stored.get("endpoint"), stored.get("options")
            engine = engines[values.word(name)] = {"options": options if isinstance(options, dict) else {}}
            if isinstance(endpoint, str) and endpoint.strip():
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


def read_fields(document: dict[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """The usable fields of a document, and a complaint about each of the others."""
    found, complaints = {}, []
    if isinstance(document.get(LEGACY_GUARD), bool):
        found["ssrfProtection"] = not document[LEGACY_GUARD]
    for name, field in FIELDS.items():
        if document.get(name) is not None:
            try:
                found[name] = field.parse(document[name])
            except ValueError as error:
                complaints.append(f"{name} is ignored: {error}")
    return found, complaints
