"""Rows as a table, as JSON and as a plot."""

import dataclasses
import functools
import html
import json
import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from bench.rows import Row

SPLIT = ("supervisor", "fetch", "convert")
# The plot's geometry, in pixels. A bar ends at MOST_SHOWN times its target.
LABEL_WIDTH, TARGET_WIDTH, LINE_HEIGHT, MOST_SHOWN = 400, 140, 22, 3


def number(value: float | None) -> str:
    """Three digits, or all that stand before the point."""
    if value is None:
        return ""
    if value == int(value) or abs(value) >= 100:
        return f"{value:,.0f}"
    return f"{value:.{min(2 - math.floor(math.log10(abs(value))), 3)}f}"


def _figure(row: Row) -> str:
    return "" if row.figure is None else f"{number(row.figure)} {row.unit}".strip()


def _target(row: Row) -> str:
    if row.at_least is not None:
        return f">= {row.at_least:,g}"
    return "" if row.at_most is None else f"<= {row.at_most:,g}"


def _split(row: Row) -> str:
    return "/".join(number(row.cpu_ms.get(role, 0)) for role in SPLIT) if SPLIT[0] in row.cpu_ms else ""


def _times(way: str, row: Row) -> str:
    return " / ".join(number(ms) or "wrong" for ms in row.times_ms.get(way, ()))


COLUMNS: dict[str, Callable[[Row], str]] = {
    "scenario": lambda row: row.name,
    "right/s": lambda row: number(row.rate),
    "figure": _figure,
    "reference": lambda row: "" if row.reference is None else f"{row.reference:,g}",
    "target": _target,
    "met": lambda row: {True: "met", False: "MISSED", None: ""}[row.met],
    "p50 ms": lambda row: number(row.p50_ms),
    "p99 ms": lambda row: number(row.p99_ms),
    "CPU ms": lambda row: number(sum(row.cpu_ms.values()) or None),
    "sup./fetch/convert": _split,
    "MB": lambda row: number(row.memory_mb and round(row.memory_mb)),
    "less cache": lambda row: number(row.memory_less_cache_mb and round(row.memory_less_cache_mb)),
    "F1": lambda row: "" if row.f1 is None else f"{row.f1:.3f}",
    "wrong": lambda row: number(sum(row.wrong.values()) or None),
}


def grid(lines: Sequence[Sequence[str]]) -> str:
    """A Markdown table that also reads well in a terminal. The first line is its head."""
    widths = [max(3, *map(len, column)) for column in zip(*lines, strict=True)]
    rule = ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])]
    return "\n".join(
        f"| {' | '.join([line[0].ljust(widths[0]), *map(str.rjust, line[1:], widths[1:])])} |"
        for line in (lines[0], rule, *lines[1:])
    )


def table(rows: Sequence[Row]) -> str:
    """Columns that no row fills are left out. Notes follow."""
    columns = {title: show for title, show in COLUMNS.items() if any(map(show, rows))}
    for way in dict.fromkeys(way for row in rows for way in row.times_ms):
        columns[f"{way} ms"] = functools.partial(_times, way)
    lines = [list(columns), *([show(row) for show in columns.values()] for row in rows)]
    notes = [f"- {row.name.strip()}: {note}" for row in rows if (note := _note(row))]
    return "\n".join([grid(lines), "", *notes]).rstrip()


def _note(row: Row) -> str:
    wrong = ", ".join(f"{count:,} {verdict}" for verdict, count in row.wrong.items())
    return "; ".join(filter(None, [row.note, wrong and f"not counted: {wrong}"]))


def save(stem: Path, facts: dict[str, Any], rows: Sequence[Row]) -> None:
    stem.parent.mkdir(exist_ok=True)
    results = facts | {"rows": [dataclasses.asdict(row) | {"met": row.met} for row in rows]}
    stem.with_suffix(".json").write_text(json.dumps(results, indent=1))
    stem.with_suffix(".svg").write_text(plot([row for row in rows if row.met is not None]), encoding="utf-8")


def plot(rows: Sequence[Row]) -> str:
    """A bar for each figure against its target, with a tick for the reference. Longer is better."""
    width, height = LABEL_WIDTH + TARGET_WIDTH * (MOST_SHOWN + 1), LINE_HEIGHT * (len(rows) + 2)
    target = LABEL_WIDTH + TARGET_WIDTH
    shapes = [
        f'<rect width="{width}" height="{height}" fill="white"/>',
        f'<text x="{target}" y="15" text-anchor="middle">target (a black tick is the reference)</text>',
    ]
    for place, row in enumerate(rows, 1):
        top, length, colour = place * LINE_HEIGHT, _length(row, row.figure), "#4c9f70" if row.met else "#d1603d"
        shapes += [
            f'<text x="{LABEL_WIDTH - 8}" y="{top + 13}" text-anchor="end">{html.escape(row.name)}</text>',
            f'<rect x="{LABEL_WIDTH}" y="{top}" width="{length}" height="16" fill="{colour}"/>',
            f'<text x="{width - 8}" y="{top + 13}" text-anchor="end">{html.escape(_figure(row))}</text>',
        ]
        if row.reference:
            shapes.append(f'<rect x="{LABEL_WIDTH + _length(row, row.reference)}" y="{top}" width="2" height="16"/>')
    shapes.append(f'<path d="M{target} {LINE_HEIGHT - 3}V{height - LINE_HEIGHT}" stroke="gray" stroke-dasharray="3"/>')
    frame = f'xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" font-family="sans-serif"'
    return f'<svg {frame} font-size="12">\n' + "\n".join(shapes) + "\n</svg>\n"


def _length(row: Row, figure: float | None) -> int:
    if not figure:
        return 0
    times = figure / row.at_least if row.at_least else (row.at_most or 0) / figure
    return round(min(times, MOST_SHOWN) * TARGET_WIDTH)
