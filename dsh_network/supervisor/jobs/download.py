"""download: a URL's bytes, saved to a file."""

import os
import tempfile

from dsh_network.protocol.envelope import Entry, entry
from dsh_network.protocol.errors import NetworkError
from dsh_network.protocol.messages.fetch import Download, Saved
from dsh_network.protocol.urls import parse_url
from dsh_network.runtime import system
from dsh_network.supervisor.job import Job
from dsh_network.supervisor.jobs import robots, steps


async def run(job: Job) -> Entry:
    call, settings, services = job.call, job.settings, job.services
    url = parse_url(call.url or "")
    root = _root(job)
    await robots.obey(job, url)
    part = os.path.join(root, f".{os.urandom(8).hex()}.part")
    limit = call.max_bytes or settings.download_max_bytes
    request = Download(
        url.href, job.policy, settings.user_agent, root, part, call.filename, limit, bool(services.on_progress)
    )
    with services.run.answering_for(part):
        saved: Saved = await steps.ask_origin(job, url, request)
    if saved.redirects:
        await robots.obey(job, parse_url(saved.url), saved.path)
    filename = os.path.basename(saved.path)
    return entry(
        "download",
        f"{filename} ({saved.size} bytes, HTTP {saved.status})",
        path=saved.path,
        filename=filename,
        dest=call.dest,
        bytes=saved.size,
        statusCode=saved.status,
        statusText=saved.reason,
        finalUrl=saved.url,
        contentType=saved.content_type,
        warnings=[*steps.transport_warnings(job, saved.redirects, saved.url), *saved.warnings],
    )


def _root(job: Job) -> str:
    if job.call.dest == "tmp":
        root = os.path.join(tempfile.gettempdir(), "dsh-network")
        return f"{root}-{system.user_tag()}" if system.is_another_users(root) else root
    if not (workspace := job.settings.workspace_dir):
        raise NetworkError("no_workspace", "no workspace root: set DSH_NETWORK_WORKSPACE_DIR, or use --dest tmp")
    if "\0" in workspace:
        raise NetworkError("no_workspace", "no workspace root: DSH_NETWORK_WORKSPACE_DIR is not a path")
    return os.path.abspath(os.path.join(os.path.expanduser(workspace), "downloads"))
