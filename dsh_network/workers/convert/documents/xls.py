"""Excel 97-2003, through calamine."""

from datetime import datetime, timedelta
from io import BytesIO

from python_calamine import CalamineWorkbook, CellError, PasswordError, SheetVisibleEnum

from dsh_network.workers.convert.documents import cell_values, refusals
from dsh_network.workers.convert.documents.flow import Flow
from dsh_network.workers.convert.documents.sheets import Sheet, cell_text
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
        if source.start:
            for number, values in enumerate(source.iter_rows(preserve_errors=True)):
                if values.count("") < len(values):
                    row = {
                        column: text for column, value in enumerate(values, source.start[1]) if (text := _text(value))
                    }
                    if row:
                        sheet.add(number, row)
                if sheet.full:
                    break
        for (top, left), (bottom, _) in source.merged_cell_ranges:
            sheet.merge_down(top, left, bottom)
        sheet.write(entry.name, hidden=entry.visible != SheetVisibleEnum.Visible)
    return Rendered(flow.text(), workbook.workbook_properties.title or "")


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
