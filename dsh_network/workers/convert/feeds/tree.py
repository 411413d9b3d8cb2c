"""XML as a tree, however broken it is. Names keep their prefixes, and no DOCTYPE is ever read."""

import re
from collections import Counter
from html import escape
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from dsh_network.workers.convert.feeds.model import unescape_entities
from dsh_network.workers.convert.sniffing import root_start

VOID_TAGS = frozenset({"area", "br", "col", "embed", "hr", "img", "input", "meta", "track", "wbr"})

_MARKUP = re.compile(
    r"""<(?:
          !\[CDATA\[ (?P<cdata>.*?) (?:\]\]>|\Z)
        | !-- .*? (?:-->|\Z)
        | [?!] [^<>]*+ >
        | (?P<slash>/?) (?P<name>[^\W\d][\w:.-]*+) (?P<rest>/|\s(?:"[^"<]*+"|'[^'<]*+'|[^<>])*+)? >
    )""",
    re.VERBOSE | re.DOTALL,
)
_ATTRIBUTE = re.compile(r"""([\w:.-]++)(?:\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|(\S++)))?""")


def parse(utf8: bytes) -> tuple[Element, bool]:
    """The root element, and whether the XML was malformed."""
    document = utf8[root_start(utf8) :]  # without its DOCTYPE, it has no entity to expand or fetch
    builder = TreeBuilder()
    parser = expat.ParserCreate("utf-8")
    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = builder.start, builder.end
    parser.CharacterDataHandler = builder.data
    try:
        parser.Parse(document, True)
    except expat.ExpatError:
        return _parse_leniently(document.decode(errors="replace")), True
    return builder.close(), False


def inner_html(element: Element) -> str:
    """All that lies between an element's tags. It does not recurse, so no nesting is too deep."""
    parts = [escape(element.text or "")]
    pending: list[Element | str] = list(reversed(element))
    while pending:
        each = pending.pop()
        if isinstance(each, str):
            parts.append(each)
            continue
        name = each.tag.rpartition(":")[2]
        attributes = "".join(f' {key}="{escape(value)}"' for key, value in each.items())
        parts.append(f"<{name}{attributes}>{escape(each.text or '')}")
        pending.append(("" if name.lower() in VOID_TAGS else f"</{name}>") + escape(each.tail or ""))
        pending += reversed(each)
    return "".join(parts)


def _parse_leniently(document: str) -> Element:
    """A stray `&` or `<` is text, an end tag closes all that was left open inside it, and a stray one is ignored."""
    builder = TreeBuilder()
    builder.start("", {})
    opened: list[str] = []
    depths: Counter[str] = Counter()
    position = 0
    for markup in _MARKUP.finditer(document):
        builder.data(unescape_entities(document[position : markup.start()]) + (markup["cdata"] or ""))
        position = markup.end()
        if not (name := markup["name"]):
            continue
        key, rest = name.lower(), markup["rest"] or ""
        if not markup["slash"]:
            builder.start(name, {each[0]: unescape_entities("".join(each[1:])) for each in _ATTRIBUTE.findall(rest)})
            opened.append(key)
            depths[key] += 1
        if depths[key] and (markup["slash"] or rest.endswith("/") or key in VOID_TAGS):
            closed = None
            while closed != key:
                depths[closed := opened.pop()] -= 1
                builder.end(closed)
    builder.data(unescape_entities(document[position:]))
    for key in [*reversed(opened), ""]:
        builder.end(key)
    top = builder.close()
    return top[0] if len(top) else top
