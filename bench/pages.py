"""The HTML pages that are served, and the yardstick that they give."""

import gzip
import json
import math
import random
import statistics
import time
from pathlib import Path
from typing import Any, NamedTuple

from lxml import etree

from bench.children import Unavailable
from tests.support.corpus import CORPUS

CORPUS_STEP = 5
# Each page is fetched and scored once before a scenario is timed.
MAX_OWN_PAGES = 1000
ENDINGS = (".html", ".htm", ".xhtml", ".html.gz", ".htm.gz")
YARDSTICK_PASSES = 5
NO_CORPUS = "the corpus is absent: set DSH_NETWORK_CORPUS"


class Page(NamedTuple):
    path: str  # at the origin
    html: bytes
    truth: dict[str, Any] | None = None


def from_corpus() -> list[Page]:
    folder = CORPUS / "pages"
    if not folder.is_dir():
        raise Unavailable(f"{NO_CORPUS}, or give your own pages with --pages DIR")
    with gzip.open(folder / "truth.jsonl.gz", "rb") as lines:
        truths = sorted(map(json.loads, lines), key=lambda truth: truth["id"])[::CORPUS_STEP]
    return _mixed([Page(f"/utf8/{it['id']}.html", _read(folder / "html" / f"{it['id']}.html.gz"), it) for it in truths])


def from_folder(folder: Path) -> list[Page]:
    files = sorted(path for path in folder.rglob("*") if path.name.lower().endswith(ENDINGS) and path.is_file())
    if not files:
        raise Unavailable(f"{folder} holds no file that ends in {', '.join(ENDINGS)}")
    step = math.ceil(len(files) / MAX_OWN_PAGES)
    return _mixed([Page(f"/own/{number}.html", _read(path)) for number, path in enumerate(files[::step])])


def yardstick(pages: list[Page]) -> float:
    """The pages a second that lxml parses on one core."""
    rates = []
    for _ in range(YARDSTICK_PASSES):
        began = time.perf_counter()
        for page in pages:
            etree.fromstring(page.html or b" ", etree.HTMLParser(encoding="utf-8"))
        rates.append(len(pages) / (time.perf_counter() - began))
    return statistics.median(rates)


def _read(path: Path) -> bytes:
    return gzip.decompress(path.read_bytes()) if path.suffix.lower() == ".gz" else path.read_bytes()


def _mixed(pages: list[Page]) -> list[Page]:
    # Neighbours are of one type, and a slow system sees only the first pages in its time.
    random.Random(0).shuffle(pages)
    return pages
