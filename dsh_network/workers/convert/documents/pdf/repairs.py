"""Undoes what typesetting did to a page's text: glyph shapes, overprinting, line breaks within words, dot leaders."""

import re
from itertools import accumulate, pairwise
from unicodedata import normalize

from pdf_inspector import TextItem

# In ems. A line that ends this far right of where the next one starts has wrapped.
MIN_WRAPPED_WIDTH = 8
# In points. Text drawn again this near is bold or has a shadow.
MAX_OVERPRINT_SHIFT = 1.5
# So many characters from each side identify the place where two lines join.
JOINT_CHARS = 12
# A reading that parts more of the short words took the gaps between letters for spaces.
SHORT_WORD_CHARS = 8
MAX_PARTED_SHARE = 0.03
SENTENCE_ENDS = (".", "?", "!", ":", "”", "。")

LEADER = re.compile(r"\.(?: ?\.){5,}+")
_RIGHT_TO_LEFT = re.compile("[\u05d0-\u05ea\u0620-\u06d3]")

# Latin ligatures, the joined shapes of Hebrew and Arabic, and the radicals that some fonts give for Han characters.
_SHAPES = re.compile("[\u2f00-\u2fd5\ufb00-\ufdf9\ufe70-\ufefc]+")
_CJK = "[\u3001-\u30ff\u3400-\u9fff\uff01-\uff60]"
_CJK_GAP = re.compile(f" (?<={_CJK} )(?={_CJK})")
_LATIN_THEN_ARABIC = re.compile("(?<=[A-Za-z])(?=[\u0621-\u064a]{2})")
# Longer than nearly any word, even in German.
_RUN_TOGETHER = re.compile("(?<![A-Za-zÀ-я])[A-Za-zÀ-я][a-zß-ÿа-я]{31}")
_WORD = re.compile(r"[^\s*|<>]{4,}")
_INSIDE_OUT = re.compile(r"(?<!\S)\)(?=\w)([^()]{1,300}+)(?<=\S)\((?!\w)")


def repaired(text: str, texts: list[TextItem]) -> str:
    text = LEADER.sub("...", _without_overprints(text, texts))
    if text.isascii():
        return text
    text = _plain_letters(text)
    if _RIGHT_TO_LEFT.search(text):  # some writers store the shape of a bracket, which is mirrored there
        text = _LATIN_THEN_ARABIC.sub(" ", _INSIDE_OUT.sub(r"(\1)", text))
    return _without_wraps(text, texts) if _CJK_GAP.search(text) else text


def lacks_spaces(text: str) -> bool:
    """Both readers miss the narrow gaps of a tightly set line."""
    return any(_RUN_TOGETHER.search(word) for word in text.split() if len(word) > 31 and "/" not in word)


def respaced(text: str, spaced: str) -> str:
    """Parts each word that is several words in `spaced`, another reading of the same page."""
    words = _plain_letters(spaced).split()
    joined, known = "".join(words), set(words)
    starts = {start: index for index, start in enumerate(accumulate(map(len, words), initial=0))}

    def parted(word: str) -> str:
        start = -1 if word in known else joined.find(word)
        if start in starts and (end := start + len(word)) in starts:
            return " ".join(words[starts[start] : starts[end]])
        return word

    spellings = {word: parted(word) for word in set(_WORD.findall(text))}
    short = [word for word in spellings if len(word) <= SHORT_WORD_CHARS]
    if sum(spellings[word] != word for word in short) > 1 + MAX_PARTED_SHARE * len(short):
        return text
    return _WORD.sub(lambda word: spellings[word[0]], text)


def with_paragraphs(text: str, texts: list[TextItem]) -> str:
    """The layout parts paragraphs only at a gap. Books and papers mark them by an indent alone."""
    lines = _lines(texts)
    for upper, lower, following in zip(lines, lines[1:], lines[2:], strict=False):
        size, left, first, last = lower[0].font_size, upper[0].x, lower[0], upper[-1]
        if 0.7 * size < first.x - left < 4 * size and abs(following[0].x - left) < 1 and first.y < last.y:
            is_short = last.x + last.width < lower[-1].x + lower[-1].width - size
            end, start = last.text.rstrip()[-JOINT_CHARS:], first.text.lstrip()[:JOINT_CHARS]
            if is_short and end.endswith(SENTENCE_ENDS) and text.count(joint := f"{end} {start}") == 1:
                before, _, after = text.partition(joint)
                if not before.rpartition("\n")[2].startswith("|"):
                    text = f"{before}{end}\n\n{start}{after}"
    return text


def is_right_to_left(text: str) -> bool:
    return 4 * len(_RIGHT_TO_LEFT.findall(text)) > len(text)


def in_lines(texts: list[TextItem]) -> str:
    """The pieces in the order in which they are drawn, those of a right-to-left line from its right."""
    lines = _lines(texts)
    for line in lines:
        if any(_RIGHT_TO_LEFT.search(item.text) for item in line):
            line.sort(key=lambda item: -item.x)
    return "\n".join(" ".join(item.text for item in line) for line in lines)


def _lines(texts: list[TextItem]) -> list[list[TextItem]]:
    lines: list[list[TextItem]] = []
    for item in texts:
        if not lines or abs(item.y - lines[-1][0].y) > 0.6 * item.font_size:
            lines.append([])
        lines[-1].append(item)
    return lines


def _plain_letters(text: str) -> str:
    return _SHAPES.sub(lambda match: normalize("NFKC", match[0]), text)


def _without_overprints(text: str, texts: list[TextItem]) -> str:
    for first, second in pairwise(texts):
        if (
            first.text == second.text
            and max(abs(first.x - second.x), abs(first.y - second.y)) < MAX_OVERPRINT_SHIFT
            and len(words := first.text.strip()) > 3
        ):
            text = re.sub(rf"({re.escape(words)})\s*\1", r"\1", text, count=1)
    return text


def _without_wraps(text: str, texts: list[TextItem]) -> str:
    """Chinese and Japanese lines break anywhere, so the space that joins two of them would part a word."""
    wraps = {
        _plain_letters(upper.text.rstrip()[-1:] + lower.text.lstrip()[:1])
        for upper, lower in pairwise(texts)
        if lower.y < upper.y and upper.x + upper.width > lower.x + MIN_WRAPPED_WIDTH * upper.font_size
    }
    return _CJK_GAP.sub(lambda gap: "" if text[gap.start() - 1] + text[gap.end()] in wraps else " ", text)
