"""The CPU time and memory of a process and all below it."""

import contextlib
from collections import defaultdict

import psutil

WORKER_PREFIX = "dsh_network.workers."


class Meter:
    """Counts CPU time from its making."""

    def __init__(self, pid: int) -> None:
        self._root = psutil.Process(pid)
        self._before = self._cpu_seconds()

    def cpu_seconds(self) -> dict[str, float]:
        """By role. `ended` is for processes that are gone, whose time has passed to their parents."""
        spent = self._cpu_seconds()
        for role, seconds in self._before.items():
            spent[role] -= seconds
        spent["ended"] += sum(seconds for role, seconds in spent.items() if seconds < 0 and role != "ended")
        return {role: seconds for role, seconds in spent.items() if seconds > 0}

    def memory_bytes(self) -> int:
        """PSS, or USS where the system has none."""
        total = 0
        for process in self._tree():
            with contextlib.suppress(psutil.Error):
                memory = process.memory_full_info()
                total += getattr(memory, "pss", memory.uss)
        return total

    def _tree(self) -> list[psutil.Process]:
        return [self._root, *self._root.children(recursive=True)]

    def _cpu_seconds(self) -> defaultdict[str, float]:
        spent: defaultdict[str, float] = defaultdict(float)
        for process in self._tree():
            with contextlib.suppress(psutil.Error):
                times = process.cpu_times()
                spent[_role(process.cmdline())] += times.user + times.system
                spent["ended"] += times.children_user + times.children_system
        return spent


def _role(command: list[str]) -> str:
    for word in command:
        if word.startswith(WORKER_PREFIX):
            return word.removeprefix(WORKER_PREFIX)
    if "dsh_network" not in command:
        return "peer"
    return "supervisor" if "server" in command else "host"
