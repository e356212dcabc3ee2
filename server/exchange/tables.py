"""The one reader of tables: CSV with any delimiter, and Excel, as people really save them."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date
from functools import partial
from itertools import islice
from typing import TypeVar

import charset_normalizer

from ml.dataset.tables import original_text
from ml.messages import Message, Refusal
from server.exchange.cells import fold, is_blank, parse_date, parse_number, puts_day_first
from server.exchange.headers import column_key
from server.exchange.sheets import is_workbook, read_sheets

MAX_TABLE_BYTES = 50_000_000
SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xls")
_DELIMITERS = ",;\t|，"
_ROWS_ABOVE_HEADER = 50
_TOTALS = {"total", "totals", "合计", "总计"}
_INVISIBLE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\u200b\ufeff]")

Parsed = TypeVar("Parsed")


@dataclass(frozen=True, slots=True)
class Table:
    """`headers` maps the key of each column (see `column_key`) to its name in the file."""

    name: str
    headers: dict[str, str]
    rows: list["Row"] = field(default_factory=list)
    _day_first: dict[str, bool | None] = field(default_factory=dict)

    def day_first(self, column: str) -> bool | None:
        if column not in self._day_first:
            self._day_first[column] = puts_day_first(row[column] for row in self.rows)
        return self._day_first[column]


@dataclass(frozen=True, slots=True)
class Row:
    """Cells are text, so that the code 007 is not 7. Every refusal names file, row and column."""

    table: Table = field(repr=False, compare=False)
    line: int
    cells: dict[str, str]

    def __getitem__(self, column: str) -> str:
        """The cell's text; empty where the table has no such column."""
        return self.cells.get(column, "")

    def parse(self, column: str, parser: Callable[[str], Parsed]) -> Parsed:
        with self.blame(column):
            if not self[column]:
                raise Refusal("The cell is empty. Fill it in, or delete the row.")
            return parser(self[column])

    def text(self, column: str) -> str:
        return self.parse(column, str)

    def number(self, column: str) -> float:
        return self.parse(column, parse_number)

    def date(self, column: str) -> date | None:
        """None where none was recorded."""
        if is_blank(self[column]):
            return None
        return self.parse(column, partial(parse_date, day_first=self.table.day_first(column)))

    def place(self, column: str | None = None) -> Message:
        if column is None:
            return Message("{file}, row {row}", file=self.table.name, row=self.line)
        return Message(
            "{file}, row {row}, column {column}",
            file=self.table.name,
            row=self.line,
            column=self.table.headers.get(column, column),
        )

    @contextmanager
    def blame(self, column: str | None = None) -> Iterator[None]:
        """Put this row's place before any refusal from the block."""
        try:
            yield
        except Refusal as refusal:
            raise located(self.place(column), refusal.message) from refusal


def located(place: str | Message, cause: Message) -> Refusal:
    return Refusal("{place}: {cause}", place=place, cause=cause)


def decode_text(data: bytes) -> str:
    # A table has too few words for letter statistics, which then take valid UTF-8 for Chinese. So
    # next to nothing is sampled, and what counts is which of our users' encodings fits every byte.
    encodings = ["utf_8", "utf_16", "gb18030", "cp1252"]
    best = charset_normalizer.from_bytes(data, steps=1, chunk_size=1, cp_isolation=encodings).best()
    if best is None:
        raise Refusal("The file is not text that Glossa can read. Save it as CSV UTF-8 or xlsx.")
    return str(best)


def read_table(
    name: str, data: bytes, required: Sequence[str], *, may_be_empty: bool = False
) -> Table:
    """Read the table whose header has the `required` columns, from the first sheet that has one.

    Titles above the header, blank rows and a last row of totals are passed over.
    """
    try:
        if len(data) > MAX_TABLE_BYTES:
            raise Refusal(
                "The table is larger than {limit} MB. Split it.", limit=MAX_TABLE_BYTES // 10**6
            )
        for grid in read_sheets(data) if is_workbook(data) else _read_text(data, required):
            if (top := _find_header(grid, required)) is not None:
                table = _build(name, grid, top)
                if table.rows or may_be_empty:
                    return table
                raise Refusal(
                    "The table has no rows below its header. Check that it is the right file."
                )
        raise Refusal(
            "No row names the columns that this table needs: {columns}. Add such a header row.",
            columns=", ".join(required),
        )
    except Refusal as refusal:
        raise located(name, refusal.message) from refusal


def _read_text(data: bytes, required: Sequence[str]) -> Iterator[list[list[str]]]:
    """The delimiter is the one that makes the header appear."""
    text = decode_text(data)
    for delimiter in _DELIMITERS:
        split = partial(csv.reader, delimiter=delimiter, skipinitialspace=True)
        grid: list[list[str]] = []
        try:
            if _find_header(split(io.StringIO(text, newline=None)), required) is not None:
                grid.extend(split(io.StringIO(text, newline=None), strict=True))
                yield grid
        except csv.Error as error:
            raise Refusal(
                "Row {row} has a stray quotation mark, or a cell that is far too long. Correct it.",
                row=len(grid) + 1,
            ) from error


def _find_header(grid: Iterable[list[str]], required: Sequence[str]) -> int | None:
    """The fullest row with the required columns: a title or a group name may be one of them."""
    widths = {}
    for index, cells in enumerate(islice(grid, _ROWS_ABOVE_HEADER)):
        keys = {column_key(_clean(cell)) for cell in cells} - {""}
        if keys.issuperset(required):
            widths[index] = len(keys)
    return max(widths, key=widths.__getitem__, default=None)


def _build(name: str, grid: list[list[str]], top: int) -> Table:
    names = [_clean(cell) for cell in grid[top]]
    keys = [column_key(header) for header in names]
    table = Table(name, {})
    for key, header in zip(keys, names, strict=True):
        if key in table.headers:
            raise Refusal(
                'The columns "{one}" and "{other}" mean the same. Rename or delete one.',
                one=table.headers[key],
                other=header,
            )
        if key:
            table.headers[key] = header
    for line, raw in enumerate(grid[top + 1 :], start=top + 2):
        cells = [_clean(cell) for cell in raw]
        if any(cells[len(keys) :]):
            raise Refusal(
                "Row {row} has more cells than the header, so its values may have shifted. Put "
                "quotation marks around values that hold a comma.",
                row=line,
            )
        filled = {key: cell for key, cell in zip(keys, cells, strict=False) if key and cell}
        # Ruled lines and repeated headers are no data.
        if any(map(str.isalnum, "".join(filled.values()))) and cells != names:
            table.rows.append(Row(table, line, filled))
    if table.rows and fold(next(iter(table.rows[-1].cells.values()))) in _TOTALS:
        table.rows.pop()
    return table


def _clean(cell: str) -> str:
    return original_text(unicodedata.normalize("NFC", _INVISIBLE.sub("", cell)).strip())
