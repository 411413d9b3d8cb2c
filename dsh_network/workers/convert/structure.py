"""The headings and code fences of a Markdown text, found in one pass."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

# A longer title is a paragraph that was marked up as a heading.
MAX_TITLE_CHARS = 200
# Room for the addresses of a title's links.
MAX_HEADING_CHARS = 2000

_LIST_MARKER = r"(?:[-*+]|[0-9]{1,9}[.)])[ ]++"
# Each line is found by the newline before it, which is many times quicker than by `^`.
_LANDMARK = re.compile(
    rf"""\n(?=[-\#`~=*+>0-9 \t])(?:
          [ ]{{0,3}} (?:{_LIST_MARKER})? (?P<hashes>\#{{1,6}}) [ \t\xa0] (?P<title>.*)
        | (?P<margin>(?:[ \t>]|{_LIST_MARKER})*+) (?P<fence>```++(?!.*`)|~~~++) .*
        | (?P<underline>==++|--++) [ \t\r]*+ $
    )""",
    re.VERBOSE | re.MULTILINE,
)
_LONE_RETURN = re.compile(r"\r(?!\n)")
_FRONT_MATTER = re.compile(r"\n---\r?\n[\w-]+:.*?\n(?:---|\.\.\.)(?=\r?\n|\Z)", re.DOTALL)
_OTHER_BLOCK = re.compile(rf"[\s>|<]|#{{1,6}}\s|{_LIST_MARKER}|```|~~~|[-=*_\s]*$")
_CLOSING_HASHES = re.compile(r"(?<!\S)#++$")
_LINK = re.compile(r"(?<!\\)!?\[((?:[^\[\]\\]|\\.|\[[^\[\]]*+\])*+)\]\((?:[^()]|\([^()]*+\))*+\)")
_INLINE_MARKUP = re.compile(r"\\([!-/:-@\[-`{-~])|`([^`]++)`|\*(?<!\s\*)|\*(?!\s)|~~")


class Heading(NamedTuple):
    start: int  # of its line
    level: int
    markdown: str

    @property
    def title(self) -> str:
        """As plain text."""
        markdown = _CLOSING_HASHES.sub("", self.markdown[:MAX_HEADING_CHARS].strip())
        if "](" in markdown:
            markdown = _LINK.sub(r"\1", _LINK.sub(r"\1", markdown))  # twice, for an image in a link
        title = " ".join(_INLINE_MARKUP.sub(lambda match: match[1] or match[2] or "", markdown).split())
        return title if len(title) <= MAX_TITLE_CHARS else title[: MAX_TITLE_CHARS - 1] + "…"


class OpenFence(NamedTuple):
    closer: str  # the line that would close it


def headings(text: str) -> Iterator[Heading]:
    return (each for each in _scan(text) if isinstance(each, Heading))


def close_fence(text: str) -> str:
    """A text that was cut inside a code block would turn all that follows it into code."""
    return "\n".join([text, *(each.closer for each in _scan(text) if isinstance(each, OpenFence))])


def _scan(text: str) -> Iterator[Heading | OpenFence]:
    text = "\n" + text  # so the index of the newline before a line is the line's index in the original
    text = _LONE_RETURN.sub("\n", text) if "\r" in text else text
    front_matter = _FRONT_MATTER.match(text)
    position = front_matter.end() if front_matter else 0
    while found := _LANDMARK.search(text, position):
        position = found.end()
        if found["hashes"]:
            yield Heading(found.start(), len(found["hashes"]), found["title"])
        elif fence := found["fence"]:
            closer = _closer(fence[0], len(fence), len(found["margin"])).search(text, position)
            if not closer:
                yield OpenFence(re.sub(r"[^>\t]", " ", found["margin"]) + fence)
                return
            position = closer.end()
        elif (above := text.rfind("\n", 0, found.start())) >= 0:
            line = text[above + 1 : found.start()]
            if not _OTHER_BLOCK.match(line):
                yield Heading(above, 1 if found["underline"][0] == "=" else 2, line)


@lru_cache(64)
def _closer(mark: str, length: int, margin: int) -> re.Pattern[str]:
    return re.compile(rf"\n[ \t>]{{0,{margin + 3}}}+{mark}{{{length},}}+[ \t\r]*+$", re.MULTILINE)
