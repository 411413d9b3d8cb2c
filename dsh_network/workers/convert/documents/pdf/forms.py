"""What people have filled in or typed on a page. The layout garbles values that are not ASCII, and misses some."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from pdf_inspector import TextItem

from dsh_network.workers.convert import markdown

# A field's parents may run in a circle.
MAX_FIELD_DEPTH = 16


class Entry(NamedTuple):
    left: float
    bottom: float
    name: str  # of its field, without those of the field's parents
    text: str


def entries(annotations: list[Any]) -> Iterator[Entry]:
    """Takes pypdf's dictionaries."""
    for annotation in annotations:
        kind, name, text = _inherited(annotation, "/Subtype"), _spelled(_inherited(annotation, "/T")), ""
        if kind == "/FreeText":
            text = _spelled(_inherited(annotation, "/Contents"))
        elif kind == "/Widget" and _inherited(annotation, "/AS") != "/Off":
            stored = _inherited(annotation, "/V")
            if stored != "/Off" and (value := _spelled(stored)):
                text = f"{_spelled(_inherited(annotation, '/TU')).rstrip(':') or name}: {value}"
        if text:
            left, bottom, right, top = map(float, annotation["/Rect"])
            yield Entry(min(left, right), min(bottom, top), name, text)


def placed(source: str, fields: list[TextItem], found: list[Entry]) -> tuple[str, list[str]]:
    """The page with each entry in place of the layout's own reading of it, and the entries that have no place."""
    unplaced = sorted(found, key=lambda entry: (-round(entry.bottom), entry.left))
    unmatched = []
    for field in fields:
        name = field.text.partition(": ")[0].rpartition(".")[2]
        entry = next((each for each in unplaced if each.name == name or _is_at(each, field)), None)
        if field.text not in source:
            unmatched += [field.text] * (entry is None)
        elif entry:
            source = source.replace(field.text, entry.text, 1)
            unplaced.remove(entry)
    return source, list(dict.fromkeys([entry.text for entry in unplaced] + unmatched))


def _is_at(entry: Entry, field: TextItem) -> bool:
    return abs(entry.left - field.x) < 1 and abs(entry.bottom - field.y) < 1


def _inherited(field: Any, key: str) -> Any:
    for _ in range(MAX_FIELD_DEPTH):
        if key in field:
            return field[key]
        if "/Parent" not in field:
            break
        field = field["/Parent"]
    return None


def _spelled(value: Any) -> str:
    """A signature's value is a dictionary, and has no text."""
    from pypdf.generic import NameObject

    if isinstance(value, list):
        return ", ".join(_spelled(each) for each in value if isinstance(each, str))
    if isinstance(value, NameObject):
        return value[1:]
    return markdown.squeeze(value) if isinstance(value, str) else ""
