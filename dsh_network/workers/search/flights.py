"""Work that several callers share. It runs while any of them holds it, whoever began it."""

import contextlib
from collections.abc import Awaitable, Callable, Hashable, Iterator
from typing import Generic, TypeVar

import trio

from dsh_network.protocol.errors import NetworkError, as_network_error

T = TypeVar("T")


class Flight(Generic[T]):
    def __init__(self, key: Hashable, ticket: trio.Event | None) -> None:
        self.key = key
        self.ticket = ticket  # its place in an engine's queue
        self.holders = 0
        self.scope = trio.CancelScope()
        self.done = trio.Event()
        self.outcome: T | NetworkError

    async def result(self) -> T:
        await self.done.wait()
        if isinstance(self.outcome, NetworkError):
            raise NetworkError(*self.outcome.args)  # a copy, as each raise adds to a traceback
        return self.outcome


class Flights(Generic[T]):
    def __init__(self, nursery: trio.Nursery) -> None:
        self._nursery = nursery
        self._flights: dict[Hashable, Flight[T]] = {}

    def find(self, key: Hashable) -> Flight[T] | None:
        """It may be done: a flight is found for as long as it is held."""
        return self._flights.get(key)

    def start(self, key: Hashable, work: Callable[[], Awaitable[T]], ticket: trio.Event | None = None) -> Flight[T]:
        """Hold it before the next await."""
        flight = self._flights[key] = Flight[T](key, ticket)
        self._nursery.start_soon(self._fly, flight, work)
        return flight

    @contextlib.contextmanager
    def hold(self, flight: Flight[T]) -> Iterator[None]:
        flight.holders += 1
        try:
            yield
        finally:
            flight.holders -= 1
            if not flight.holders:
                flight.scope.cancel()
                if self._flights.get(flight.key) is flight:
                    del self._flights[flight.key]

    async def _fly(self, flight: Flight[T], work: Callable[[], Awaitable[T]]) -> None:
        with flight.scope:
            try:
                flight.outcome = await work()
            except Exception as error:
                flight.outcome = NetworkError(*as_network_error(error).args)
            flight.done.set()
