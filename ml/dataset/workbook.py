"""Excel workbooks, written a row at a time, in which no text is ever a formula or a number."""

import math
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from numbers import Real
from pathlib import Path
from typing import Any

from ml.messages import Refusal

MEDIA_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
MOST_ROWS, MOST_COLUMNS = 1_048_576, 16_384
_CHUNK_BYTES = 2**18
_START_OF_A_ZIP = b"PK\x03\x04"
_NARROWEST, _WIDEST = 12, 40


@dataclass(frozen=True, slots=True)
class Sheet:
    """`name` has at most 31 characters. `rows` is drawn once, after those of earlier sheets.

    A cell is a number, or else written as text. None and NaN leave it empty.
    """

    name: str
    header: Sequence[str]
    rows: Iterable[Sequence[object]]


def workbook_chunks(sheets: Iterable[Sheet]) -> Iterator[bytes]:
    """The xlsx file in pieces. Rows wait on disk, since a workbook is packed only at its end."""
    from xlsxwriter import Workbook  # Slow to import, and rarely needed.

    # A browser gives up on a download that sends nothing for minutes.
    yield _START_OF_A_ZIP
    with tempfile.TemporaryDirectory(prefix="glossa-") as scratch:
        path = Path(scratch) / "workbook.xlsx"
        with Workbook(path, {"constant_memory": True, "tmpdir": scratch}) as workbook:
            for sheet in sheets:
                _fill(workbook, sheet)
        with path.open("rb") as file:
            file.seek(len(_START_OF_A_ZIP))
            while chunk := file.read(_CHUNK_BYTES):
                yield chunk


def _fill(workbook: Any, sheet: Sheet) -> None:
    page = workbook.add_worksheet(sheet.name)
    bold = workbook.add_format({"bold": True})
    # With this format, 007 stays 007 even after someone edits the cell.
    as_text = workbook.add_format({"num_format": "@"})
    page.freeze_panes(1, 0)
    for column, name in enumerate(sheet.header):
        page.set_column(column, column, min(max(len(name) + 2, _NARROWEST), _WIDEST))
        page.write_string(0, column, name, bold)
    for line, row in enumerate(sheet.rows, start=1):
        if line >= MOST_ROWS or len(row) > MOST_COLUMNS:
            raise Refusal("The table is too large for an Excel sheet. Export it as CSV.")
        for column, cell in enumerate(row):
            if isinstance(cell, Real) and not isinstance(cell, bool):
                if math.isfinite(cell):
                    page.write_number(line, column, float(cell))
            elif cell is not None and (text := str(cell)):
                page.write_string(line, column, text, as_text)
