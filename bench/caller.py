"""The loads that wrk cannot make: a fixed rate of arrivals, and a fixed number of calls."""

import asyncio
import contextlib
import itertools
import time
from collections.abc import Awaitable, Callable, Sequence

from bench.jobs import Job, serials
from bench.tally import Tally

# Twice the calls that the server admits by default.
MAX_CONNECTIONS = 8192
TICK_SECONDS = 0.002
REQUEST = b"POST /invoke HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: %d\r\n\r\n%b"
LENGTH = b"content-length:"

Connection = tuple[asyncio.StreamReader, asyncio.StreamWriter]


class Caller:
    """Sends the jobs in turn. It opens a connection whenever none is idle."""

    def __init__(self, port: int, jobs: Sequence[Job]) -> None:
        self._port = port
        self._turns = zip(itertools.cycle(jobs), serials(), strict=False)
        self._idle: list[Connection] = []
        self._calls = 0
        self.answers: list[tuple[str, float]] = []

    async def call(self, due: float) -> None:
        """Its latency counts from `due`, so a generator that falls behind hides nothing."""
        job, serial = next(self._turns)
        self._calls += 1
        try:
            is_full = self._calls > MAX_CONNECTIONS
            verdict = "not sent" if is_full else job.verdict(await self._exchange(job.body(serial)), serial)
        except (OSError, EOFError):
            verdict = "connection"
        finally:
            self._calls -= 1
        self.answers.append((verdict, time.perf_counter() - due))

    async def _exchange(self, body: bytes) -> bytes:
        reader, writer = self._idle.pop() if self._idle else await asyncio.open_connection("127.0.0.1", self._port)
        try:
            writer.write(REQUEST % (len(body), body))
            head = (await reader.readuntil(b"\r\n\r\n")).lower()
            reply = await reader.readexactly(int(head.partition(LENGTH)[2].partition(b"\r")[0]))
        except BaseException:
            writer.close()
            raise
        self._idle.append((reader, writer))
        return reply

    def close(self) -> None:
        for _, writer in self._idle:
            writer.close()


def at_rate(port: int, jobs: Sequence[Job], rate: float, seconds: float) -> Tally:
    """Open loop: calls arrive whether or not earlier ones have ended. Those still open at the end are dropped."""

    async def arrivals(caller: Caller) -> None:
        began = time.perf_counter()
        async with asyncio.TaskGroup() as calls:
            for number in itertools.count():
                due = began + number / rate
                if (early := due - time.perf_counter()) > 0 or number % 100 == 0:
                    await asyncio.sleep(max(early, TICK_SECONDS))
                calls.create_task(caller.call(due))

    return asyncio.run(_tallied(Caller(port, jobs), arrivals, seconds))


def counted(port: int, jobs: Sequence[Job], count: int, connections: int, seconds: float) -> Tally:
    """`count` calls, `connections` at a time. Those not answered in `seconds` are wrong."""
    unsent = iter(range(count))

    async def lane(caller: Caller) -> None:
        for _ in unsent:
            await caller.call(time.perf_counter())

    async def lanes(caller: Caller) -> None:
        await asyncio.gather(*(lane(caller) for _ in range(connections)))

    tally = asyncio.run(_tallied(Caller(port, jobs), lanes, seconds))
    tally.verdicts["unanswered"] = count - tally.verdicts.total()
    return tally


async def _tallied(caller: Caller, load: Callable[[Caller], Awaitable[None]], seconds: float) -> Tally:
    began = time.perf_counter()
    with contextlib.closing(caller), contextlib.suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await load(caller)
    return Tally.of(min(time.perf_counter() - began, seconds), caller.answers)
