"""Hands a body to the reader of its type. Each reader is imported when it is first needed."""

from collections.abc import Callable

from dsh_network.protocol.messages.convert import Convert, Format
from dsh_network.workers import decoding
from dsh_network.workers.convert.rendered import Rendered
from dsh_network.workers.convert.sniffing import TextType, sniff

# A page with less text may be waiting for its scripts.
SHORT_PAGE_CHARS = 200
SHORT_PAGE_NOTE = "The page has very little text; it may need JavaScript to render, which fetch does not run"


def render(body: bytes, job: Convert, format: Format) -> Rendered:
    if job.kind == "document":
        from dsh_network.workers.convert.documents import render_document

        return render_document(body, job.content_type, job.max_chars)
    utf8 = decoding.to_utf8(body, job.content_type)
    return _READERS[sniff(utf8, job.content_type, job.url)](utf8, job, format)


def _html(utf8: bytes, job: Convert, format: Format) -> Rendered:
    from dsh_network.workers.convert.html import render_html

    page = render_html(utf8, job.url, format)
    if len(page.text) < SHORT_PAGE_CHARS and page.cacheable:  # a shell or a wall is named already
        page.uncertainty.append(SHORT_PAGE_NOTE)
    return page


def _verbatim(utf8: bytes, job: Convert, format: Format) -> Rendered:
    return Rendered(utf8.decode(errors="replace"))


_READERS: dict[TextType, Callable[[bytes, Convert, Format], Rendered]] = {
    "html": _html,
    "feed": _verbatim,
    "json_feed": _verbatim,
    "markdown": _verbatim,
    "verbatim": _verbatim,
}
