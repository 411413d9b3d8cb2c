"""The routes behind the three surfaces. Whoever mounts them has already checked who is calling."""

import time
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import NamedTuple

import trio

from dsh_network.host.browser import engines
from dsh_network.host.browser.cards import for_card
from dsh_network.host.browser.exchange import BadRequest, Reply, Request, error_reply, json_reply, read_files
from dsh_network.host.client.asynchronous import AsyncClient
from dsh_network.host.config import Config, Conflict
from dsh_network.host.config.fields import MAX_RESULTS
from dsh_network.host.plan import Json
from dsh_network.host.tools.calls import SEARCH_TIMEOUT_MS
from dsh_network.protocol import values
from dsh_network.protocol.argv import Call
from dsh_network.protocol.errors import NetworkError, as_network_error

MAX_SEARCH_BYTES = 16 << 10
MAX_PATCH_BYTES = 64 << 10
# Holds the longest slice of a page, with every character escaped.
MAX_BODY_BYTES = 256 << 10

_SEARCH_FIELDS = ("status", "engine", "summary", "answer", "items", "uncertainty", "warnings", "attempts")


class Route(NamedTuple):
    methods: tuple[str, ...]
    answer: Callable[[Request], Awaitable[Reply]]
    max_bytes: int = MAX_BODY_BYTES


class Routes:
    def __init__(self, client: AsyncClient) -> None:
        self.client = client
        self.files = read_files(Path(__file__).with_name("static"), "/static/")
        self.table = {
            "/config": Route(("GET", "PUT", "POST"), self._config, MAX_PATCH_BYTES),
            "/engines": Route(("GET",), self._engines),
            "/engines/check": Route(("POST",), self._check_options),
            "/health": Route(("GET",), self._health),
            "/search": Route(("GET", "POST"), self._search, MAX_SEARCH_BYTES),
            "/page": Route(("POST",), self._page),
            "/render": Route(("POST",), self._render),
        }

    async def answer(self, request: Request) -> Reply:
        if request.path in self.files:
            return self.files[request.path] if request.method == "GET" else Reply(405)
        if (route := self.table.get(request.path)) is None:
            return error_reply("no such route", 404)
        if request.method not in route.methods:
            return Reply(405)
        if len(request.body) > route.max_bytes:
            return error_reply(f"the body is larger than {route.max_bytes} bytes", 413)
        try:
            return await route.answer(request)
        except BadRequest as error:
            return error_reply(str(error), 400)
        except NetworkError as error:
            return error_reply(error.message, 503)
        except Exception as error:
            return error_reply(as_network_error(error).message, 500)

    async def _config(self, request: Request) -> Reply:
        store = self.client.config
        if request.method == "GET":
            return json_reply(_settings(store.current()))
        try:
            saved = await trio.to_thread.run_sync(store.patch, request.fields(), _revision(request.if_match))
        except Conflict as error:
            return error_reply(error.message, 412)
        outcome = {"persisted": saved.persisted, "ignored": saved.ignored, "writeError": saved.write_error}
        return json_reply(_settings(saved.config) | outcome)

    async def _engines(self, _request: Request) -> Reply:
        return json_reply({"engines": engines.declarations()})

    async def _check_options(self, request: Request) -> Reply:
        fields = request.fields()
        if not isinstance(options := fields.get("options"), dict):
            raise BadRequest("options must be an object")
        return json_reply({"complaints": engines.complaints(str(fields.get("engine")), options)})

    async def _health(self, _request: Request) -> Reply:
        try:
            health = await self.client.health()
        except NetworkError as error:
            health = {"ok": False, "error": error.message}
        return json_reply(health, 200 if health["ok"] else 503)

    async def _search(self, request: Request) -> Reply:
        if not self.client.config.current()["webSearchTool"]:
            return error_reply("web_search is turned off in the settings", 403)
        call = _search_call(request.fields())
        started = time.monotonic()
        try:
            entry = await self.client.invoke(call)
        except NetworkError as error:
            entry = {"status": "unavailable", "summary": error.message, "errorCode": error.code, "attempts": []}
        common = {"query": call.query, "elapsedMs": round((time.monotonic() - started) * 1000)}
        if entry["status"] == "unavailable":
            failure = {"error": entry["summary"], "errorCode": entry["errorCode"], "attempts": entry["attempts"]}
            return json_reply(common | failure, 400 if entry["errorCode"] == "unknown_engine" else 502)
        return json_reply(common | {name: entry[name] for name in _SEARCH_FIELDS if name in entry})

    async def _page(self, request: Request) -> Reply:
        """The agent's own tool, so that the reader shows what an agent gets, refusals included."""
        return json_reply(for_card(await self.client.call_tool("web_fetch", request.fields())))

    async def _render(self, request: Request) -> Reply:
        texts = request.fields().get("texts")
        if not (isinstance(texts, list) and all(isinstance(text, str) for text in texts)):
            raise BadRequest("texts must be a list of strings")
        return json_reply({"html": await trio.to_thread.run_sync(_render_all, texts, abandon_on_cancel=True)})


def _render_all(texts: list[str]) -> list[str]:
    from dsh_network.host.browser.markdown import render

    return [render(text) for text in texts]


def _settings(config: Config) -> Json:
    notes = {"overridden": config.overridden, "problems": config.problems}
    return {"value": config.summary(), "revision": config.revision, **notes}


def _revision(if_match: str | None) -> int | None:
    try:
        return None if if_match in (None, "*") else values.count(str(if_match).strip('"'))
    except ValueError:
        raise BadRequest("If-Match must be a revision number") from None


def _search_call(fields: Json) -> Call:
    query, engine, count = fields.get("q") or fields.get("query"), fields.get("engine") or None, fields.get("count")
    if not (isinstance(query, str) and query.strip()):
        raise BadRequest("give the words to search for as q")
    if not isinstance(engine, str | None):
        raise BadRequest("engine must be an engine's id")
    try:
        count = None if count is None else values.between(1, MAX_RESULTS)(str(count))
    except ValueError as error:
        raise BadRequest(f"count is invalid: {error}") from None
    return Call("search", query.strip(), engine=engine, max_results=count, timeout_ms=SEARCH_TIMEOUT_MS)
