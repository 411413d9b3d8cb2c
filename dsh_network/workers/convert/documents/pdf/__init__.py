"""PDF. pdf-inspector lays out each page, its work is checked, and pypdf reads what it cannot."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import pdf_inspector
from pdf_inspector import PageMarkdown, TextItem

from dsh_network.workers.convert import markdown
from dsh_network.workers.convert.documents import refusals
from dsh_network.workers.convert.documents.flow import Flow
from dsh_network.workers.convert.documents.pdf import checks, columns
from dsh_network.workers.convert.documents.pdf.second_reader import SecondReader
from dsh_network.workers.convert.documents.pdf.streams import refuse_bombs
from dsh_network.workers.convert.documents.pdf.write import PageWriter
from dsh_network.workers.convert.rendered import Rendered

# A longer file is looked at in growing batches of pages, until there is text enough.
FIRST_BATCH_PAGES = 200
# A pictured page with fewer letters has at most a running head. A file with fewer has at most a scanner's stamp.
MIN_PAGE_LETTERS = 300
MIN_FILE_LETTERS = 50
# The second reader replaces the layout only if it finds about as much text.
MIN_REREAD_SHARE = 0.95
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
    flow = Flow(max_chars)
    writer = PageWriter(flow)
    warnings = []
    try:
        summary = pdf_inspector.detect_pdf_bytes(data)
        title, count = summary.title or "", summary.page_count
        pages = _laid_out(data, count, max_chars, second, writer)
    except ValueError:
        title, count = second.summary()
        pages = map(_Page, range(1, count + 1))
        warnings.append("The PDF is damaged or unusual, and was read without its headings and tables")

    problems: dict[str, list[int]] = {problem: [] for problem in _PROBLEMS}
    texts = set()
    has_sound_page = False
    for page in pages:
        if count > 1:
            flow.block(f"<!-- Page {page.number} -->")
        text, problem = _write(page, second, writer)
        texts.add(text)
        has_sound_page |= bool(text) and not problem
        if problem:
            problems[problem].append(page.number)
        if flow.full:
            break
    if not has_sound_page and not flow.full:
        _refuse_if_unread(problems, sum(map(checks.letters, texts)))
    warnings += [f"{_PROBLEMS[problem]}: {_named(numbers)}" for problem, numbers in problems.items() if numbers]
    return Rendered(flow.text() if any(texts) else "", markdown.squeeze(title), warnings=warnings)


def _laid_out(data: bytes, count: int, max_chars: int, second: SecondReader, writer: PageWriter) -> Iterator[_Page]:
    done = 0
    while done < count:
        pages = _enough_pages(data, done, count, max_chars)
        indexes = [page.number - 1 for page in pages]
        # The layout surveys the fonts of the whole file, whichever pages it is asked for.
        excerpt = second.excerpt(indexes) if count > max(FIRST_BATCH_PAGES, 4 * len(pages)) else None
        result = pdf_inspector.extract_pages_markdown_bytes(excerpt or data, None if excerpt else indexes)
        writer.learn_words(" ".join(layout.markdown for layout in result.pages))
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
            if size > 2 * max_chars:  # the layout drops some, such as dot leaders
                return pages
    return pages


def _write(page: _Page, second: SecondReader, writer: PageWriter) -> tuple[str, str]:
    """The page's text as it was read, and what was wrong with it."""
    texts = [item for item in page.items if item.item_type == "text"]
    writer.start(page.items)
    if page.layout and page.layout.markdown.strip():
        source, problem = page.layout.markdown, ""
        _write_checked(page.number - 1, source, texts, second, writer)
    else:
        source, problem = _reread(page, texts, second)
        writer.plain(source)
    return source + writer.finish(source), problem


def _write_checked(index: int, source: str, texts: list[TextItem], second: SecondReader, writer: PageWriter) -> None:
    flat = checks.flat(source)
    faults = columns.find_faults(texts, checks.flat_prose(source) if "|---" in source else flat)
    if faults and (stored := second.page_text(index)):
        flat_stored = checks.flat(stored)
        if faults.are_mended_in(flat_stored) and len(flat_stored) > MIN_REREAD_SHARE * len(flat):
            writer.reordered(stored, source)
            return
    writer.laid_out(source)
    writer.plain("\n".join(checks.left_out(texts, flat)))


def _reread(page: _Page, texts: list[TextItem], second: SecondReader) -> tuple[str, str]:
    """For a page that the layout gave up on, or found empty."""
    reason = page.layout.ocr_reason if page.layout else None
    stored = second.page_text(page.number - 1)
    text = stored or "\n".join(item.text for item in texts)
    if checks.is_garbled(text):
        return "", "garbled"
    is_pictured = reason in ("scanned", "vector_text") or (not text and second.has_picture(page.number - 1))
    if is_pictured and checks.letters(text) < MIN_PAGE_LETTERS:
        return text, "scanned"
    if reason == "suspected_garbled_text":
        return text, "suspect" if text else "garbled"
    return text, "damaged" if stored is None and not text else ""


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
