import os
import sys
from xml.etree import ElementTree

import psutil
import pytest

from bench import children, report
from bench.rows import Row
from bench.scenarios.wide import growth
from tests.support.server import wait_until


@pytest.mark.parametrize(
    ("row", "met"),
    [
        (Row("", 5), None),
        (Row("", 5, at_least=5), True),
        (Row("", 4.9, at_least=5), False),
        (Row("", 5.1, at_most=5), False),
        (Row("", None, at_most=5), False),
        (Row("", 1, at_most=5, wrong={"timeout": 1}, allows_wrong=False), False),
    ],
)
def test_a_target_is_met_only_by_a_true_figure(row, met):
    assert row.met is met


def test_growth_is_that_of_the_worst_way():
    assert growth(Row("", times_ms={"CLI": [300, 400], "port": [2, 200], "MCP": [3, None]})) == 10


def test_the_table_and_the_plot_show_a_miss_and_its_wrong_answers():
    rows = [Row("a <page>", 0.5, "yardsticks", at_least=0.6, wrong={"cache hit": 1200})]
    assert "MISSED" in report.table(rows)
    assert "not counted: 1,200 cache hit" in report.table(rows)
    assert "a <page>" in ElementTree.fromstring(report.plot(rows)).itertext()


@pytest.mark.skipif(os.name != "posix", reason="the harness uses process groups")
def test_an_interrupt_ends_a_child_and_its_children():
    sleeper = [sys.executable, "-c", "import time; time.sleep(60)"]
    parent = f"import subprocess as s; child = s.Popen({sleeper!r}); print(child.pid, flush=True); child.wait()"
    with pytest.raises(KeyboardInterrupt), children.running([sys.executable, "-c", parent]) as child:
        grandchild = psutil.Process(children.ready_line(child))
        raise KeyboardInterrupt
    assert child.returncode is not None
    wait_until(lambda: _has_ended(grandchild))


def _has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
