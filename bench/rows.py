"""A row of the table: one figure, what it is held against, and what it cost."""

import dataclasses
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Self

from bench.meter import Meter
from bench.port import Port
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
    cache_mb: float | None = None
    f1: float | None = None
    right: int | None = None
    wrong: dict[str, int] = field(default_factory=dict)
    note: str = ""

    allows_wrong: bool = True  # False where failing would flatter the figure
    times_ms: dict[str, list[float | None]] = field(default_factory=dict)  # by way of calling, then by size

    @classmethod
    def of(cls, name: str, tally: Tally) -> Self:
        return cls(
            name, rate=tally.rate, p50_ms=tally.p50_ms, p99_ms=tally.p99_ms, right=tally.right, wrong=tally.wrong
        )

    @property
    def memory_less_cache_mb(self) -> float | None:
        return None if self.memory_mb is None or self.cache_mb is None else self.memory_mb - self.cache_mb

    @property
    def met(self) -> bool | None:
        """None without a target. A figure that could not be measured misses."""
        if self.at_least is None and self.at_most is None:
            return None
        if self.figure is None or (self.wrong and not self.allows_wrong):
            return False
        return (self.at_least or 0) <= self.figure <= (self.at_most or self.figure)

    def but(self, **changes: Any) -> Self:
        return dataclasses.replace(self, **changes)


def measured(name: str, pid: int, run: Callable[[], Tally]) -> Row:
    """Run a load, and meter the processes that serve it."""
    meter = Meter(pid)
    tally = run()
    cpu_ms = {role: seconds * 1000 / tally.right for role, seconds in meter.cpu_seconds().items() if tally.right}
    return Row.of(name, tally).but(cpu_ms=cpu_ms, memory_mb=meter.memory_bytes() / 1e6)


def measured_product(name: str, port: Port, run: Callable[[], Tally]) -> Row:
    return measured(name, port.pid, run).but(cache_mb=port.cache_bytes() / 1e6)
