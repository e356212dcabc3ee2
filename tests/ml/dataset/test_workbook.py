import io

import numpy as np
import openpyxl
import pytest

from ml.dataset import workbook
from ml.dataset.workbook import Sheet, workbook_chunks
from ml.messages import Refusal


def opened(*sheets):
    return openpyxl.load_workbook(io.BytesIO(b"".join(workbook_chunks(sheets))))


def test_text_stays_text_whatever_it_looks_like():
    texts = ["007", "12E3", "=1+1", "{=A1}", "@x", "http://a.example", "<r><t>x</t></r>", "淡红"]
    header, row = opened(Sheet("a", texts, [texts]))["a"].rows
    for cells in (header, row):
        assert [(cell.value, cell.data_type) for cell in cells] == [(text, "s") for text in texts]


def test_numbers_are_numbers_and_missing_ones_are_empty():
    row = [54, np.float32(1.5), np.int64(3), None, float("nan"), "", "end"]
    book = opened(Sheet("a", ["x"], []), Sheet("b", list("abcdefg"), iter([row])))
    assert list(book["b"].values)[1] == (54, 1.5, 3, None, None, None, "end")


def test_rows_that_a_sheet_cannot_hold_are_not_dropped_silently(monkeypatch):
    monkeypatch.setattr(workbook, "MOST_ROWS", 3)
    with pytest.raises(Refusal, match="CSV"):
        opened(Sheet("a", ["x"], [[1], [2], [3]]))
