"""Which function answers which message."""

import contextlib
import os
from collections.abc import AsyncIterator

from dsh_network.protocol.messages.fetch import Download, Request, Response, Saved
from dsh_network.protocol.settings import server_settings
from dsh_network.runtime import system
from dsh_network.workers.fetch.respond import respond
from dsh_network.workers.net.transport import open_transport
from dsh_network.workers.serve import Ask


@contextlib.asynccontextmanager
async def open_handler(ask_supervisor: Ask) -> AsyncIterator[Ask]:
    settings = server_settings(os.environ)
    system.raise_open_file_limit()

    async def handle(message: Request | Download) -> Response | Saved:
        if isinstance(message, Request):
            return await respond(transport, message, settings.max_body_bytes, ask_supervisor)
        from dsh_network.workers.fetch.download import download

        return await download(transport, message, ask_supervisor)

    async with open_transport(settings) as transport:
        yield handle
