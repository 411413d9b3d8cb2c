"""The cache as one task with a mailbox. Only that task touches the store and the table of who waits for what."""

import os
from collections import OrderedDict, deque
from collections.abc import Awaitable, Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

import trio

from dsh_network.cache_actor.store import Result, Store
from dsh_network.protocol.errors import NetworkError, as_network_error
from dsh_network.protocol.messages.blob import Blob
from dsh_network.runtime import blobs

CACHE_ID_BYTES = 12
SWEEP_SECONDS = 5
# Later callers start a request of their own, or a steady stream of them would keep a stalled one alive for ever.
JOINABLE_SECONDS = 30
# Keys whose last answer was private: waiting for another caller's request would only waste time.
REMEMBERED_PRIVATE_KEYS = 4096

T = TypeVar("T")


@dataclass(slots=True)
class Loaded(Generic[T]):
    """What a load found, and who else may have it."""

    first: T  # for the caller whose request it was
    repeat: T  # for those who come later
    keep_seconds: float = 0
    private: bool = False  # even those who waited for it must ask for their own
    size: int = 0
    chars: int = 0
    cache_id: str | None = None


Load = Callable[[], Awaitable[Loaded[T]]]
_ASK_FOR_YOUR_OWN = object()


class _Reply:
    """A return address."""

    __slots__ = ("arrived", "flight", "value")

    def __init__(self) -> None:
        self.arrived = trio.Event()
        self.flight: _Flight | None = None
        self.value: Any = None

    def send(self, value: object) -> None:
        self.value = value
        self.arrived.set()


@dataclass(slots=True)
class _Flight:
    """One load, and the callers that wait for it, in order of arrival."""

    key: Hashable
    started: float
    scope: trio.CancelScope  # its deadline is the latest of the callers'
    waiters: dict[_Reply, None] = field(default_factory=dict)

    def is_joinable(self, now: float) -> bool:
        return now - self.started < JOINABLE_SECONDS and not self.scope.cancel_called


