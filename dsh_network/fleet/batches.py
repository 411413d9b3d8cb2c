"""Waiting for flights, in a thread or on an event loop. A single call is a batch of one."""

import contextlib
import functools
import threading
import time
from collections import deque

import anyio
from anyio.lowlevel import checkpoint, checkpoint_if_cancelled, current_token

from dsh_network.fleet.flight import Flight
from dsh_network.fleet.view import View
from dsh_network.host.client.window import Reply
from dsh_network.host.plan import Job, Json, Lost
from dsh_network.protocol.errors import NetworkError

# How often waiting jobs are held against the clock and the roster.
SWEEP_SECONDS = 0.25


class _Flights:
    def __init__(self, view: View, place: str | None) -> None:
        self._view, self._place = view, place
        self._flying: dict[int, Flight] = {}
        self._landed: deque[int] = deque()
        self._replies: list[Reply] = []
        self._next_sweep = time.monotonic() + SWEEP_SECONDS

    def close(self) -> None:
        while self._flying:
            self._flying.popitem()[1].cancel()

    def _launch(self, jobs: dict[int, Job]) -> None:
        for key, job in jobs.items():
            try:
                self._flying[key] = Flight(self._view, job, self._place, functools.partial(self._land, key))
            except NetworkError as error:
                self._replies.append((key, error))
            else:
                self._advance(key)

    def _land(self, key: int) -> None:
        self._landed.append(key)
        self._wake()

    def _wake(self) -> None:
        """Called on Ray's own thread, so it must not block."""
        raise NotImplementedError

    def _is_idle(self) -> bool:
        return not (self._landed or self._replies)

    def _collect(self) -> list[Reply]:
        keys = {self._landed.popleft() for _ in range(len(self._landed))}
        if (now := time.monotonic()) >= self._next_sweep:
            self._next_sweep, keys = now + SWEEP_SECONDS, set(self._flying)
        for key in keys:
            if key in self._flying:
                self._advance(key)
        replies, self._replies = self._replies, []
        return replies

    def _advance(self, key: int) -> None:
        reply: Json | Exception | None
        try:
            reply = self._flying[key].advance()
        except (NetworkError, Lost) as error:
            reply = error
        if reply is not None:
            self._flying.pop(key).cancel()
            self._replies.append((key, reply))


class Flights(_Flights):
    def __init__(self, view: View, place: str | None = None) -> None:
        super().__init__(view, place)
        self._news = threading.Event()

    def _wake(self) -> None:
        self._news.set()

    def send(self, jobs: dict[int, Job]) -> None:
        self._launch(jobs)

    def receive(self, wait: bool) -> list[Reply]:
        self._news.clear()
        if wait and self._is_idle():
            self._news.wait(SWEEP_SECONDS)
        return self._collect()


class AsyncFlights(_Flights):
    def __init__(self, view: View, place: str | None = None) -> None:
        super().__init__(view, place)
        self._news = anyio.Event()
        self._loop = current_token()

    def _wake(self) -> None:
        with contextlib.suppress(anyio.RunFinishedError):
            self._loop.try_run_sync_soon(lambda: self._news.set())

    async def send(self, jobs: dict[int, Job]) -> None:
        await checkpoint_if_cancelled()
        self._launch(jobs)

    async def receive(self, wait: bool) -> list[Reply]:
        if wait and self._is_idle():
            self._news = anyio.Event()
            with anyio.move_on_after(SWEEP_SECONDS):
                await self._news.wait()
        else:
            await checkpoint()
        return self._collect()
