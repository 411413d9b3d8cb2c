"""A tool's result as its card takes it."""

from dsh_network.host.plan import Json
from dsh_network.host.tools import ToolResult

# dsh keeps a card's data in the session log, and a page may have thousands of links.
SHOWN_LINKS = 40


def for_card(result: ToolResult) -> Json:
    meta = result.meta
    if "links" in meta:
        meta = meta | {"links": meta["links"][:SHOWN_LINKS], "linkCount": len(meta["links"])}
    return {"text": result.text, "meta": meta, "isError": result.is_error}
