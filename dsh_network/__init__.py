"""Web search, fetch-to-Markdown, HTTP and downloads for LLM agents.

with Client() as net:
    text = net.read("https://example.com")
"""

# Every worker process imports this file, so it imports nothing, not even typing, until a name is asked for.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from dsh_network.host.client.asynchronous import AsyncClient
    from dsh_network.host.client.blocking import Client
    from dsh_network.host.client.results import (
        Download,
        Heading,
        Hit,
        Link,
        Outcome,
        Page,
        Passage,
        Portal,
        Response,
        SearchResult,
        Sitemap,
    )
    from dsh_network.host.errors import (
        BlockedError,
        CallError,
        ContentError,
        DeadlineError,
        InputError,
        OriginError,
        SearchError,
        ServerError,
    )
    from dsh_network.host.tools import ToolResult
    from dsh_network.protocol.errors import NetworkError

__all__ = [
    "AsyncClient", "BlockedError", "CallError", "Client", "ContentError", "DeadlineError", "Download", "Heading", "Hit",
    "InputError", "Link", "NetworkError", "OriginError", "Outcome", "Page", "Passage", "Portal", "Response",
    "SearchError", "SearchResult", "ServerError", "Sitemap", "ToolResult",
]  # fmt: skip

# The cheapest to import come first.
_HOMES = ("host.errors", "host.client.results", "host.tools", "host.client.blocking", "host.client.asynchronous")

if not TYPE_CHECKING:  # a type checker would let any misspelt name through

    def __getattr__(name):
        from importlib import import_module

        if name == "__version__":
            return import_module("dsh_network.protocol").VERSION
        for home in _HOMES if name in __all__ else ():
            if value := getattr(import_module(f"dsh_network.{home}"), name, None):
                return value
        raise AttributeError(f"module 'dsh_network' has no attribute {name!r}")

    def __dir__():
        return [*__all__, "__version__"]
