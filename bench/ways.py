"""The five ways to call the product. Each turns a call into the text that came back, or a download's path."""

import asyncio
import contextlib
import json
from collections.abc import Callable, Iterator
from typing import Any

from bench import children
from bench.mcp_client import OUR_SERVER, McpClient, running_mcp, text_of
from bench.port import CLI, PATIENCE_SECONDS, Port, entry_of
from dsh_network import AsyncClient, Client
from dsh_network.protocol.argv import Call, to_argv

# None where the way does not offer the call.
Way = Callable[[Call], str | None]

TOOLS = {
    "fetch": "web_fetch",
    "http": "http_request",
    "download": "web_download",
    "search": "web_search",
    "sitemap": "web_sitemap",
}


@contextlib.contextmanager
def open_ways(port: Port) -> Iterator[dict[str, Way]]:
    """All share the server at `port`, but for the CLI, which goes there for cache ids alone."""
    with (
        Client(port=port.number, allow_private_network=True) as client,
        asyncio.Runner() as runner,
        running_mcp((*OUR_SERVER, "--attach")) as mcp,
    ):
        awaited = AsyncClient(port=port.number, allow_private_network=True)
        try:
            yield {
                "CLI": lambda call: _of_entry(entry_of(children.output_of((*CLI, *_argv(call)), PATIENCE_SECONDS))),
                "port": lambda call: _of_entry(port.invoke(*_argv(call))),
                "Client": lambda call: _of_result(_method(client, call)),
                "AsyncClient": lambda call: _of_result((made := _method(awaited, call)) and runner.run(made)),
                "MCP": lambda call: _through_mcp(mcp, call),
            }
        finally:
            runner.run(awaited.aclose())


def _argv(call: Call) -> list[str]:
    return list(to_argv(call._replace(allow_private_network=True)))


def _of_entry(entry: dict[str, Any]) -> str:
    if entry["status"] != "ok":
        raise children.Failed(entry["summary"])
    return str(entry.get("path") or entry.get("content") or entry.get("body") or json.dumps(entry))


def _method(client: Client | AsyncClient, call: Call) -> Any:
    if call.find:
        return client.find(words=call.find, cache_id=call.cache_id)
    if call.outline:
        return client.outline(cache_id=call.cache_id)
    if call.cache_id:
        return client.fetch(cache_id=call.cache_id, offset=call.offset)
    if call.verb == "fetch":
        return client.fetch(call.url, format=call.format, fresh=call.fresh)
    return getattr(client, call.verb)(call.url or call.query) if call.verb in TOOLS else None


def _of_result(result: Any) -> str | None:
    if result is None:
        return None
    return str(next((getattr(result, name) for name in ("path", "content", "body") if hasattr(result, name)), result))


def _through_mcp(mcp: McpClient, call: Call) -> str | None:
    if call.verb not in TOOLS:
        return None
    given = {name: getattr(call, name) for name in ("url", "query", "offset", "find", "outline", "fresh")}
    given |= {"cacheId": call.cache_id, "format": call.verb == "fetch" and call.url and call.format}
    result = mcp.call(TOOLS[call.verb], **{name: value for name, value in given.items() if value})
    if result.get("isError"):
        raise children.Failed(result["content"][0]["text"])
    return str(result.get("_meta", {}).get("path") or text_of(result))