class Cache:
    """The public methods post a letter. The private ones run in the actor."""

    def __init__(self, memory_limit: int, disk_limit: int, new_path: Callable[[], str]) -> None:
        self._store = Store(memory_limit, disk_limit)
        self._new_path = new_path
        self._flights: dict[Hashable, _Flight] = {}
        self._private_keys: OrderedDict[Hashable, None] = OrderedDict()
        self._lookups = {"hit": 0, "joined": 0, "miss": 0}
        self._mailbox: deque[tuple[Callable[..., None], tuple[Any, ...]]] = deque()
        self._doorbell = trio.lowlevel.ParkingLot()
        self._disk_thread = trio.CapacityLimiter(1)

    async def share(self, key: tuple[Hashable, ...], load: Load[T], fresh: bool = False) -> T:
        """The cached answer, or that of the one `load` that runs for as long as any caller waits."""
        reply = _Reply()
        self._post(self._look_up, key, load, fresh, trio.current_effective_deadline(), reply)
        try:
            await reply.arrived.wait()
        except BaseException:
            self._post(self._leave, reply)
            raise
        if reply.value is _ASK_FOR_YOUR_OWN:
            return (await load()).first
        if isinstance(reply.value, NetworkError):
            raise NetworkError(*reply.value.args)
        answer: T = reply.value
        return answer

    def keep_text(self, text: Blob, chars: int) -> str:
        """Take over a text, and its file if it has one. Returns its cache id."""
        cache_id = os.urandom(CACHE_ID_BYTES).hex()
        self._post(self._keep_text, cache_id, text, chars)
        return cache_id

    async def text(self, cache_id: str) -> tuple[Blob, int] | None:
        """A text and its length. Asking renews its life."""
        reply = _Reply()
        self._post(self._look_up_text, cache_id, reply)
        await reply.arrived.wait()
        found: tuple[Blob, int] | None = reply.value
        return found

    async def stats(self) -> dict[str, Any]:
        reply = _Reply()
        self._post(lambda: reply.send({**self._store.stats(), "lookups": dict(self._lookups)}))
        await reply.arrived.wait()
        return dict(reply.value)

    async def run(self) -> None:
        async with trio.open_nursery() as self._nursery:
            self._nursery.start_soon(self._sweep)
            while True:
                self._now = trio.current_time()
                while self._mailbox:
                    handle, arguments = self._mailbox.popleft()
                    handle(*arguments)
                while self._store.to_spill:
                    self._nursery.start_soon(self._spill, *self._store.to_spill.pop())
                while self._store.to_delete:
                    self._nursery.start_soon(self._on_disk, blobs.discard, self._store.to_delete.pop())
                await self._doorbell.park()

    def _post(self, handle: Callable[..., None], *arguments: object) -> None:
        if not self._mailbox:
            self._doorbell.unpark()
        self._mailbox.append((handle, arguments))

    def _look_up(self, key: Hashable, load: Load[Any], fresh: bool, deadline: float, reply: _Reply) -> None:
        if not fresh and (result := self._store.result(key, self._now)):
            self._lookups["hit"] += 1
            reply.send(result.value)
            return
        flight = self._flights.get(key)
        if flight and not fresh and key not in self._private_keys and flight.is_joinable(self._now):
            flight.scope.deadline = max(flight.scope.deadline, deadline)
        else:
            flight = self._flights[key] = _Flight(key, self._now, trio.CancelScope(deadline=deadline))
            self._nursery.start_soon(self._fly, flight, load, name="load")
        self._lookups["joined" if flight.waiters else "miss"] += 1
        flight.waiters[reply] = None
        reply.flight = flight

    def _leave(self, reply: _Reply) -> None:
        if flight := reply.flight:
            flight.waiters.pop(reply, None)
            if not flight.waiters:
                flight.scope.cancel()
                self._close(flight)

    def _land(self, flight: _Flight, loaded: Loaded[Any] | NetworkError) -> None:
        is_newest = self._close(flight)
        if isinstance(loaded, NetworkError):
            first: object = loaded
            others = first
        else:
            self._note_privacy(flight.key, loaded.private)
            first = loaded.first
            others = _ASK_FOR_YOUR_OWN if loaded.private else loaded.repeat if loaded.keep_seconds else first
            if is_newest and loaded.keep_seconds:
                expires = self._now + loaded.keep_seconds
                result = Result(loaded.repeat, loaded.size, expires, loaded.chars, loaded.cache_id)
                self._store.add_result(flight.key, result)
            elif is_newest:
                self._store.drop_result(flight.key)
        for place, reply in enumerate(flight.waiters):
            reply.send(others if place else first)
        flight.waiters.clear()

    def _note_privacy(self, key: Hashable, is_private: bool) -> None:
        self._private_keys.pop(key, None)
        if is_private:
            self._private_keys[key] = None
            if len(self._private_keys) > REMEMBERED_PRIVATE_KEYS:
                self._private_keys.popitem(last=False)

    def _close(self, flight: _Flight) -> bool:
        """Let nobody else join. False if a newer flight already has the key."""
        if is_newest := self._flights.get(flight.key) is flight:
            del self._flights[flight.key]
        return is_newest

    def _keep_text(self, cache_id: str, text: Blob, chars: int) -> None:
        self._store.add_text(cache_id, text, chars, self._now)

    def _look_up_text(self, cache_id: str, reply: _Reply) -> None:
        text = self._store.text(cache_id, self._now)
        reply.send(text and (text.blob, text.chars))

    # The actor's errands run beside it and report by letter.

    async def _fly(self, flight: _Flight, load: Load[Any]) -> None:
        with flight.scope:
            try:
                self._post(self._land, flight, await load())
            except Exception as error:
                self._post(self._land, flight, as_network_error(error))

    async def _spill(self, cache_id: str, text: bytes) -> None:
        path = self._new_path()
        try:
            await self._on_disk(blobs.write, path, text)
        except NetworkError:
            self._post(self._store.drop_text, cache_id)  # a full disk is a disk cap
        else:
            self._post(self._store.spilled, cache_id, path)

    async def _sweep(self) -> None:
        while True:
            await trio.sleep(SWEEP_SECONDS)
            self._post(self._store.expire, trio.current_time())

    async def _on_disk(self, work: Callable[..., object], *arguments: object) -> None:
        await trio.to_thread.run_sync(work, *arguments, limiter=self._disk_thread)
