"""Notices a layout that mixed up columns, by where the page's lines stand and how the text joins them."""

from dataclasses import dataclass, field
from itertools import pairwise

from pdf_inspector import TextItem

from dsh_network.workers.convert.documents.pdf.checks import flat

# A line of running text has more characters; a table's cell seldom does.
PROSE_CHARS = 25
# So many letters from each side identify the place where two lines join.
JOINT_LETTERS = 10
MIN_FAULTS = 2
# In ems: the widest space between words, and the widest step from a line to the next.
WORD_GAP = 0.8
LINE_STEP = 1.7


@dataclass
class _Line:
    left: float
    right: float
    height: float
    size: float
    text: str


@dataclass
class Faults:
    """Runs of letters that show a wrong order."""

    joined: list[str] = field(default_factory=list)  # from one column into the next
    parted: list[str] = field(default_factory=list)  # a sentence that goes on in the line below

    def are_mended_in(self, flat_text: str) -> bool:
        mended = sum(each not in flat_text for each in self.joined) + sum(each in flat_text for each in self.parted)
        return mended >= max(MIN_FAULTS, 0.75 * (len(self.joined) + len(self.parted)))


def find_faults(texts: list[TextItem], flat_prose: str) -> Faults | None:
    """`flat_prose` is the page as it was laid out, without its tables."""
    lines = _lines([item for item in texts if not item.rotation])
    faults = Faults()
    gutters: dict[int, float] = {}  # by height
    for left, right in pairwise(lines):
        if abs(left.height - right.height) < 1 and min(len(left.text), len(right.text)) > PROSE_CHARS:
            gutters[round(left.height)] = right.left - 1
            if (joint := _joint(left, right)) and joint in flat_prose:
                faults.joined.append(joint)
    for upper, lower in pairwise(sorted(lines, key=lambda line: (round(line.left / 4), -line.height))):
        if abs(upper.left - lower.left) > 2 or not 0 < upper.height - lower.height < LINE_STEP * upper.size:
            continue
        for line, neighbour in ((upper, lower), (lower, upper)):  # two columns' lines that came as one
            gutter = gutters.get(round(neighbour.height))
            if gutter and neighbour.right < gutter < line.right - 10 * line.size and flat(line.text) in flat_prose:
                faults.joined.append(flat(line.text))
        if _runs_on(upper, lower):
            joint = _joint(upper, lower)
            if joint and joint not in flat_prose and flat(upper.text) in flat_prose:
                faults.parted.append(joint)
    return faults if len(faults.joined) + len(faults.parted) >= MIN_FAULTS else None


def _lines(texts: list[TextItem]) -> list[_Line]:
    """From top to bottom, and left to right."""
    lines: list[_Line] = []
    for top, left, width, size, text in sorted((-round(i.y), i.x, i.width, i.font_size, i.text) for i in texts):
        if lines and lines[-1].height == -top and left - lines[-1].right < WORD_GAP * size:
            lines[-1].right = left + width
            lines[-1].text += text
        else:
            lines.append(_Line(left, left + width, -top, size, text))
    return lines


def _runs_on(upper: _Line, lower: _Line) -> bool:
    """A line of running text, and no formula, ends in the middle of a sentence that fills the line."""
    end = upper.text.rstrip(" ,-")[-3:]
    is_full = len(upper.text) > PROSE_CHARS and upper.right > lower.right - 3 * upper.size
    is_prose = end.isalpha() and not end.isupper() and lower.text[:2].isalpha()
    return is_full and is_prose and abs(upper.size - lower.size) < 0.5


def _joint(first: _Line, second: _Line) -> str:
    joint = (
        flat(first.text[-3 * JOINT_LETTERS :])[-JOINT_LETTERS:] + flat(second.text[: 3 * JOINT_LETTERS])[:JOINT_LETTERS]
    )
    return joint if len(joint) == 2 * JOINT_LETTERS else ""
