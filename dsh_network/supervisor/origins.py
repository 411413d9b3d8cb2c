"""Each origin's limit on simultaneous requests, each host's rate, and the pauses that origins ask for."""

import math
from collections.abc import Mapping
from weakref import WeakValueDictionary

import trio

from dsh_network.protocol.errors import NetworkError, overloaded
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


class Origins:
    def __init__(self, concurrency: int, rates: Mapping[str, float], longest_line: int) -> None:
        self._concurrency = concurrency
        self._rates = rates
        self._most_waiting = max(longest_line - concurrency, 0)
        # These last only while a call holds or awaits them.
        self._places: WeakValueDictionary[str, trio.Semaphore] = WeakValueDictionary()  # by origin
        self._turnstiles: WeakValueDictionary[str, trio.Semaphore] = WeakValueDictionary()  # by host
        self._pauses = NotBefore()
        self._next_turns = NotBefore()

    def waiting(self) -> int:
        return sum(places.statistics().tasks_waiting for places in self._places.values())

    def pause(self, origin: str, retry_after_ms: int) -> None:
        self._pauses.push(origin, trio.current_time() + min(retry_after_ms / 1000, LONGEST_PAUSE_SECONDS))

    async def enter(self, url: Url) -> trio.Semaphore:
        """Wait for a turn at the origin, or refuse at once if it would come too late. Release what is returned."""
        origin = url.origin
        places = self._places.get(origin) or self._places.setdefault(origin, trio.Semaphore(self._concurrency))
        if places.value:
            places.acquire_nowait()
        elif places.statistics().tasks_waiting >= self._most_waiting:
            raise overloaded(f"too many calls wait for {origin}")
        else:
            await places.acquire()
        try:
            await self._sit_out_pause(origin)
            if self._rates and (rate := self._rates.get(matching_pattern(url.host, self._rates) or "")):
                await self._keep_pace(url, 1 / rate)
        except BaseException:
            places.release()
            raise
        return places

    async def _sit_out_pause(self, origin: str) -> None:
        while (end := self._pauses.get(origin)) > trio.current_time():
            _refuse_if_too_late(end, f"{origin} asked for a pause")
            await trio.sleep_until(end)

    async def _keep_pace(self, url: Url, gap: float) -> None:
        host = url.host.rstrip(".")
        turnstile = self._turnstiles.setdefault(host, trio.Semaphore(1))
        ahead = turnstile.statistics().tasks_waiting + (not turnstile.value)
        turn = max(self._next_turns.get(host), trio.current_time()) + ahead * gap
        _refuse_if_too_late(turn, f"{url.origin} has a rate limit")
        # A turn is spent only as its request goes, so a caller that leaves costs the others nothing.
        async with turnstile:
            await trio.sleep_until(self._next_turns.get(host))
            await self._sit_out_pause(url.origin)
            self._next_turns.push(host, trio.current_time() + gap)


def _refuse_if_too_late(turn: float, cause: str) -> None:
    if turn >= trio.current_effective_deadline() and (wait_ms := math.ceil((turn - trio.current_time()) * 1000)) > 0:
        raise NetworkError("rate_limited", f"{cause}; try again in {wait_ms} ms", retry_after_ms=wait_ms)
