"""Runs one verb: in a supervisor of its own, or on a running server."""

import contextlib
import os
import signal
import sys
from collections.abc import Mapping

import orjson

from dsh_network.cli import attach, output
from dsh_network.host.config import ConfigStore
from dsh_network.protocol import argv, envelope, settings
from dsh_network.protocol.argv import Call
from dsh_network.protocol.errors import NetworkError


def run_job(call: Call) -> bytes:
    """The call's envelope."""
    store = ConfigStore()
    config = store.current()
    for problem in config.problems:
        output.complain(problem)
    # A variable that cannot be used stays in place where the file has no value, for `doctor` to report.
    result = _run(config.guarded(call), {**os.environ, **config.variables})
    return _with_host_facts(result, store.path) if call.verb == "doctor" else result


def _with_host_facts(result: bytes, config_path: str) -> bytes:
    from dsh_network.host import LAUNCHER

    reply = orjson.loads(result)
    if reply["ok"]:
        entry = reply["results"][0]
        entry |= {"configFile": config_path, "launcher": str(LAUNCHER)}
        entry["report"] += f"\nConfig file: {config_path}\nLauncher, for DSH_NETWORK_CLI: {LAUNCHER}"
    return orjson.dumps(reply)


def _run(call: Call, env: Mapping[str, str]) -> bytes:
    if call.cache_id is not None and call.verb in ("fetch", "http"):
        return _read_on(call, env)
    if call.port:
        return _send(attach.servers(call.port)[0], call, env)
    import trio

    return trio.run(_run_alone, call, env)


async def _run_alone(call: Call, env: Mapping[str, str]) -> bytes:
    import trio

    from dsh_network.supervisor.dispatch import dispatch
    from dsh_network.supervisor.services import open_services

    async def stop_on_sigterm() -> None:
        with trio.open_signal_receiver(signal.SIGTERM) as signals:
            await anext(signals)
        raise KeyboardInterrupt

    with contextlib.ExitStack() as stack:
        async with (
            open_services(settings.server_settings(env), is_server=False) as services,
            trio.open_nursery() as tasks,
        ):
            tasks.start_soon(stop_on_sigterm)
            if call.verb in ("fetch", "http"):
                services.pages.warm(1)  # it starts while the request is on its way
            if call.verb == "download" and sys.stderr.isatty():
                from dsh_network.cli.terminal import download_bar

                services.on_progress = stack.enter_context(download_bar())
            result = envelope.envelope(*await dispatch(services, call, settings.call_settings(env)))
            tasks.cancel_scope.cancel()
    return result


def _read_on(call: Call, env: Mapping[str, str]) -> bytes:
    """Ask each of this user's servers until one knows the cache id."""
    problem = f"unknown cacheId {call.cache_id}: no server is running; ids come from `dsh-network server`"
    result = envelope.envelope(envelope.failure(call.verb, NetworkError("unknown_cache_id", problem)), 0)
    for server in attach.servers(call.port):
        try:
            result = _send(server, call, env)
        except NetworkError:
            if call.port:
                raise
            continue
        if orjson.loads(result)["results"][0].get("errorCode") != "unknown_cache_id":
            break
    return result


def _send(server: attach.Server, call: Call, env: Mapping[str, str]) -> bytes:
    names = (each.variable for each in settings.declarations(settings.CallSettings))
    call_env = {name: env[name] for name in names if name in env}
    if workspace := call_env.get(name := settings.PREFIX + "WORKSPACE_DIR"):
        call_env[name] = os.path.abspath(os.path.expanduser(workspace))  # the server has another working directory
    job = orjson.dumps({"argv": argv.to_argv(call), "env": call_env})
    return server.request("POST", "/invoke", job, argv.timeout_ms(call, settings.call_settings(env)) / 1000)
