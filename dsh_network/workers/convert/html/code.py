"""The text of code listings and formulas, and the language of a listing."""

import re

from selectolax.lexbor import LexborNode

# Highlighters name the language on the listing, on its <code>, or on a wrapper up to this far out.
MAX_WRAPPERS = 2

# A line's end is looked for this far inside its wrapper.
MAX_LINE_DEPTH = 16

_LANGUAGE = re.compile(
    r"(?:^|\s)(?:language-|lang-|highlight-source-|highlight-|src-|brush:\s*|sourceCode |hljs (?=\w+$))([\w+#.-]+)"
)
_NO_LANGUAGE = frozenset({"default", "none", "plain", "plaintext", "undefined", "sourceCode"})
# In a `lang` attribute, other two-letter names are human languages.
_SHORT_NAMES = frozenset({"c", "go", "js", "py", "r", "rb", "sh", "ts"})
_NOT_CODE = (
    "button, script, style, svg, [hidden], [style*='display:none'], [style*='display: none'], "
    "span.lineno, span.linenos, span.ln, span.lnt, span.line-number, span.linenumber"
)
_FORMULA_SIGNS = {"msup": ("^",), "msub": ("_",), "msubsup": ("_", "^"), "mfrac": ("/",)}


def code_text(pre: LexborNode) -> str:
    for each in pre.css(_NOT_CODE):
        if each.mem_id != pre.mem_id:
            each.decompose(recursive=False)
    # Inner before outer, so that a line in two wrappers ends once.
    for each in reversed(pre.css("br, div, p, li, tr, span.line, span.code-line, span.token-line")):
        if not _ends_line(each):
            each.insert_after("\n")
    return pre.text()


def code_language(pre: LexborNode) -> str:
    holders = [pre.css_first("code") or pre, pre]
    for _ in range(MAX_WRAPPERS):
        holders.append(holders[-1].parent or pre)
    for holder in holders:
        attributes = holder.attributes
        named = _LANGUAGE.search(attributes.get("class") or "")
        language = attributes.get("data-language") or attributes.get("data-lang") or (named and named[1])
        if language and language not in _NO_LANGUAGE:
            return language
    language = pre.attrs.get("lang") or ""
    return language if language.isalnum() and (len(language) > 2 or language in _SHORT_NAMES) else ""


def formula_text(math: LexborNode) -> str:
    """The TeX source of a MathML formula, or else its symbols in a line."""
    picture = math.parent and math.parent.next
    if picture and picture.is_element_node and picture.attrs.get("class") == "katex-html":  # the same formula again
        picture.decompose(recursive=False)
    source = math.css_first('annotation[encoding="application/x-tex"]')
    if tex := source.text() if source else math.attributes.get("alttext"):
        return tex
    for each in math.css("annotation, annotation-xml"):
        each.decompose(recursive=False)
    for each in math.css("msqrt"):
        each.insert_before("√(")
        each.insert_after(")")
    for each in math.css(", ".join(_FORMULA_SIGNS)):
        for part, sign in zip(list(each.iter()), ("", *_FORMULA_SIGNS[each.tag or ""]), strict=False):
            grouped = part.tag == "mrow"
            part.insert_before(sign + "(" * grouped)
            part.insert_after(")" * grouped)
    return math.text(strip=True)


def _ends_line(element: LexborNode) -> bool:
    """Whether the source has a line end here already."""
    if element.tag == "br":
        return False
    following = element.next
    if following and (following.text_content or "").startswith("\n"):
        return True
    if following and following.tag == "br" and element.tag == "span":
        return True
    last = element
    for _ in range(MAX_LINE_DEPTH):
        last = last.last_child or last
    return (last.text_content or "").endswith("\n")
