"""Health, recent calls and metrics, from every node at once."""

from collections.abc import Iterable
from concurrent.futures import wait

from dsh_network.fleet.keeper import problem_in
from dsh_network.fleet.view import View
from dsh_network.host.plan import Json

REPORT_SECONDS = 5
RECENT_CALLS = 100


def health(view: View) -> Json:
    reports, problems = _ask_all(view, "health")
    nodes = reports | {node: {"ok": False, "error": problem} for node, problem in problems.items()}
    calls = {name: sum(each["calls"][name] for each in reports.values()) for name in ("inFlight", "total", "failed")}
    return {"ok": all(each["ok"] for each in nodes.values()), "calls": calls, "nodes": nodes}


def recent(view: View) -> Json:
    calls = [call | {"node": node} for node, each in _ask_all(view, "recent")[0].items() for call in each["calls"]]
    return {"calls": sorted(calls, key=lambda call: -call["at"])[:RECENT_CALLS]}


def metrics(view: View) -> str:
    from prometheus_client import generate_latest
    from prometheus_client.core import GaugeMetricFamily, Metric
    from prometheus_client.parser import text_string_to_metric_families
    from prometheus_client.registry import Collector

    reports, problems = _ask_all(view, "metrics")
    up = GaugeMetricFamily("dsh_network_node_up", "1 if the node answered", labels=["node"])
    for node in (*reports, *problems):
        up.add_metric([node], node in reports)
    families: dict[str, Metric] = {up.name: up}
    for node, report in reports.items():
        for family in text_string_to_metric_families(report["text"]):
            merged = families.setdefault(family.name, Metric(family.name, family.documentation, family.type))
            merged.samples += [each._replace(labels={"node": node, **each.labels}) for each in family.samples]

    class Merged(Collector):
        def collect(self) -> Iterable[Metric]:
            return families.values()

    return generate_latest(Merged()).decode()


def _ask_all(view: View, kind: str) -> tuple[dict[str, Json], dict[str, str]]:
    """By node: the reports, and why the other nodes gave none."""
    view.check()
    nodes = view.nodes
    references = {node: member.actor.report.remote(kind) for node, member in nodes.ready.items()}
    futures = {node: reference.future() for node, reference in references.items()}
    answered = wait(futures.values(), REPORT_SECONDS).done
    reports, problems = {}, {node: member.problem for node, member in nodes.members.items() if member.problem}
    for node, future in futures.items():
        if future not in answered:
            problems[node] = f"it gave no answer in {REPORT_SECONDS} s"
        elif problem := problem_in(future.exception() or future.result()):
            problems[node] = problem
        else:
            reports[node] = future.result()
    return reports, problems
