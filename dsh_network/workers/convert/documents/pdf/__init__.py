"""PDF. pdf-inspector lays out each page; its work is checked against the page's text, and pypdf reads what it cannot."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import pdf_inspector
from pdf_inspector import PageMarkdown, TextItem

from dsh_network.workers.convert import markdown
from dsh_network.workers.convert.documents import refusals
from dsh_network.workers.convert.documents.flow import Flow
from dsh_network.workers.convert.documents.pdf import checks
from dsh_network.workers.convert.documents.pdf.second_reader import SecondReader
from dsh_network.workers.convert.documents.pdf.streams import refuse_bombs
from dsh_network.workers.convert.documents.pdf.write import PageWriter
from dsh_network.workers.convert.rendered import Rendered

# A longer file is looked at in growing batches of pages, until there is text enough.
FIRST_BATCH_PAGES = 200
# A pictured page with fewer letters has at most a running head. A file with fewer has at most a scanner's stamp.
MIN_PAGE_LETTERS = 300
MIN_FILE_LETTERS = 50
MAX_NAMED_RANGES = 50

_PROBLEMS = {
    "scanned": "The PDF is partly scanned, and fetch does no OCR; not read",
    "garbled": "The PDF has fonts that do not say which letters they draw; not read",
    "damaged": "The PDF is damaged, or has drawings too complex to read; not read",
    "suspect": "The PDF has unusual fonts, so letters may be wrong",
}


@dataclass
class _Page:
    number: int
    items: list[TextItem] = field(default_factory=list)
    layout: PageMarkdown | None = None


def read(data: bytes, max_chars: int) -> Rendered:
    refuse_bombs(data)
    second = SecondReader(data)
    warnings = []
    try:
        summary = pdf_inspector.detect_pdf_bytes(data)
        title, count = summary.title or "", summary.page_count
        pages = _laid_out(data, count, max_chars, second)
    except ValueError:
        title, count = second.summary()
        pages = map(_Page, range(1, count + 1))
        warnings.append("The PDF is damaged or unusual, and was read without its headings and tables")

    flow = Flow(max_chars)
    writer = PageWriter(flow)
    problems: dict[str, list[int]] = {problem: [] for problem in _PROBLEMS}
    texts = set()
    for page in pages:
        if count > 1:
            flow.block(f"<!-- Page {page.number} -->")
        text, problem = _write(page, second, writer)
        texts.add(text)
        if problem:
            problems[problem].append(page.number)
        if flow.full:
            break
    if not flow.full:
        _refuse_if_unread(problems, sum(map(checks.letters, texts)))
    warnings += [f"{_PROBLEMS[problem]}: {_named(numbers)}" for problem, numbers in problems.items() if numbers]
    return Rendered(flow.text() if any(texts) else "", markdown.squeeze(title), warnings=warnings)


def _laid_out(data: bytes, count: int, max_chars: int, second: SecondReader) -> Iterator[_Page]:
    done = 0
    while done < count:
        pages = _enough_pages(data, done, count, max_chars)
        indexes = [page.number - 1 for page in pages]
        # The layout surveys the fonts of the whole file, whichever pages it is asked for.
        excerpt = second.excerpt(indexes) if count > max(FIRST_BATCH_PAGES, 4 * len(pages)) else None
        result = pdf_inspector.extract_pages_markdown_bytes(excerpt or data, None if excerpt else indexes)
        for page, layout in zip(pages, result.pages, strict=True):
            page.layout = layout
            yield page
        done += len(pages)


def _enough_pages(data: bytes, done: int, count: int, max_chars: int) -> list[_Page]:
    pages: list[_Page] = []
    size = 0
    while (first := done + len(pages) + 1) <= count:
        last = min(first + max(FIRST_BATCH_PAGES, len(pages)) - 1, count)
        batch = {number: _Page(number) for number in range(first, last + 1)}
        for item in pdf_inspector.extract_text_with_positions_bytes(data, list(batch)):
            if item.page in batch:
                batch[item.page].items.append(item)
        for page in batch.values():
            pages.append(page)
            size += sum(len(item.text) for item in page.items)
            if size > 1.25 * max_chars:  # the layout drops a little, such as dot leaders
                return pages
    return pages


def _write(page: _Page, second: SecondReader, writer: PageWriter) -> tuple[str, str]:
    """The page's text as it was read, and what was wrong with it."""
    texts = [item for item in page.items if item.item_type == "text"]
    source = page.layout.markdown if page.layout else ""
    problem = ""
    if source.strip():
        flat = checks.flat(source)
        crossings = checks.column_crossings(texts, source, flat)
        stored = second.page_text(page.number - 1) if crossings else None
        if stored and checks.is_in_column_order(stored, crossings) and checks.letters(stored) > 0.9 * len(flat):
            writer.reordered(stored, source, texts)
        else:
            writer.laid_out(source, texts)
            writer.plain("\n".join(checks.left_out(texts, flat)))
    else:
        reason = page.layout.ocr_reason if page.layout else None
        stored = second.page_text(page.number - 1)
        source = stored or "\n".join(item.text for item in texts)
        is_pictured = reason in ("scanned", "vector_text") or (not source and second.has_picture(page.number - 1))
        if checks.is_garbled(source):
            source, problem = "", "garbled"
        elif is_pictured and checks.letters(source) < MIN_PAGE_LETTERS:
            problem = "scanned"
        elif stored is None and not source:
            problem = "damaged"
        elif reason == "suspected_garbled_text":
            problem = "suspect" if source else "garbled"
        writer.plain(source)
    return source + writer.annotations(page.items, source), problem


def _refuse_if_unread(problems: dict[str, list[int]], letters: int) -> None:
    if letters < MIN_FILE_LETTERS:
        if problems["scanned"]:
            raise refusals.scanned()
        if problems["garbled"]:
            raise refusals.damaged("PDF", "its fonts do not say which letters they draw, so it needs OCR")
        if problems["damaged"]:
            raise refusals.damaged("PDF", "its pages are corrupt, or their drawings too complex to read")


def _named(numbers: list[int]) -> str:
    """Such as "pages 2, 5-9"."""
    ranges: list[list[int]] = []
    for number in numbers:
        if ranges and ranges[-1][-1] == number - 1:
            ranges[-1][1:] = [number]
        else:
            ranges.append([number])
    named = ", ".join("-".join(map(str, ends)) for ends in ranges[:MAX_NAMED_RANGES])
    return f"page{'s' * (len(numbers) > 1)} {named}{' and more' * (len(ranges) > MAX_NAMED_RANGES)}"
