"""How well, and at what cost, each extractor finds the main content of WCXB's pages.

    python -m bench.quality [--pages FOLDER] [--every N] [--json] [SYSTEM ...]

The shipped model was trained on these pages, so its figure here flatters it. `python -m training.train --check`
gives the cross-validated one.
"""

import argparse
import gzip
import json
import os
import re
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterable
from io import BytesIO
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from lxml import etree
from markdown_it import MarkdownIt

HALF_LOST = 0.5
WORD = re.compile(r"\w+")
COMMONMARK = MarkdownIt("commonmark", {"maxNesting": 100}).enable("table")

Extractor = Callable[[bytes, str], str]


class Score(NamedTuple):
    f1: float
    precision: float
    recall: float


def visible_text(markdown: str) -> str:
    """What a reader of the rendered Markdown sees: no link targets and no images."""
    root = etree.fromstring(f"<body>{COMMONMARK.render(markdown)}".encode(), etree.HTMLParser(encoding="utf-8"))
    return "".join(root.itertext())


def score(markdown: str, truth_text: str) -> Score:
    """Compares bags of words. Where the truth is empty, only an empty answer is right."""
    found = Counter(WORD.findall(visible_text(markdown).lower()))
    wanted = Counter(WORD.findall(truth_text.lower()))
    if not wanted and not found:
        return Score(1.0, 1.0, 1.0)
    shared = (found & wanted).total()
    return Score(
        2 * shared / (found.total() + wanted.total()), shared / (found.total() or 1), shared / (wanted.total() or 1)
    )


def read_records(folder: Path) -> list[dict]:
    with gzip.open(folder / "truth.jsonl.gz") as lines:
        records = [json.loads(line) for line in lines]
    return [record | {"url": record["url"] or "", "text": record["text"] or ""} for record in records]


def read_source(folder: Path, record: dict) -> bytes:
    return gzip.decompress((folder / "html" / f"{record['id']}.html.gz").read_bytes())


def summary(scored: Iterable[tuple[dict, Score]]) -> dict[str, dict[str, float]]:
    """Means for each page type, for the pages that have a main text at all, and for every page."""
    groups: dict[str, list[Score]] = {}
    for record, each in scored:
        for name in [record["type"], "with a main text", "all"] if record["text"] else ["all"]:
            groups.setdefault(name, []).append(each)
    return {
        name: {
            "pages": len(scores),
            **{field: fmean(getattr(each, field) for each in scores) for field in Score._fields},
            "half_lost": fmean(each.recall < HALF_LOST for each in scores),
        }
        for name, scores in sorted(groups.items(), key=lambda group: len(group[1]))
    }


def table(rows: dict[str, dict[str, float]]) -> str:
    lines = ["| Pages | Count | F1 | Precision | Recall | Half lost |", "|---|---|---|---|---|---|"]
    lines += [
        "| {} | {pages} | {f1:.3f} | {precision:.3f} | {recall:.3f} | {half_lost:.1%} |".format(name, **row)
        for name, row in rows.items()
    ]
    return "\n".join(lines)


def ours() -> Extractor:
    from dsh_network.workers.convert.html import render_html

    return lambda page, url: render_html(page, url, "markdown").text


def trafilatura() -> Extractor:
    from trafilatura import extract

    return lambda page, url: extract(page.decode(), url=url, output_format="markdown", include_links=True) or ""


def resiliparse() -> Extractor:
    from resiliparse.extract.html2text import extract_plain_text

    return lambda page, _: extract_plain_text(page.decode(), main_content=True)


def markitdown() -> Extractor:
    from markitdown import StreamInfo
    from markitdown.converters import HtmlConverter

    return lambda page, _: HtmlConverter().convert(BytesIO(page), StreamInfo(charset="utf-8")).markdown


SYSTEMS = {"dsh-network": ours, "trafilatura": trafilatura, "resiliparse": resiliparse, "markitdown": markitdown}


def measure(extract: Extractor, folder: Path, records: list[dict]) -> dict:
    """Each page is read once, next to lxml's parse of it, so that no cache and no change of load bends the ratio."""
    extract(read_source(folder, records[-1]), records[-1]["url"])  # imports are not timed
    answers = []
    parsing = extracting = 0.0
    for record in records:
        page = read_source(folder, record)
        start = time.process_time()
        etree.fromstring(page, etree.HTMLParser(encoding="utf-8"))
        parsed = time.process_time()
        answers.append(extract(page, record["url"]))
        extracting += time.process_time() - parsed
        parsing += parsed - start
    scored = [(record, score(answer, record["text"])) for record, answer in zip(records, answers, strict=True)]
    return {"ms_a_page": 1000 * extracting / len(records), "times_lxml": extracting / parsing, "types": summary(scored)}


def main() -> None:
    corpus = Path(os.environ.get("DSH_NETWORK_CORPUS") or Path(__file__).parents[2] / "shared" / "corpus")
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("systems", nargs="*", metavar="SYSTEM", help=f"any of {', '.join(SYSTEMS)}; all by default")
    parser.add_argument("--pages", type=Path, default=corpus / "pages", help="holds truth.jsonl.gz and html/")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="use every Nth page")
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    if not (options.pages / "truth.jsonl.gz").is_file():
        parser.error(f"{options.pages} holds no truth.jsonl.gz; give --pages or set DSH_NETWORK_CORPUS")
    if unknown := set(options.systems) - set(SYSTEMS):
        parser.error(f"unknown system: {', '.join(sorted(unknown))}")
    records = read_records(options.pages)[:: max(options.every, 1)]
    results = {}
    for name in options.systems or SYSTEMS:
        try:
            extract = SYSTEMS[name]()
        except ImportError as error:
            print(f"{name} is skipped: {error}", file=sys.stderr)
            continue
        results[name] = result = measure(extract, options.pages, records)
        if not options.json:
            cost = "{ms_a_page:.2f} ms of CPU a page, {times_lxml:.2f} times lxml's parse".format(**result)
            print(f"{name}: {cost}\n\n{table(result['types'])}\n", flush=True)
    if options.json:
        print(json.dumps(results, indent=2))


if __name__ == "__main__":
    main()
