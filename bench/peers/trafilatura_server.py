"""aiohttp and trafilatura behind `POST /invoke`. Run: trafilatura_server.py PROCESSES default|fast"""

import json
import multiprocessing
import socket
import sys

import aiohttp
import trafilatura
import uvloop
from aiohttp import web


async def application(fast: bool) -> web.Application:
    session = aiohttp.ClientSession()

    async def invoke(request: web.Request) -> web.Response:
        url = (await request.json())["argv"][2]
        async with session.get(url) as reply:
            page = await reply.text(errors="replace")
        text = trafilatura.extract(page, url=url, output_format="markdown", include_links=True, fast=fast)
        entry = {"content": text or "", "warnings": [], "statusCode": reply.status, "finalUrl": url}
        return web.Response(
            text=json.dumps({"ok": True, "results": [entry]}, ensure_ascii=False, separators=(",", ":"))
        )

    app = web.Application()
    app.router.add_post("/invoke", invoke)
    return app


def serve(listener: socket.socket, fast: bool) -> None:
    loop = uvloop.new_event_loop()
    web.run_app(application(fast), sock=listener, loop=loop, access_log=None, print=None, handle_signals=False)


def main(processes: int, fast: bool) -> None:
    port = 0
    for _ in range(processes):
        # A socket each, so that the kernel shares the connections out.
        listener = socket.create_server(("127.0.0.1", port), reuse_port=True)
        port = listener.getsockname()[1]
        multiprocessing.get_context("fork").Process(target=serve, args=(listener, fast), daemon=True).start()
    print(json.dumps({"port": port}), flush=True)
    sys.stdin.read()


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2] == "fast")
