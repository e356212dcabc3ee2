"""The cells of a spreadsheet file, as the text that a CSV file would hold."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from datetime import date

from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetVisibleEnum

from ml.messages import Refusal

MAX_CELLS = 10_000_000
_MAX_UNPACKED_BYTES = 200_000_000
_XLSX, _XLS = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^<>]*?\br="([A-Z]{1,3})(\d{1,7})"[^<>/]*>')


def is_workbook(data: bytes) -> bool:
    return data.startswith((_XLSX, _XLS))


def read_sheets(data: bytes) -> Iterator[tuple[str, list[list[str]]]]:
    """Each visible sheet by its title, from row 1, so that row numbers are those people see."""
    try:
        if data.startswith(_XLSX):
            _check_size(data)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for about in workbook.sheets_metadata:
            if about.visible != SheetVisibleEnum.Visible:
                continue
            sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=True)
            cells = sheet.to_python(skip_empty_area=False, preserve_errors=True)
            rows = [[_as_text(cell) for cell in row] for row in cells]
            # A cell merged down several rows holds for each of them.
            for (top, left), (bottom, _) in sheet.merged_cell_ranges:
                for row in rows[top + 1 : bottom + 1]:
                    row[left : left + 1] = rows[top][left : left + 1]
            yield about.name, rows
    except (CalamineError, zipfile.BadZipFile, zlib.error) as error:
        raise Refusal(
            "The workbook is damaged, locked by a password or of another kind. Save it again as "
            "xlsx or CSV."
        ) from error


def _check_size(data: bytes) -> None:
    """Calamine makes room for a sheet's whole rectangle, which one far-off cell can make vast."""
    with zipfile.ZipFile(io.BytesIO(data)) as parts:
        if sum(part.file_size for part in parts.infolist()) > _MAX_UNPACKED_BYTES or any(
            _rectangle(parts.read(name)) > MAX_CELLS for name in parts.namelist()
        ):
            raise Refusal(
                "The workbook is too large, or a sheet spans more than {limit} million cells. Copy "
                "the table into a new workbook.",
                limit=MAX_CELLS // 10**6,
            )


def _rectangle(xml: bytes) -> int:
    height, last_column = 0, b""
    for cell in _FILLED_CELL.finditer(xml):
        height = max(height, int(cell[2]))
        last_column = max(last_column, cell[1].rjust(3, b"@"))
    width = 0
    for letter in last_column:
        width = 26 * width + letter - ord("@")
    return height * width


def _as_text(cell: object) -> str:
    match cell:
        case float():
            # Spreadsheets show 15 digits, and 54 without a decimal point.
            return f"{cell:.15g}"
        case date():
            return cell.isoformat()
        case CellError():
            return cell.value
        case _:
            return str(cell)
