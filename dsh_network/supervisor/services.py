"""All that a job can use: the pools, the cache and the limits."""

import contextlib
import math
from collections.abc import AsyncIterator, Callable

import trio

from dsh_network.cache_actor.actor import Cache
from dsh_network.protocol.messages.fetch import Pause, Progress, Spooled
from dsh_network.protocol.messages.proof import ExpectSolve, Solve
from dsh_network.protocol.settings import ServerSettings
from dsh_network.runtime import blobs, system
from dsh_network.runtime.rundir import RunDirectory, open_run_directory
from dsh_network.supervisor import watchdog
from dsh_network.supervisor.logs import Log
from dsh_network.supervisor.metrics import Metrics
from dsh_network.supervisor.origins import Origins
from dsh_network.supervisor.pool import Pool
from dsh_network.supervisor.pool_kinds import ManyAtOncePool, OneAtATimePool

WORKERS = "dsh_network.workers."
# A cookie lasts a month, so solvers are rarely needed twice. Document readers hold large libraries.
SOLVER_IDLE_SECONDS = 5
DOCUMENT_IDLE_SECONDS = 300
DELETE_SECONDS = 0.1


class Services:
    def __init__(self, nursery: trio.Nursery, settings: ServerSettings, run: RunDirectory, is_server: bool) -> None:
        self.settings = settings
        self.run = run
        self.is_server = is_server  # a one-shot run gives whole texts, as no cache id would outlive it
        self.on_progress: Callable[[Progress], None] | None = None
        self.calls: set[trio.CancelScope] = set()  # those in flight
        self.bytes_in_flight = 0
        self.spools: dict[str, int] = {}  # of the requests in flight, with their share of those bytes
        self.is_draining = False
        self.spent_files: list[str] = []  # deleting one that has reached the disk can take milliseconds
        self.log = log = Log(enabled=is_server and settings.log != "off")
        self.metrics = Metrics()
        self.cache = Cache(settings.cache_bytes, settings.cache_disk_bytes, run.new_path)
        # No one origin may take all the places and so turn the others' callers away.
        self.origins = Origins(settings.origin_concurrency, settings.host_rates, settings.max_jobs * 3 // 4)

        cores = system.usable_cores()
        fetchers = (settings.fetch_workers or max(2, cores // 2)) if is_server else 1
        self.fetch = ManyAtOncePool(nursery, log, "fetch", [WORKERS + "fetch"], fetchers, handle=self._take_news)
        self.search = ManyAtOncePool(nursery, log, "search", [WORKERS + "search"], 1, handle=self._solve)

        def converters(name: str, size: int, idle_seconds: float = math.inf) -> OneAtATimePool:
            command, memory = [WORKERS + "convert", name], settings.convert_memory_bytes
            return OneAtATimePool(
                nursery, log, name, command, size, spares=size, idle_seconds=idle_seconds, memory_limit=memory
            )

        self.pages = converters("pages", settings.page_workers or cores)
        self.documents = converters("documents", settings.document_workers or cores, DOCUMENT_IDLE_SECONDS)
        self.solvers = OneAtATimePool(
            nursery,
            log,
            "mojeek_pow",
            [WORKERS + "mojeek_pow"],
            settings.pow_workers or cores,
            idle_seconds=SOLVER_IDLE_SECONDS,
        )
        self.pools: tuple[Pool, ...] = (self.fetch, self.pages, self.documents, self.search, self.solvers)

    async def _take_news(self, news: Pause | Spooled | Progress) -> None:
        if isinstance(news, Pause):
            self.origins.pause(news.origin, news.milliseconds)
        elif isinstance(news, Spooled):
            if news.spool in self.spools:
                self.bytes_in_flight += news.size - self.spools[news.spool]
                self.spools[news.spool] = news.size
        elif self.on_progress:
            self.on_progress(news)

    async def _solve(self, request: ExpectSolve | Solve) -> object:
        if isinstance(request, ExpectSolve):
            self.solvers.warm(self.solvers.size)
            return None
        from dsh_network.supervisor.proof import solve

        return await solve(self.solvers, request)


async def _delete_spent(files: list[str]) -> None:
    def delete() -> None:
        for _ in range(len(files)):
            blobs.discard(files.pop())

    while True:
        await trio.sleep(DELETE_SECONDS)
        if files:
            await trio.to_thread.run_sync(delete)


@contextlib.asynccontextmanager
async def open_services(settings: ServerSettings, is_server: bool) -> AsyncIterator[Services]:
    """Workers start when first needed. Leaving the block ends them all and clears the run directory."""
    with open_run_directory() as run:
        async with trio.open_nursery() as nursery:
            services = Services(nursery, settings, run, is_server)
            nursery.start_soon(services.cache.run)
            nursery.start_soon(watchdog.watch, services.pools, run)
            nursery.start_soon(_delete_spent, services.spent_files)
            yield services
            nursery.cancel_scope.cancel()
        services.log.close()
