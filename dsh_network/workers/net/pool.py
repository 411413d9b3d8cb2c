"""Connections that wait for their next request."""

import time
from collections.abc import Hashable

import trio

from dsh_network.workers.net.connection import Connection

MAX_IDLE = 512
# Under the minute or so after which origins and NAT routers forget a connection.
MAX_IDLE_SECONDS = 30.0
# Even a busy connection ends, so that a host that has moved is looked up again.
MAX_AGE_SECONDS = 300.0
SWEEP_SECONDS = 5.0


class Pool:
    def __init__(self) -> None:
        self._by_key: dict[Hashable, list[Connection]] = {}
        self._idle: dict[Connection, tuple[Hashable, float]] = {}  # longest idle first

    def take(self, key: Hashable, max_idle_seconds: float = MAX_IDLE_SECONDS) -> Connection | None:
        """The connection that was used last, if it still looks open."""
        while waiting := self._by_key.get(key):
            connection = waiting[-1]
            if time.monotonic() - self._idle[connection][1] > max_idle_seconds:
                break
            self._remove(connection, -1)
            if connection.is_quiet():
                return connection
            connection.close()
        return None

    def put(self, key: Hashable, connection: Connection) -> None:
        now = time.monotonic()
        if now - connection.opened_at > MAX_AGE_SECONDS:
            connection.close()
            return
        self._by_key.setdefault(key, []).append(connection)
        self._idle[connection] = key, now
        if len(self._idle) > MAX_IDLE:
            self._close_oldest()

    async def sweep(self) -> None:
        """Close connections as they expire, and all of them when cancelled."""
        try:
            while True:
                await trio.sleep(SWEEP_SECONDS)
                while self._idle and time.monotonic() - next(iter(self._idle.values()))[1] > MAX_IDLE_SECONDS:
                    self._close_oldest()
        finally:
            while self._idle:
                self._close_oldest()

    def _close_oldest(self) -> None:
        connection = next(iter(self._idle))
        self._remove(connection, 0)
        connection.close()

    def _remove(self, connection: Connection, position: int) -> None:
        key, _ = self._idle.pop(connection)
        del self._by_key[key][position]
        if not self._by_key[key]:
            del self._by_key[key]
