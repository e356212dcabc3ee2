"""The folder's CSV files, in which no cell is ever a spreadsheet formula."""

import codecs
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice
from pathlib import Path
from tempfile import SpooledTemporaryFile

from defusedcsv import csv

ENCODING = "utf-8-sig"
DEFUSED = re.compile(r"'([@+\-=%]|\\\|)")
_CHUNK_BYTES = 2**20
_ROWS_AT_ONCE = 1000


def encode_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    return b"".join(table_chunks(header, rows))


def table_chunks(header: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[bytes]:
    """A long table waits on disk, since its first bytes depend on all of its rows."""
    remaining, plain = chain([header], rows), True
    with SpooledTemporaryFile(_CHUNK_BYTES) as file:
        while some := list(islice(remaining, _ROWS_AT_ONCE)):
            file.write(lines := encode_rows(some))
            plain &= lines.isascii()
        # Excel needs a byte order mark to read Chinese, and many scripts trip over one.
        if not plain:
            yield codecs.BOM_UTF8
        file.seek(0)
        yield from iter(partial(file.read, _CHUNK_BYTES), b"")


def encode_rows(rows: Iterable[Sequence[object]]) -> bytes:
    csv.writer(text := io.StringIO()).writerows(rows)
    return text.getvalue().encode()


def original_text(cell: str) -> str:
    """Take back the quoting that keeps a spreadsheet from running a cell."""
    return cell[1:].replace("\\|", "|") if DEFUSED.match(cell) else cell


def read_table(path: Path) -> Iterator[dict[str, str]]:
    with path.open(encoding=ENCODING, newline="") as file:
        for row in csv.DictReader(file, restval=""):
            yield {original_text(column): original_text(cell) for column, cell in row.items()}
