"""The tools over the Model Context Protocol, on stdio or on a loopback port."""

import socket
from typing import Any

import orjson
from mcp import types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server
from mcp.server.transport_security import TransportSecuritySettings
from starlette.types import Receive, Scope, Send

from dsh_network.host.client.asynchronous import AsyncClient
from dsh_network.host.config import Config
from dsh_network.host.plan import live_config
from dsh_network.host.tools import Tool, enabled_tools
from dsh_network.protocol import VERSION, access

PATH = "/mcp"
# Open event streams never end of themselves, so a stop does not wait long for them.
STOP_SECONDS = 1
# All that a result's `_meta` holds: the text is in the content, and goes once.
_FACTS = (
    "status",
    "statusCode",
    "errorCode",
    "retryable",
    "retryAfterMs",
    "cacheId",
    "contentLength",
    "nextOffset",
    "path",
)


def tool_server(net: AsyncClient) -> Server[Any]:
    async def list_tools(context: ServerRequestContext[Any], params: object) -> types.ListToolsResult:
        config = live_config(net.config)
        return types.ListToolsResult(tools=[_describe(tool, config) for tool in enabled_tools(config)])

    async def call_tool(
        context: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        result = await net.call_tool(params.name, params.arguments)
        facts = {name: result.meta[name] for name in _FACTS if name in result.meta}
        content = types.TextContent(type="text", text=result.text)
        return types.CallToolResult(content=[content], is_error=result.is_error, _meta=facts)

    return Server("dsh-network", version=VERSION, on_list_tools=list_tools, on_call_tool=call_tool)


async def serve_stdio(net: AsyncClient) -> None:
    server = tool_server(net)
    async with stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())


async def serve_http(net: AsyncClient, listener: socket.socket, token: str) -> None:
    import uvicorn
    from starlette.responses import Response

    # The rules of our other ports stand in for the SDK's.
    unchecked = TransportSecuritySettings(enable_dns_rebinding_protection=False)
    app = tool_server(net).streamable_http_app(streamable_http_path=PATH, transport_security=unchecked)

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        headers = {name.decode("latin-1"): value.decode("latin-1") for name, value in scope.get("headers", ())}
        if scope["type"] == "lifespan" or not (reason := access.refusal(headers, token)):
            return await app(scope, receive, send)
        status, challenge = (401, {"www-authenticate": "Bearer"}) if reason == access.NEEDS_TOKEN else (403, None)
        return await Response(orjson.dumps({"error": reason}), status, challenge, "application/json")(
            scope, receive, send
        )

    config = uvicorn.Config(
        guarded,
        ws="none",
        proxy_headers=False,
        access_log=False,
        log_level="warning",
        timeout_graceful_shutdown=STOP_SECONDS,
    )
    await uvicorn.Server(config).serve([listener])


def _describe(tool: Tool, config: Config) -> types.Tool:
    # Hosts keep the hints while the settings change, so they tell the most that a tool can ever do.
    hints = types.ToolAnnotations(
        read_only_hint=tool.read_only, destructive_hint=tool.destructive, open_world_hint=tool.open_world
    )
    schema = tool.parameters(config)
    return types.Tool(
        name=tool.name, title=tool.title, description=tool.description, input_schema=schema, annotations=hints
    )
