"""One web service for a whole Ray cluster.

with Fleet() as net:
    text = net.read("https://example.com")
"""

from importlib.util import find_spec

if not find_spec("ray"):
    raise ModuleNotFoundError("dsh_network.fleet needs Ray: install dsh-network[ray]", name="ray")

from dsh_network.fleet.clients import AsyncFleet, Fleet
from dsh_network.fleet.keeper import stop_fleet

__all__ = ["AsyncFleet", "Fleet", "stop_fleet"]
