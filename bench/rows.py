"""A row of the table: one figure, what it is held against, and what it cost."""

import dataclasses
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Self

from bench.meter import Meter
from bench.tally import Tally


@dataclass
class Row:
    name: str
    figure: float | None = None
    unit: str = ""
    reference: float | None = None
    at_least: float | None = None
    at_most: float | None = None
    rate: float | None = None  # right answers a second
    p50_ms: float | None = None
    p99_ms: float | None = None
    cpu_ms: dict[str, float] = field(default_factory=dict)  # for each right answer, by process
    memory_mb: float | None = None
    cache_mb: float = 0
    f1: float | None = None
    right: int | None = None
    wrong: dict[str, int] = field(default_factory=dict)
    note: str = ""

    @property
    def met(self) -> bool | None:
        """None without a target. A figure that could not be measured misses."""
        if self.at_least is not None:
            return self.figure is not None and self.figure >= self.at_least
        if self.at_most is not None:
            return self.figure is not None and self.figure <= self.at_most
        return None

    def but(self, **changes: Any) -> Self:
        return dataclasses.replace(self, **changes)


def measured(name: str, pid: int, run: Callable[[], Tally], cache_bytes: Callable[[], int] = int) -> Row:
    """Run a load, and meter the processes that serve it."""
    meter = Meter(pid)
    tally = run()
    cpu_ms = {role: seconds * 1000 / tally.right for role, seconds in meter.cpu_seconds().items() if tally.right}
    return Row(
        name,
        rate=tally.rate,
        p50_ms=tally.p50_ms,
        p99_ms=tally.p99_ms,
        cpu_ms=cpu_ms,
        memory_mb=meter.memory_bytes() / 1e6,
        cache_mb=cache_bytes() / 1e6,
        right=tally.right,
        wrong=tally.wrong,
    )
