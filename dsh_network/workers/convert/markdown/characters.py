"""Cleaning and escaping plain text."""

import re

# Control characters, soft hyphens, zero-width spaces, and the tag characters in which text can hide from a person.
# The joiners U+200C and U+200D are apart: Persian, Indic scripts and emoji need them, and Latin text does not.
_INVISIBLE = re.compile(
    "[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\u2060\ufeff\ud800-\udfff\U000e0000-\U000e007f]"
)
_IDLE_JOINER = re.compile("(?<![^\x00-\u024f])[\u200c\u200d]+(?![^\x00-\u024f])")
_ODD_SPACE = re.compile("[\u1680\u2000-\u200a\u202f\u205f\u3000\x1c-\x1f]")
_ODD_LINE_END = re.compile("\r\n?|[\x0b\x0c\x85\u2028\u2029]")

# Only what a CommonMark reader could take for markup. Anything may follow the end of the text.
# A pattern that opens with a set is searched for fastest, so each case looks back at the character that was found.
_MARKUP = re.compile(
    r"""[\\`*_\]<&~] (?:
      (?<=\\) (?![^!-/:-@\[-`{-~\n])        # a backslash before punctuation
    | (?<=`)
    | (?<=\*) (?: (?<![ ]\*) | (?![ ]) )    # a star, unless it stands between spaces
    | (?<=_) (?<!\w_) _*+ (?![ ])           # underscores that could open emphasis
    | (?<=\]) \(                            # the turn from a link's label to its target
    | (?<=<) (?= [A-Za-z/!?] | [^\s<>@]{0,64}+ (?:@|\Z) )
    | (?<=&) (?=\#?\w{1,32};)
    | (?<=~) ~+
    )""",
    re.VERBOSE,
)


def clean(plain: str) -> str:
    """Without invisible characters, and with plain spaces and line ends. Indentation is kept."""
    if plain.isprintable():
        return plain
    plain = plain.replace("\xa0", " ")
    if plain.replace("\n", "").replace("\t", "").isprintable():
        return plain
    return _ODD_LINE_END.sub("\n", _ODD_SPACE.sub(" ", _visible(plain)))


def squeeze(plain: str) -> str:
    """Clean, on one line, with single spaces and none at the ends."""
    plain = plain.strip()
    if "  " not in plain and plain.isprintable():
        return plain
    plain = " ".join(plain.split())
    return plain if plain.isprintable() else " ".join(_visible(plain).split())


def escape(plain: str) -> str:
    """Inline Markdown that reads as this text. What is markup only at the start of a line is left to `paragraph`."""
    return _MARKUP.sub(_backslashed, plain)


def text(plain: str) -> str:
    """Inline Markdown for the whole of a paragraph, heading or cell that has no styles. Line breaks are kept."""
    plain = "\n".join(map(squeeze, plain.splitlines())).strip() if "\n" in plain else squeeze(plain)
    return escape(plain + " ")[:-1]


def _visible(plain: str) -> str:
    plain = _INVISIBLE.sub("", plain)
    return _IDLE_JOINER.sub("", plain) if "\u200c" in plain or "\u200d" in plain else plain


def _backslashed(match: re.Match[str]) -> str:
    return "]\\(" if match[0] == "](" else "\\" + "\\".join(match[0])
