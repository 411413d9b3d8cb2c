"""mojeek-login: earn a new cookie for mojeek-free, keep it and show it."""

from datetime import UTC, datetime

from dsh_network.protocol.engines.targets import target_for
from dsh_network.protocol.envelope import Entry, entry
from dsh_network.protocol.messages.search import Earned, Login
from dsh_network.supervisor.job import Job
from dsh_network.supervisor.jobs.search import manner_of


async def run(job: Job) -> Entry:
    target = target_for("mojeek-free", job.settings)
    if target.problem:
        raise target.problem
    earned: Earned = await job.services.search.ask(Login(target, manner_of(job)))
    expires_at = datetime.fromtimestamp(earned.expires_at, UTC).strftime("%Y-%m-%dT%H:%M:%S.000Z")
    return entry(
        "mojeek-login",
        f"Mojeek cookie earned in {earned.solve_ms} ms, good until {expires_at}",
        cookie=earned.cookie,
        expiresAt=expires_at,
        counter=earned.counter,
        solveMs=earned.solve_ms,
        powAttempts=earned.attempts,
        warnings=earned.warnings,
    )
