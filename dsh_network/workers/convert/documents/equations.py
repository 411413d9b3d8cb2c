"""Office Math and MathML on one line, as one would type it: x = (-b ± √(b^2 - 4ac))/(2a)."""

from dsh_network.workers.convert.documents.package import Element, local_name

MATH = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"

_MATHML_SHAPES = {
    "mfrac": "{}/{}",
    "msup": "{}^{}",
    "mover": "{}^{}",
    "msub": "{}_{}",
    "munder": "{}_{}",
    "msubsup": "{}_{}^{} ",
    "munderover": "{}_{}^{} ",
    "mroot": "{}^(1/{})",
}
_SEPARATORS = {"m": "; ", "eqArr": "; ", "oMathPara": "; ", "mr": ", ", "mtable": "; ", "mtr": ", "}
_SCRIPTS = {"sub": "_", "sup": "^"}


def office_math(element: Element) -> str:
    name = local_name(element)
    if name == "t":
        return element.text or ""
    if name.endswith("Pr") or name == "del":
        return ""
    parts = [(local_name(child), office_math(child)) for child in element]
    named = dict(parts)
    base = named.get("e", "")
    scripts = "".join(sign + _grouped(named[script]) for script, sign in _SCRIPTS.items() if named.get(script))
    match name:
        case "f":
            return f"{_grouped(named.get('num', ''))}/{_grouped(named.get('den', ''))}"
        case "sSup" | "sSub" | "sSubSup":
            return f"{base}{scripts} "
        case "sPre":
            return f"{scripts} {base}"
        case "nary":
            return f"{_setting(element, 'chr', '∫')}{scripts} {base}"
        case "rad":
            return f"{_grouped(base)}^(1/{_grouped(named['deg'])})" if named.get("deg") else f"√{_grouped(base)}"
        case "d":
            inside = _setting(element, "sepChr", "|").join(text.strip() for kind, text in parts if kind == "e")
            return _setting(element, "begChr", "(") + inside + _setting(element, "endChr", ")")
        case "limLow" | "limUpp":
            return f"{base}{'_' if name == 'limLow' else '^'}{_grouped(named.get('lim', ''))} "
        case "func":
            return f" {named.get('fName', '')} {base}"
        case "acc" | "bar":
            return _grouped(base) + _setting(element, "chr", "\u0302" if name == "acc" else "\u0305")
    inside = _SEPARATORS.get(name, "").join(text for _, text in parts if text)
    return f"[{inside}]" if name == "m" else inside.strip() if name == "oMath" else inside


def mathml(element: Element) -> str:
    name = local_name(element)
    if name.startswith("annotation"):
        return ""
    parts = [mathml(child) for child in element]
    shape = _MATHML_SHAPES.get(name)
    if shape and shape.count("{}") == len(parts):
        return shape.format(*map(_grouped, parts))
    inside = (element.text or "").strip() + _SEPARATORS.get(name, "").join(parts)
    return f"√{_grouped(inside)}" if name == "msqrt" else f"({inside})" if name == "mfenced" else inside


def _grouped(term: str) -> str:
    term = term.strip()
    return term if len(term) == 1 or term.isdecimal() else f"({term})"


def _setting(element: Element, name: str, default: str) -> str:
    setting = element.find(f"{element.tag}Pr/{MATH}{name}")
    return default if setting is None else setting.get(f"{MATH}val", "")
