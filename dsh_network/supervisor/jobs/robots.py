"""robots.txt, where the operator has turned it on."""

import dataclasses

import trio

from dsh_network.cache_actor.actor import Loaded
from dsh_network.protocol.errors import NetworkError
from dsh_network.protocol.messages.blob import Blob
from dsh_network.protocol.messages.convert import ReadRobots
from dsh_network.protocol.messages.fetch import Request, Response
from dsh_network.protocol.urls import Url
from dsh_network.runtime import blobs
from dsh_network.supervisor.job import Job
from dsh_network.supervisor.jobs import steps

# RFC 9309: read at least 500 KiB, follow five redirects to any host, and keep the file for a day at most.
READ_BYTES = 512 << 10
REDIRECTS = 5
KEEP_SECONDS = 3600


async def obey(job: Job, url: Url, fetched: Blob | None = None) -> None:
    """Refuse a URL that its origin's robots.txt forbids, discarding what was `fetched` from it."""
    if not job.services.settings.robots:
        return
    agent = job.settings.user_agent
    try:
        rules = await job.services.cache.share(("robots", url.origin, agent, job.policy), lambda: _load(job, url))
        if rules and not await job.services.pages.ask(ReadRobots(rules, url.href, agent)):
            raise NetworkError("blocked_robots", f"robots.txt of {url.origin} forbids {url.href}")
    except BaseException:
        blobs.discard(fetched)
        raise


async def _load(job: Job, url: Url) -> Loaded[bytes]:
    policy = dataclasses.replace(job.policy, redirect_protection=False, max_redirects=REDIRECTS)
    spool = job.services.run.new_path()
    request = Request(f"{url.origin}/robots.txt", policy, job.settings.user_agent, spool, for_reading=False)
    response: Response = await steps.ask_origin(job, url, request)
    try:
        if response.status >= 500 or response.status == 429:
            problem = f"robots.txt of {url.origin} answers HTTP {response.status}, which forbids every URL for now"
            raise NetworkError("blocked_robots", problem, retryable=True)
        rules = (
            await trio.to_thread.run_sync(blobs.read, response.body, 0, READ_BYTES) if response.status < 300 else b""
        )
    finally:
        blobs.discard(response.body)
    return Loaded(rules, rules, KEEP_SECONDS, size=len(rules))
