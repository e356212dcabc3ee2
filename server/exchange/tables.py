"""The one reader of tables: CSV with any delimiter, and Excel, as people really save them."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property, partial
from itertools import islice
from typing import TypeVar

from ml.dataset.tables import original_text
from ml.messages import Message, Refusal
from server.config.text import decode_text
from server.exchange.cells import (
    decimal_marks,
    fold,
    is_blank,
    parse_date,
    parse_number,
    puts_day_first,
)
from server.exchange.headers import column_key
from server.exchange.sheets import MAX_CELLS, is_workbook, read_sheets

MAX_TABLE_BYTES = 50_000_000
MAX_ROWS = 1_100_000
MAX_COLUMNS = 2000
TEXT_SUFFIXES = (".csv", ".tsv", ".txt")
SUFFIXES = (*TEXT_SUFFIXES, ".xlsx", ".xlsm", ".xls")
_DELIMITERS = ",;\t|，"
_ROWS_ABOVE_HEADER = 50
_TOTALS = {"total", "totals", "合计", "总计"}
_INVISIBLE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\u200b\ufeff]")

Parsed = TypeVar("Parsed")
KeyOf = Callable[[str], str]


@dataclass(frozen=True)
class Table:
    """`headers` maps the key of each column (see `column_key`) to its name in the file."""

    name: str
    headers: dict[str, str]
    rows: list["Row"] = field(default_factory=list)
    _day_first: dict[str, bool | None] = field(default_factory=dict)

    @cached_property
    def decimal_marks(self) -> frozenset[str]:
        return decimal_marks(cell for row in self.rows for cell in row.cells.values())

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
        return self.parse(column, partial(parse_number, marks=self.table.decimal_marks))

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


@dataclass(frozen=True, slots=True)
class Grid:
    """A sheet from its header on, before its columns have a meaning."""

    name: str
    header: list[str]
    body: list[list[str]]
    header_line: int

    def table(self, keys: Sequence[str]) -> Table:
        """With a key for each column; an empty one leaves the column out."""
        table = Table(self.name, {})
        for key, header in zip(keys, self.header, strict=True):
            if key in table.headers:
                raise located(self.name, same_meaning(table.headers[key], header))
            if key:
                table.headers[key] = header
        for line, raw in enumerate(self.body, start=self.header_line + 1):
            cells = [_clean(cell) for cell in raw]
            if any(cells[len(keys) :]):
                raise Refusal(
                    "{file}: Row {row} has more cells than the header, so its values may have "
                    "shifted. Put quotation marks around values that hold a comma.",
                    file=self.name,
                    row=line,
                )
            filled = {key: cell for key, cell in zip(keys, cells, strict=False) if key and cell}
            # Ruled lines and repeated headers are no data.
            if any(map(str.isalnum, "".join(filled.values()))) and cells != self.header:
                table.rows.append(Row(table, line, filled))
        if table.rows and fold(next(iter(table.rows[-1].cells.values()))) in _TOTALS:
            table.rows.pop()
        return table


class NoHeader(Refusal):
    """No row of any sheet names the columns that are required."""


def same_meaning(one: str, other: str) -> Message:
    return Message(
        'The columns "{one}" and "{other}" mean the same. Rename or delete one.',
        one=one,
        other=other,
    )


def not_read(sheet: str) -> Message:
    return Message("{sheet} is not read. Save it as a file of its own.", sheet=sheet)


def read_table(name: str, data: bytes, required: Sequence[str]) -> Table:
    """Read the table whose header has the `required` columns, from the first sheet that has one.

    Titles above the header, blank rows and a last row of totals are passed over.
    """
    return with_rows(next(read_tables(name, data, required)))


def read_tables(name: str, data: bytes, required: Sequence[str]) -> Iterator[Table]:
    """One for each visible sheet that has the `required` columns."""
    for grid in read_grids(name, data, required):
        yield grid.table([column_key(header) for header in grid.header])


def with_rows(table: Table) -> Table:
    if not table.rows:
        cause = Message("The table has no rows below its header. Check that it is the right file.")
        raise located(table.name, cause)
    return table


def read_grids(
    name: str, data: bytes, required: Sequence[str], key_of: KeyOf = column_key
) -> Iterator[Grid]:
    """Those after the first have their sheet's title in their name."""
    find_header = partial(_find_header, required=required, key_of=key_of)
    found = False
    try:
        if len(data) > MAX_TABLE_BYTES:
            raise Refusal(
                "The table is larger than {limit} MB. Split it.", limit=MAX_TABLE_BYTES // 10**6
            )
        sheets = read_sheets(data) if is_workbook(data) else [("", _read_text(data, find_header))]
        for title, rows in sheets:
            width, top = find_header(rows)
            if width >= MAX_COLUMNS:
                raise Refusal("The table has {limit} columns or more. Split it.", limit=MAX_COLUMNS)
            if width:
                header = [_clean(cell) for cell in rows[top]]
                yield Grid(f"{name} [{title}]" if found else name, header, rows[top + 1 :], top + 1)
                found = True
    except Refusal as refusal:
        raise located(name, refusal.message) from refusal
    if not found:
        raise NoHeader(
            "{file}: No row names the columns that this table needs: {columns}. Add such a header "
            "row.",
            file=name,
            columns=", ".join(required),
        )


def _read_text(
    data: bytes, find_header: Callable[[Iterable[list[str]]], tuple[int, int]]
) -> list[list[str]]:
    """The delimiter is the one that makes the widest header appear."""
    text = decode_text(data)
    lines = max(text.count("\n"), text.count("\r"))
    if lines > MAX_ROWS or lines + max(map(text.count, _DELIMITERS)) > MAX_CELLS:
        raise Refusal(
            "The table has more than {rows} rows or {limit} million cells. Split it.",
            rows=MAX_ROWS,
            limit=MAX_CELLS // 10**6,
        )
    stream = io.StringIO(text, newline=None)

    def split(delimiter: str, *, strict: bool = False) -> Iterator[list[str]]:
        stream.seek(0)
        return csv.reader(stream, delimiter=delimiter, skipinitialspace=True, strict=strict)

    rows: list[list[str]] = []
    try:
        widths = {delimiter: find_header(split(delimiter))[0] for delimiter in _DELIMITERS}
        if any(widths.values()):
            rows.extend(split(max(widths, key=widths.__getitem__), strict=True))
    except csv.Error as error:
        raise Refusal(
            "Row {row} has a stray quotation mark, or a cell that is far too long. Correct it.",
            row=len(rows) + 1,
        ) from error
    return rows


def _find_header(
    rows: Iterable[list[str]], required: Sequence[str], key_of: KeyOf
) -> tuple[int, int]:
    """The width and index of the fullest row with the required columns, or a width of zero.

    A title or a group name may be one of those columns.
    """
    best = (0, 0)
    for index, cells in enumerate(islice(rows, _ROWS_ABOVE_HEADER)):
        keys = [key for cell in cells[:MAX_COLUMNS] if (key := key_of(_clean(cell)))]
        if len(keys) > best[0] and set(keys).issuperset(required):
            best = (len(keys), index)
    return best


def _clean(cell: str) -> str:
    return original_text(unicodedata.normalize("NFC", _INVISIBLE.sub("", cell)).strip())
