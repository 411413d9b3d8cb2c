import os
import subprocess
import sys
import zipfile
from pathlib import Path

from tests.support.pages import article
from tests.support.server import CLI, PRIVATE

ROOT = Path(__file__).parents[1]


def test_the_wheel_holds_every_file_and_runs_outside_the_checkout(origin, tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site := tmp_path / "site")
        packed = set(wheel.namelist())
    files = (path for path in (ROOT / "dsh_network").rglob("*") if path.is_file() and path.suffix != ".pyc")
    assert {path.relative_to(ROOT).as_posix() for path in files} <= packed

    def run(*command):
        env = os.environ | {"PYTHONPATH": str(site)}
        return subprocess.check_output([*CLI, *command, "--text"], cwd=tmp_path, env=env, text=True, timeout=60)

    assert str(site) in run("doctor")
    assert run("fetch", origin.serve("/a", article()), PRIVATE).startswith("# Tides")
