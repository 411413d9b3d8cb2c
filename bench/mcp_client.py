"""The lightest client of an MCP server on stdio, so that the time is the server's."""

import contextlib
import itertools
import select
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import orjson

from bench import children
from bench.port import CLI, PATIENCE_SECONDS, PRIVATE

OUR_SERVER = (*CLI, "mcp", PRIVATE)
HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}}


class McpClient:
    def __init__(self, child: children.Child) -> None:
        assert child.stdin and child.stdout
        self.pid = child.pid
        self._requests, self._replies = child.stdin, child.stdout
        self._ids = itertools.count(1)
        self._ask("initialize", HELLO)
        self._send({"method": "notifications/initialized"})

    def call(self, tool: str, **arguments: object) -> dict[str, Any]:
        return self._ask("tools/call", {"name": tool, "arguments": arguments})

    def _send(self, message: dict[str, Any]) -> None:
        self._requests.write(orjson.dumps({"jsonrpc": "2.0", **message}) + b"\n")
        self._requests.flush()

    def _ask(self, method: str, params: Mapping[str, Any]) -> dict[str, Any]:
        self._send({"id": next(self._ids), "method": method, "params": params})
        is_ready = select.select([self._replies], [], [], PATIENCE_SECONDS)[0]
        line = self._replies.readline() if is_ready else b""
        result: dict[str, Any] | None = orjson.loads(line or b"{}").get("result")
        if result is None:
            raise children.Failed(f"an MCP server answered {method} with {line[:200]!r}")
        return result


def text_of(result: dict[str, Any]) -> str:
    """Empty for an error."""
    return "" if result.get("isError") else str(result["content"][0]["text"])


@contextlib.contextmanager
def running_mcp(command: Sequence[object], env: Mapping[str, str] | None = None) -> Iterator[McpClient]:
    with children.running(command, env, stderr=subprocess.DEVNULL) as child:
        yield McpClient(child)
