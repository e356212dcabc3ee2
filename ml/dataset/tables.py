"""The folder's CSV files, in which no cell is ever a spreadsheet formula."""

import io
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from defusedcsv import csv

ENCODING = "utf-8-sig"
DEFUSED = re.compile(r"'([@+\-=%]|\\\|)")


def encode_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(header)
    writer.writerows(rows)
    # Excel needs a byte order mark to read Chinese, and many scripts trip over one.
    return text.getvalue().encode("ascii" if text.getvalue().isascii() else ENCODING)


def original_text(cell: str) -> str:
    """Take back the quoting that keeps a spreadsheet from running a cell."""
    return cell[1:].replace("\\|", "|") if DEFUSED.match(cell) else cell


def read_table(path: Path) -> Iterator[dict[str, str]]:
    with path.open(encoding=ENCODING, newline="") as file:
        for row in csv.DictReader(file, restval=""):
            yield {original_text(column): original_text(cell) for column, cell in row.items()}
