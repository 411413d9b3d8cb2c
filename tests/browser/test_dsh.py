"""Runs `inside_dsh.py` in a network namespace that has loopback alone, so that dsh can reach nobody."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.browser import needs

SECONDS = 900


@pytest.mark.timeout(SECONDS)
def test_the_plugin_in_the_real_dsh():
    for name in ("dsh", "pnpm"):
        needs.program(name)
    needs.chromium()
    isolated = [needs.program("unshare"), "--map-root-user", "--net", "sh", "-c", '"$0" link set lo up && exec "$@"']
    isolated.append(needs.program("ip"))
    if subprocess.run([*isolated, "true"], capture_output=True).returncode:
        needs.missing("the right to make a network namespace")
    scenarios = [
        sys.executable,
        "-m",
        "pytest",
        "-q",
        "-p",
        "no:cacheprovider",
        Path(__file__).with_name("inside_dsh.py"),
    ]
    done = subprocess.run([*isolated, *scenarios], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    assert done.returncode == 0, done.stdout
    assert "skipped" not in done.stdout.splitlines()[-1]
