"""Each origin's limit on simultaneous requests, each host's rate, and the pauses that origins ask for."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import trio

from dsh_network.protocol.errors import NetworkError
from dsh_network.protocol.urls import Url, matching_pattern

LONGEST_PAUSE_SECONDS = 60
# Times that have passed are cleared when a table reaches this size, or twice what was left the last time.
PRUNE_AT = 1024


class NotBefore:
    """For each name, a time before which nothing may start."""

    def __init__(self) -> None:
        self._times: dict[str, float] = {}
        self._prune_at = PRUNE_AT

    def get(self, name: str) -> float:
        return self._times.get(name, -math.inf)

    def push(self, name: str, when: float) -> None:
        self._times[name] = max(when, self.get(name))
        if len(self._times) >= self._prune_at:
            now = trio.current_time()
            self._times = {each: time for each, time in self._times.items() if time > now}
            self._prune_at = max(PRUNE_AT, 2 * len(self._times))


@dataclass(slots=True)
class Line:
    """The calls that use one origin, or wait to."""

    places: trio.Semaphore
    calls: int = 0


class Origins:
    def __init__(self, concurrency: int, rates: Mapping[str, float], longest_line: int) -> None:
        self._concurrency = concurrency
        self._rates = rates
        self._longest_line = max(longest_line, concurrency)
        self._lines: dict[str, Line] = {}
        self._pauses = NotBefore()
        self._next_turns = NotBefore()

    def waiting(self) -> int:
        return sum(max(line.calls - self._concurrency, 0) for line in self._lines.values())

    def pause(self, origin: str, retry_after_ms: int) -> None:
        self._pauses.push(origin, trio.current_time() + min(retry_after_ms / 1000, LONGEST_PAUSE_SECONDS))

    async def enter(self, url: Url, deadline: float) -> None:
        """Wait for this call's turn at its origin, or refuse at once if that would come too late. Then `leave`."""
        origin = url.origin
        line = self._lines.get(origin) or self._lines.setdefault(origin, Line(trio.Semaphore(self._concurrency)))
        if line.calls >= self._longest_line:
            raise NetworkError("overloaded", f"overloaded: {line.calls} calls wait for {origin}", retry_after_ms=1000)
        line.calls += 1
        try:
            if line.places.value:
                line.places.acquire_nowait()
            else:
                await line.places.acquire()
        except BaseException:
            self._step_out(origin)
            raise
        try:
            await self._wait_for_turn(url, deadline)
        except BaseException:
            self.leave(url)
            raise

    def leave(self, url: Url) -> None:
        self._lines[url.origin].places.release()
        self._step_out(url.origin)

    def _step_out(self, origin: str) -> None:
        self._lines[origin].calls -= 1
        if not self._lines[origin].calls:
            del self._lines[origin]

    async def _wait_for_turn(self, url: Url, deadline: float) -> None:
        host = url.host.rstrip(".")
        rate = self._rates.get(matching_pattern(host, self._rates) or "") if self._rates else None
        while True:
            now = trio.current_time()
            paused_until = self._pauses.get(url.origin)
            turn = max(now, paused_until, self._next_turns.get(host))
            if turn > now and turn >= deadline:
                cause = "asked for a pause" if turn == paused_until else "has a rate limit"
                wait_ms = math.ceil((turn - now) * 1000)
                raise NetworkError("rate_limited", f"{url.origin} {cause}; try again in {wait_ms} ms", True, wait_ms)
            if rate:
                self._next_turns.push(host, turn + 1 / rate)
            if turn > now:
                await trio.sleep_until(turn)
            if self._pauses.get(url.origin) <= turn:
                return
