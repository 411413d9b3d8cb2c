"""Counts and times, kept in plain numbers on the hot path. Labels come from fixed sets."""

import time
from bisect import bisect_left
from collections import defaultdict, deque
from typing import NamedTuple

BUCKET_SECONDS = (0.001, 0.005, 0.025, 0.1, 0.25, 1.0, 2.5, 10.0, 30.0)
RECENT_CALLS = 100


class Histogram:
    __slots__ = ("counts", "seconds")

    def __init__(self) -> None:
        self.counts = [0] * (len(BUCKET_SECONDS) + 1)
        self.seconds = 0.0

    def add(self, seconds: float) -> None:
        self.counts[bisect_left(BUCKET_SECONDS, seconds)] += 1
        self.seconds += seconds


class PastCall(NamedTuple):
    id: int
    at: float
    verb: str
    url: str | None
    outcome: str
    seconds: float


class Metrics:
    def __init__(self) -> None:
        self.started = time.monotonic()
        self.calls: defaultdict[tuple[str, str], Histogram] = defaultdict(Histogram)  # by verb and outcome
        self.stages: defaultdict[str, Histogram] = defaultdict(Histogram)
        self.recent: deque[PastCall] = deque(maxlen=RECENT_CALLS)

    def add_call(self, call: PastCall) -> None:
        self.calls[call.verb, call.outcome].add(call.seconds)
        self.recent.append(call)

    def end_stage(self, stage: str, began: float) -> float:
        """Takes and returns `time.monotonic()`, so that one stage's end is the next one's start."""
        now = time.monotonic()
        self.stages[stage].add(now - began)
        return now
