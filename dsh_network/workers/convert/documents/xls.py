"""Excel 97-2003, through calamine."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from io import BytesIO

from python_calamine import CalamineSheet, CalamineWorkbook, CellError, PasswordError, SheetVisibleEnum

from dsh_network.workers.convert.documents import cell_values, refusals
from dsh_network.workers.convert.documents.flow import Flow
from dsh_network.workers.convert.documents.sheets import Row, Sheet, cell_text
from dsh_network.workers.convert.rendered import Rendered


def read(data: bytes, max_chars: int) -> Rendered:
    try:
        workbook = CalamineWorkbook.from_filelike(BytesIO(data))
    except PasswordError:
        raise refusals.encrypted("xls") from None
    flow = Flow(max_chars)
    for index, entry in enumerate(workbook.sheets_metadata):
        if flow.full:
            break
        source = workbook.get_sheet_by_index(index, load_merged_cells=True)
        sheet = Sheet(flow)
        for number, row in _rows(source):
            sheet.add(number, row)
            if sheet.full:
                break
        for (top, left), (bottom, _) in source.merged_cell_ranges:
            sheet.merge_down(top, left, bottom)
        sheet.write(entry.name, hidden=entry.visible != SheetVisibleEnum.Visible)
    return Rendered(flow.text(), workbook.workbook_properties.title or "")


def _rows(source: CalamineSheet) -> Iterator[tuple[int, Row]]:
    if source.start is None:
        return
    rows: Iterator[Sequence[object]] = source.iter_rows(preserve_errors=True)
    for number, values in enumerate(rows):  # they start at the sheet's top, but at its first filled column
        if values.count("") < len(values):
            texts = enumerate(map(_text, values), source.start[1])
            if row := {column: text for column, text in texts if text}:
                yield number, row


def _text(value: object) -> str:
    match value:
        case str():
            return value and cell_text(value)
        case bool():
            return str(value).upper()
        case float():
            return cell_values.number(value)
        case datetime():
            return cell_values.moment(value)
        case timedelta():
            return cell_values.duration(value.total_seconds())
        case CellError():
            return cell_text(value.value)
    return str(value)
