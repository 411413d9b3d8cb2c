"""doctor: the settings in effect. It touches no network and shows no secret."""

import os
import platform
import re
import urllib.request
from collections.abc import Iterator

from dsh_network.protocol import VERSION, settings
from dsh_network.protocol.engines import ENGINES, key_for
from dsh_network.protocol.engines.targets import target_for
from dsh_network.protocol.envelope import Entry, entry
from dsh_network.protocol.settings import CallSettings, Scope
from dsh_network.runtime import system
from dsh_network.supervisor.job import Job
from dsh_network.supervisor.jobs.sitemap import portal_count

# A URL's userinfo and query, where a password or a gateway's key may stand.
_SECRETS_IN_URL = re.compile(r'(?<=//)[^"]*@|^[^"/]*(?:/[^"/][^"]*)?@|\?[^"]*')


async def run(job: Job) -> Entry:
    call, server = job.settings, job.services.settings
    values = {**dict(_values(server)), **dict(_values(call))}
    if server.allowlist:
        values["DSH_NETWORK_ALLOWLIST (the server's)"] = settings.show(server.allowlist)
    proxies = urllib.request.getproxies_environment()
    values |= {f"{scheme.upper()}_PROXY": _SECRETS_IN_URL.sub("", url) for scheme, url in proxies.items()}
    workers = ", ".join(f"{pool.name} {pool.size}" for pool in job.services.pools)
    report = [
        f"dsh-network {VERSION} on Python {platform.python_version()}, {system.usable_cores()} cores",
        f"Most workers: {workers}",
        *(f"{name}={value}" for name, value in values.items()),
    ]
    problems = [*call.complaints, *_problems(call)]
    return entry(
        "search", _summary(call), engine="doctor", warnings=problems, settings=values, report="\n".join(report)
    )


def _summary(call: CallSettings) -> str:
    keyed = (each.id for each in ENGINES.values() if each.credential != "none")
    keys = " ".join(f"{engine}={'key' if key_for(engine, call) else 'no key'}" for engine in keyed)
    parts = (
        f"engines={','.join(call.search_engines)}",
        f"fetchTimeoutMs={call.fetch_timeout_ms}",
        f"httpTimeoutMs={call.http_timeout_ms}",
        f"allowlist={len(call.allowlist)}",
        f"githubToken={'set' if key_for('github', call) else 'unset'}",
        f"githubindexes={','.join(call.github_indexes) or 'auto'}",
        f"sort={call.github_sort}" if call.github_sort else "",
        f"searxngUrl={_SECRETS_IN_URL.sub('', call.searxng_url)}",
        f"apiKeys=[{keys}]",
        f"sitemap={portal_count()}",
    )
    return " ".join(filter(None, parts))


def _values(scope: Scope) -> Iterator[tuple[str, str]]:
    for setting in settings.declarations(type(scope)):
        value = getattr(scope, setting.field)
        text = ("set" if value else "unset") if setting.secret else settings.show(value)
        yield setting.variable, _SECRETS_IN_URL.sub("", text) if "://" in text else text


def _problems(call: CallSettings) -> Iterator[str]:
    for name in call.search_engines:
        if name not in ENGINES:
            yield f"unknown engine id {name!r} in the chain; there are {', '.join(ENGINES)}"
    for name in ENGINES:
        target = target_for(name, call)
        yield from (f"{name}: {complaint}" for complaint in target.warnings)
        if target.problem and (name in call.search_engines or target.problem.code != "engine_key"):
            yield f"{name}: {target.problem}"
    if call.workspace_dir and not os.path.isdir(os.path.expanduser(call.workspace_dir)):
        yield f"the workspace {call.workspace_dir} is not a folder yet"
