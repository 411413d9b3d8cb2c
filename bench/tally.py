"""What came of a run of calls."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple, Self


class Tally(NamedTuple):
    seconds: float
    verdicts: Counter[str]
    p50_ms: float | None
    p99_ms: float | None

    @classmethod
    def of(cls, seconds: float, answers: Sequence[tuple[str, float]]) -> Self:
        """From each call's verdict and seconds. Only right answers have a latency."""
        times = sorted(took * 1000 for verdict, took in answers if verdict == "right")
        p50, p99 = (times[math.ceil(len(times) * share) - 1] if times else None for share in (0.5, 0.99))
        return cls(seconds, Counter(verdict for verdict, _ in answers), p50, p99)

    @property
    def right(self) -> int:
        return self.verdicts["right"]

    @property
    def wrong(self) -> dict[str, int]:
        return {verdict: count for verdict, count in self.verdicts.items() if count and verdict != "right"}

    @property
    def rate(self) -> float:
        return self.right / self.seconds
