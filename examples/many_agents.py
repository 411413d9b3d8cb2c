"""200 agents read at once through one client. Those that want the same page share one request for it.

Run: python examples/many_agents.py
"""

import asyncio

from demo_site import running_site

from dsh_network import AsyncClient

AGENTS = 200
PAGES = 20
READS_EACH = 10


async def agent(net: AsyncClient, site_url: str, number: int) -> list[str]:
    return [await net.read(f"{site_url}/page/{(number + step) % PAGES}") for step in range(READS_EACH)]


async def main() -> None:
    with running_site() as site:
        # The demo site is on loopback, which is refused by default.
        async with AsyncClient(allow_private_network=True) as net:
            texts = await asyncio.gather(*(agent(net, site.url, number) for number in range(AGENTS)))
    print(f"{len(texts)} agents read {sum(map(len, texts))} pages with {len(site.requests)} requests to the site")


if __name__ == "__main__":
    asyncio.run(main())
