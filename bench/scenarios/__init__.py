"""Every scenario, by name. Its docstring is its line in the help."""

from collections.abc import Callable

from bench.rig import Rig
from bench.rows import Row
from bench.scenarios import throughput, timings

Scenario = Callable[[Rig], list[Row]]

GROUPS: dict[str, dict[str, Scenario]] = {
    "core": {
        "pages": throughput.pages,
        "https": throughput.https,
        "small": throughput.small,
        "again": throughput.again,
        "slices": throughput.slices,
        "files": timings.files,
        "altcha": timings.altcha,
        "start": timings.start,
    },
}
DEFAULT = ("core",)
SCENARIOS = {name: scenario for group in GROUPS.values() for name, scenario in group.items()}
