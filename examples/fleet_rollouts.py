"""Parallel rollouts on Ray, all through one web service. Those that want the same page share one request for it.

Run: python examples/fleet_rollouts.py    (needs the extra `ray`; starts a Ray of its own, on this machine)
"""

import os
import re

import ray
from demo_site import running_site

from dsh_network.fleet import Fleet, stop_fleet

ROLLOUTS = 40
PAGES = 5
NAME = "example"


@ray.remote
def rollout(net: Fleet, url: str) -> str:
    """One episode. A script stands in for the model, which would be given `net.tools()`."""
    page = net.call_tool("web_fetch", {"url": url})
    found = net.call_tool("web_fetch", {"cacheId": page.meta["cacheId"], "find": "first lit"})
    return re.findall(r"first lit in (\d+)", found.text)[0]


def main() -> None:
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    ray.init(os.environ.get("RAY_ADDRESS", "local"))
    # The demo site is on loopback, which is refused by default.
    with running_site() as site, Fleet(name=NAME, allow_private_network=True) as net:
        try:
            years = ray.get([rollout.remote(net, f"{site.url}/page/{each % PAGES}") for each in range(ROLLOUTS)])
        finally:
            stop_fleet(NAME)
    print(f"{years.count('1887')} rollouts found the year 1887, with {len(site.requests)} requests to the site")


if __name__ == "__main__":
    main()
