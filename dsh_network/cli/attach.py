"""One request from a shell to a running server."""

import contextlib
import os
from typing import NamedTuple

from dsh_network.protocol.errors import NetworkError
from dsh_network.protocol.settings import PREFIX
from dsh_network.runtime.rundir import live_records

# A server answers by the call's deadline. This much later, it is frozen.
MARGIN_SECONDS = 2
LONGEST_WAIT_SECONDS = 86_400


class Server(NamedTuple):
    port: int
    token: str

    def request(self, method: str, path: str, body: bytes | None = None, seconds: float = 1) -> bytes:
        import http.client

        headers = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        connection = http.client.HTTPConnection(
            "127.0.0.1", self.port, min(seconds, LONGEST_WAIT_SECONDS) + MARGIN_SECONDS
        )
        try:
            with contextlib.closing(connection):
                connection.request(method, path, body, headers)
                response = connection.getresponse()
                reply = response.read()
        except (OSError, http.client.HTTPException) as error:
            problem = f"no server answers on port {self.port} ({error}); start one with `dsh-network server`"
            raise NetworkError("connect", problem) from None
        if not reply.startswith(b'{"ok":'):
            detail = reply[:200].decode(errors="replace")
            raise NetworkError("connect", f"port {self.port} answers HTTP {response.status}: {detail}", False)
        return reply


def servers(port: int | None) -> list[Server]:
    """The server on `port`, or else all of this user's, newest first."""
    running = [Server(record.port, record.token) for record in live_records() if record.role == "supervisor"]
    if not port:
        return running
    return [each for each in running if each.port == port] or [Server(port, os.environ.get(PREFIX + "TOKEN", ""))]
