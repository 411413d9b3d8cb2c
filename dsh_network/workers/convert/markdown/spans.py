"""Inline Markdown: emphasis, code, links and images."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from dsh_network.workers.convert.markdown.characters import clean, escape, squeeze

# Styles, to be combined with `|`. A READY run is inline Markdown already, such as an image.
BOLD, ITALIC, STRIKE, CODE, SUP, SUB, READY = 1, 2, 4, 8, 16, 32, 64

_EMPHASIS = BOLD | ITALIC | STRIKE
_MARKS = {BOLD: "**", ITALIC: "*", STRIKE: "~~"}
_SCRIPT_SIGNS = "0123456789+-−"
_RAISED = str.maketrans(_SCRIPT_SIGNS, "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻")
_LOWERED = str.maketrans(_SCRIPT_SIGNS, "₀₁₂₃₄₅₆₇₈₉₊₋₋")
# Raised by custom only: they mean the same on the line.
_LEVEL_SUPERSCRIPTS = frozenset({"st", "nd", "rd", "th", "er", "re", "ème", "TM", "SM"})
_SPACES = re.compile(r"[ \t]{2,}|\t")
_BACKTICKS = re.compile("`+")
_BRACKET = re.compile(r"\\.|[\[\]]")
_UNSAFE_IN_TARGET = re.compile(r"[\x00-\x20\x7f<>()\\`|]")
_ENTITY = re.compile(r"&(?=#?\w{1,32};)")
_PAIRED_PARENTHESES = re.compile(r"[^()]*+(?:\([^()]*+\)[^()]*+)*+")
_NO_TARGETS = ("data:", "javascript:", "vbscript:", "blob:")
# Punctuation that may be part of markup, and so cannot be moved out of emphasis.
_STRUCTURAL = "\\`*_~[]()<&!"

# Inline Markdown, and the emphasis that it still needs.
_Piece = tuple[str, int]


class Run(NamedTuple):
    """Plain text in one style. A newline in it is a line break."""

    text: str
    style: int = 0
    url: str = ""


def inline(runs: Iterable[tuple[str, int, str]]) -> str:
    """Inline Markdown for the whole of a paragraph, heading or cell. Like neighbours merge, however they were cut."""
    pieces: list[_Piece] = []
    for url, group in groupby(_merged(runs), itemgetter(2)):
        written = [_piece(plain, style, bool(url)) for plain, style, _ in group]
        if url:
            _add_link(pieces, written, url)
        else:
            pieces += written
    markdown = _emphasised(pieces, " ", " ")
    return markdown.strip()


def emphasis(markdown: str, style: int) -> str:
    """For a span that stands between spaces. Within a line, use `inline`, which sees the neighbours."""
    return _emphasised([(markdown, style & _EMPHASIS)], " ", " ")


def code_span(plain: str) -> str:
    code = squeeze(plain)
    if "`" not in code:
        return f"`{code}`" if code else ""
    ticks = "`" * (max(map(len, _BACKTICKS.findall(code))) + 1)
    return f"{ticks} {code} {ticks}"


def link(label: str, url: str) -> str:
    """`label` is inline Markdown. Without a usable address it is returned alone."""
    target = _target(url)
    return f"[{label}]({target})" if target and label else label


def image(alt: str, url: str) -> str:
    """`alt` is plain text. It is returned alone if the address is missing or holds the image's bytes."""
    label = _escape_label(squeeze(alt))
    target = _target(url)
    return f"![{label}]({target})" if target else label


def _merged(runs: Iterable[tuple[str, int, str]]) -> list[tuple[str, int, str]]:
    """Clean runs, each unlike its neighbours, with single spaces."""
    groups: list[tuple[list[str], int, str]] = []
    parts: list[str] = []
    last_style, last_url = -1, ""
    for plain, style, url in runs:
        plain = clean(plain)
        if not plain:
            continue
        if style == last_style and url == last_url:
            parts.append(plain)
        else:
            parts, last_style, last_url = [plain], style, url
            groups.append((parts, style, url))
    merged = []
    after_space = True
    for parts, style, url in groups:
        plain = "".join(parts)
        if "  " in plain or "\t" in plain:
            plain = _SPACES.sub(" ", plain)
        if after_space and plain[0] == " ":
            plain = plain[1:]
        if plain:
            after_space = plain[-1] in " \n"
            merged.append((_script(plain, style) if style & (SUP | SUB) else plain, style, url))
    return merged


