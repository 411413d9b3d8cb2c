"""HTML to Markdown: a page's main content, or all that is visible."""

from dsh_network.protocol.messages.convert import Format
from dsh_network.workers.convert.html.links import link_list
from dsh_network.workers.convert.html.page import Page
from dsh_network.workers.convert.html.write import Writer
from dsh_network.workers.convert.rendered import Rendered


def render_html(page: str | bytes, url: str, format: Format) -> Rendered:
    source = page if isinstance(page, bytes) else page.encode(errors="replace")
    parsed = Page(source, url)
    labels = parsed.links.labels()
    if format == "raw":
        return Rendered(page if isinstance(page, str) else page.decode(), parsed.title, link_list(labels, ()))
    layout = parsed.layout(menus=format == "page")
    writer = Writer(layout, parsed.links, [True] * len(layout.texts))
    return Rendered(writer.document(), parsed.title, link_list(labels, writer.urls))


def render_fragment(html: str, url: str) -> str:
    parsed = Page(html.encode(errors="replace"), url)
    layout = parsed.layout(menus=True)
    return Writer(layout, parsed.links, [True] * len(layout.texts)).document()
