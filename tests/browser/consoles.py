"""A real `dsh-network console` process."""

import contextlib
import http.client
import json
import os
import subprocess
from urllib.parse import urlsplit

from tests.support.server import CLI, variables


class Console:
    def __init__(self, process, config_file):
        self.process = process
        self.config_file = config_file
        self.url = process.stdout.readline().strip()
        self.port = urlsplit(self.url).port
        self.token = self.url.partition("token=")[2]

    def request(self, method, path, body=None, headers=None):
        """Returns (status, headers, text). A header whose value is None is left out."""
        headers = {"Authorization": f"Bearer {self.token}", **(headers or {})}
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=90)) as connection:
            body = json.dumps(body) if isinstance(body, dict) else body
            connection.request(method, path, body, {name: value for name, value in headers.items() if value})
            response = connection.getresponse()
            return response.status, response.headers, response.read().decode()

    def json(self, method, path, body=None, headers=None):
        status, _, text = self.request(method, path, body, headers)
        return status, json.loads(text)

    def store(self, **fields):
        self.config_file.write_text(json.dumps(fields))

    def stored(self):
        return json.loads(self.config_file.read_text())


@contextlib.contextmanager
def running_console(folder, argv=("--no-open",), env=None):
    """`folder` is its TMPDIR, so it finds only the supervisors that a test starts there."""
    config_file = folder / "settings.json"
    environment = {**os.environ, "TMPDIR": str(folder), **variables(config_file=config_file), **(env or {})}
    command = [*CLI, "console", *argv]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment, cwd=folder) as process:
        try:
            yield Console(process, config_file)
        finally:
            process.terminate()
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(20)
            process.kill()