def _piece(plain: str, style: int, in_link: bool) -> _Piece:
    if style & READY:
        markdown = plain
    elif style & CODE:
        before, core, after = _trimmed(plain)
        markdown = before + code_span(core) + after
    else:
        markdown = _escape_label(plain) if in_link else escape(plain)
    return markdown, style & _EMPHASIS


def _script(plain: str, style: int) -> str:
    before, core, after = _trimmed(plain)
    if not core.strip(_SCRIPT_SIGNS):
        core = core.translate(_RAISED if style & SUP else _LOWERED)
    elif core[0] != "[" and core not in _LEVEL_SUPERSCRIPTS and any(map(str.isalnum, core)):
        core = ("^" if style & SUP else "_") + (core if len(core) == 1 or core[0] == "(" else f"({core})")
    return before + core + after


def _add_link(pieces: list[_Piece], label: list[_Piece], url: str) -> None:
    shared = _EMPHASIS
    for _, style in label:
        shared &= style
    before, core, after = _trimmed(_emphasised([(each, style & ~shared) for each, style in label], " ", " "))
    pieces.append((before + link(core.replace("\n", " "), url) + after, shared))


def _emphasised(pieces: list[_Piece], before: str, after: str) -> str:
    """`before` and `after` are the neighbouring characters, which decide whether a mark would be read as one."""
    styles = 0
    for _, style in pieces:
        styles |= style
    if not styles:
        return _joined([markdown for markdown, _ in pieces])
    outer = styles & -styles
    groups = [(bool(on), list(group)) for on, group in groupby(pieces, lambda piece: piece[1] & outer)]
    written = []
    for index, (on, group) in enumerate(groups, 1):
        following = groups[index][1][0][0][:1] if index < len(groups) else after
        markdown = _emphasised([(each, style & ~outer) for each, style in group], before, following)
        if on:
            markdown = _marked(markdown, _MARKS[outer], before, following)
        written.append(markdown)
        before = markdown[-1:] or before
    return _joined(written)


def _marked(markdown: str, mark: str, before: str, after: str) -> str:
    """Punctuation between a mark and a letter outside would undo the mark, so it moves out, or the mark is left off."""
    if "\n" in markdown:
        lines = markdown.split("\n")
        last = len(lines) - 1
        return "\n".join(
            _marked(line, mark, " " if index else before, after if index == last else " ")
            for index, line in enumerate(lines)
        )
    lead, core, trail = _trimmed(markdown)
    if not any(map(str.isalnum, core)) or (not lead and before in "*~") or "~" in core[0] + core[-1] == mark[0]:
        return markdown
    if not lead and _is_letter(before) and not _is_letter(core.lstrip("*")[0]):
        if core[0] in _STRUCTURAL or core[1].isspace():
            return markdown
        lead, core = core[0], core[1:]
    if not trail and _is_letter(after) and not _is_letter(core.rstrip("*")[-1]):
        if core[-1] in _STRUCTURAL or core[-2].isspace():
            return markdown
        core, trail = core[:-1], core[-1]
    return f"{lead}{mark}{core}{mark}{trail}"


def _joined(spans: list[str]) -> str:
    if len(spans) == 1:
        return spans[0]
    for index in range(len(spans) - 1):
        if spans[index][-1:] == "!" and spans[index + 1][:1] == "[":  # or the link would be an image
            spans[index] = spans[index][:-1] + "\\!"
    return "".join(spans)


def _is_letter(char: str) -> bool:
    """Neither space nor punctuation, as CommonMark counts them."""
    return char.isalnum() or not (char.isspace() or not char or unicodedata.category(char)[0] in "PS")


def _trimmed(span: str) -> tuple[str, str, str]:
    core = span.strip()
    if len(core) == len(span):
        return "", core, ""
    start = len(span) - len(span.lstrip())
    return span[:start], core, span[start + len(core) :]


def _escape_label(plain: str) -> str:
    label = escape(plain)
    if "[" not in label and "]" not in label:
        return label
    return _BRACKET.sub(lambda match: match[0] if len(match[0]) > 1 else "\\" + match[0], label)


def _target(url: str) -> str:
    url = url.strip()
    if url[:11].lower().startswith(_NO_TARGETS):
        return ""
    if _UNSAFE_IN_TARGET.search(url):
        kept = "()" if _PAIRED_PARENTHESES.fullmatch(url) else ""
        url = _UNSAFE_IN_TARGET.sub(lambda match: match[0] if match[0] in kept else f"%{ord(match[0]):02X}", url)
    return _ENTITY.sub(r"\\&", url) if ";" in url else url
