"""`dsh-network mcp`: serve the agent tools to an MCP host."""

import argparse
import asyncio
import importlib.util
import os
import secrets
import signal
import socket
import sys

import orjson

from dsh_network.host.client.asynchronous import AsyncClient
from dsh_network.protocol.errors import NetworkError
from dsh_network.runtime.rundir import open_run_directory

BACKLOG = 2048


def main(argv: list[str]) -> int:
    options = _parser().parse_args(argv)
    if importlib.util.find_spec("mcp") is None:
        raise NetworkError("usage", "the MCP server needs the extra `mcp`: pip install mcp")
    # The SDK reads stdin in a thread that nothing interrupts. The supervisor ends with us, however we end.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    asyncio.run(_serve(options))
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "dsh-network mcp",
        description="Serve the agent tools over MCP, on stdio by default. `dsh-network config` sets them up.",
        epilog="With --http the first line of output is JSON with the URL. Callers send DSH_NETWORK_TOKEN as a Bearer "
        "token; if that is not set, the line also holds a new token.",
    )
    parser.add_argument("--http", action="store_true", help="serve streamable HTTP on 127.0.0.1")
    parser.add_argument("--port", type=int, metavar="N", help="the port to listen on; implies --http (any free one)")
    parser.add_argument("--attach", action="store_true", help="share the cache of a server that is running")
    parser.add_argument("--workspace", metavar="FOLDER", help="where web_download may save (the current folder)")
    parser.add_argument(
        "--allow-private-network", action="store_true", default=None, help="allow loopback and private addresses"
    )
    return parser


async def _serve(options: argparse.Namespace) -> None:
    settings = {"workspace_dir": options.workspace, "allow_private_network": options.allow_private_network}
    async with AsyncClient(attach=options.attach, **settings) as net:
        from dsh_network.host import mcp_server

        if not options.http and options.port is None:
            return await mcp_server.serve_stdio(net)
        for number in (signal.SIGINT, signal.SIGTERM):  # unwind, so that the record with the token is removed
            signal.signal(number, lambda number, frame: sys.exit(128 + number))
        given = os.environ.get("DSH_NETWORK_TOKEN", "").strip()
        token = given or secrets.token_urlsafe(32)
        with _listen(options.port or 0) as listener, open_run_directory() as run:
            port = listener.getsockname()[1]
            run.announce("mcp", port, token)
            ready = {"type": "ready", "url": f"http://127.0.0.1:{port}{mcp_server.PATH}", "port": port}
            print(orjson.dumps(ready if given else ready | {"token": token}).decode(), flush=True)
            return await mcp_server.serve_http(net, listener, token)


def _listen(port: int) -> socket.socket:
    try:
        listener = socket.create_server(("127.0.0.1", port), backlog=BACKLOG)
    except (OSError, OverflowError) as error:
        raise NetworkError("usage", f"cannot listen on port {port} ({error}); choose another") from None
    # Connections inherit it. asyncio sets it only on sockets of its own making.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
