import json

import pytest

from dsh_network import Client


@pytest.fixture(autouse=True)
def config_file(tmp_path, monkeypatch):
    path = tmp_path / "settings" / "dsh-network.json"
    path.parent.mkdir()
    monkeypatch.setenv("DSH_NETWORK_CONFIG_FILE", str(path))
    return path


@pytest.fixture
def write_config(config_file):
    return lambda **fields: config_file.write_text(json.dumps(fields))


@pytest.fixture
def net(server):
    """On the shared server, allowed to reach the test's origin."""
    with Client(port=server.port, allow_private_network=True) as net:
        yield net
