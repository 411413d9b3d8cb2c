"""The actor on each node: an ordinary client, with the supervisor that it owns."""

import os

from anyio.to_thread import run_sync

from dsh_network.fleet.routing import name_node, split_cache_id
from dsh_network.host import plan
from dsh_network.host.client.asynchronous import AsyncClient
from dsh_network.host.client.connection import Connection
from dsh_network.host.config import ConfigStore
from dsh_network.host.plan import Job, Json, Lost
from dsh_network.protocol.errors import NetworkError
from dsh_network.protocol.settings import CallSettings, ServerSettings, declarations


class _Client(AsyncClient):
    async def envelope(self, job: Job) -> Json:
        return await plan.run_async(plan.envelope_of(job), self._send)

    async def metrics(self) -> Json:
        return await run_sync(self._server.status, "/metrics", _as_text)


def _as_text(connection: Connection) -> Json:
    return {"text": connection.take_body().decode()}


class Node:
    """An error is returned, not raised: Ray would wrap it and log it. The supervisor ends with this process."""

    def __init__(self, node: str, settings: dict[str, str]) -> None:
        # A call must mean the same on every node, and one without settings would take this machine's.
        for name in _variables(CallSettings) - _variables(ServerSettings):
            os.environ.pop(name, None)
        self._node = node
        self._is_closed = False
        self._client = _Client(config=ConfigStore(os.devnull, arguments=settings))

    async def run(self, job: Job) -> Json | NetworkError | Lost:
        own_id, tag = split_cache_id(str(job.call.cache_id))
        if tag:
            job = job._replace(call=job.call._replace(cache_id=own_id))
        try:
            envelope = await self._client.envelope(job)
        except NetworkError as error:
            return Lost() if self._is_closed else error
        for entry in envelope["results"]:
            name_node(entry, self._node, own_id if tag else None)
        return envelope

    async def report(self, kind: str) -> Json | NetworkError:
        """Health, recent or metrics. Asking also starts the supervisor, or replaces a dead or frozen one."""
        try:
            report: Json = await getattr(self._client, kind)()
        except NetworkError as error:
            return error
        return report

    async def close(self) -> None:
        self._is_closed = True
        await self._client.aclose()


def _variables(scope: type[CallSettings] | type[ServerSettings]) -> set[str]:
    return {each.variable for each in declarations(scope)}  # type: ignore[type-var]
