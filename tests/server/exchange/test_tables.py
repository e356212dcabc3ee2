import io
from datetime import date

import openpyxl
import pytest

from ml.dataset.tables import encode_table
from ml.messages import Refusal
from server.exchange.sources import in_encoding, source_of_stream
from server.exchange.tables import read_table


def read(content):
    data = content.encode() if isinstance(content, str) else content
    return read_table("patients.csv", data, ["patient"])


def saved(workbook):
    file = io.BytesIO()
    workbook.save(file)
    return file.getvalue()


def test_one_table_saved_in_every_way_gives_the_same_patients(shared):
    files = sorted((shared / "intake/tables").iterdir())
    assert len(files) == 7
    for file in files:
        rows = read(file.read_bytes()).rows
        assert [row["patient"] for row in rows] == ["007", "0070", "12E3"], file.name
        assert [row.number("bmi") for row in rows[:2]] == [23.5, 27.25], file.name
        assert rows[0].date("consent_date") == date(2026, 3, 14), file.name
        assert (rows[0]["note"][:4], rows[2]["note"]) == ("舌质淡红", "=1+1"), file.name


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
@pytest.mark.parametrize("delimiter", ",;\t|")
def test_a_very_short_chinese_table_is_read(encoding, delimiter):
    table = read(f"患者编号{delimiter}性别\r\n007{delimiter}男\r\n".encode(encoding))
    assert [row.cells for row in table.rows] == [{"patient": "007", "sex": "男"}]


def test_utf_8_with_many_accents_is_not_taken_for_chinese():
    rows = "".join(f"TE00000{n},286,82,133,314\n" for n in range(10, 16))
    name = "Neë Vévô-Loçbîsô"
    assert (
        read(f"patient,x,y,width,height\n{name},286,82,133,314\n{rows}").rows[0]["patient"] == name
    )


@pytest.mark.parametrize("word", ["Größe", "Conceição"])
def test_a_table_that_could_be_western_or_chinese_is_refused_until_its_encoding_is_stated(word):
    data = f"patient,note\nA,{word}\n".encode("cp1252")
    with pytest.raises(Refusal, match=rf'"{word}" \(Windows-1252\) or .* \(GBK\).*--encoding'):
        read(data)
    stated = in_encoding(source_of_stream("t.csv", len(data), io.BytesIO(data)), "windows-1252")
    assert read(stated.read()).rows[0]["note"] == word


@pytest.mark.parametrize("note", ["Zoë", "Müller", "5 µmol/L", "36.5°C", "Größe für Müller"])
def test_a_western_table_with_an_ordinary_accent_needs_no_option(note):
    assert read(f"patient,note\nA,{note}\n".encode("cp1252")).rows[0]["note"] == note


def test_a_rare_chinese_character_is_not_taken_for_an_accent():
    assert read("patient,note\nA,王玥\n".encode("gbk")).rows[0]["note"] == "王玥"


def test_titles_blank_rows_and_totals_are_passed_over_and_rows_keep_their_numbers():
    table = read(
        "Ward 3; spring\nPatient,\n PATIENT , Age (years)\n\nA,54\n--,--\nB,61\nTotal,115\n"
    )
    assert [(row.line, row["patient"], row["age"]) for row in table.rows] == [
        (5, "A", "54"),
        (7, "B", "61"),
    ]


@pytest.mark.parametrize(
    ("cell", "other", "number"),
    [
        ("215,000", "7.2", 215_000),
        ("215 000", "7", 215_000),
        ("1.234,5", "7", 1234.5),
        ("1,234,567.5", "7", 1_234_567.5),
        ("1.020", "7", 1.02),
        ("215,000", "7", None),
        ("215.000", "7,2", None),
    ],
)
def test_thousands_are_read_where_the_table_leaves_no_doubt(cell, other, number):
    (row,) = read(f"patient;count;glucose\nA;{cell};{other}\n").rows
    if number:
        assert row.number("count") == number
    else:
        with pytest.raises(Refusal, match="could be 215000 or"):
            row.number("count")


def test_an_ambiguous_date_is_refused_with_its_place_and_the_fix():
    row = read("patient,Consent date\nA,03/04/2026\n").rows[0]
    with pytest.raises(Refusal) as refused:
        row.date("consent_date")
    assert str(refused.value) == (
        'patients.csv, row 2, column Consent date: "03/04/2026" could be 2026-04-03 or '
        "2026-03-04. Write it as one of the two."
    )


@pytest.mark.parametrize(("other", "month"), [("25/11/2026", 4), ("11/25/2026", 3)])
def test_another_date_in_the_column_settles_the_order(other, month):
    assert read(f"patient,seen\nA,03/04/2026\nB,{other}").rows[0].date("seen").month == month


def test_a_column_of_dates_in_both_orders_settles_nothing():
    with pytest.raises(Refusal, match="could be"):
        read("patient,seen\nA,03/04/2026\nB,25/11/2026\nC,11/25/2026").rows[0].date("seen")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "No row names the columns that this table needs: patient"),
        ("patient,age\n", "no rows below its header"),
        ("patient,bmi\nA,23,5\n", "Row 2 has more cells than the header"),
        ('patient,note\nA,"open\nB,lost\n', "stray quotation mark"),
        ("patient,sex,性别\nA,male,女\n", '"sex" and "性别" mean the same'),
        pytest.param("patient\n" + "\n" * 1_200_000, "more than 1100000 rows", id="rows"),
        pytest.param("patient" + ",x" * 3000, "2000 columns or more", id="columns"),
        (b"PK\x03\x04 cut short", "workbook is damaged"),
    ],
)
def test_a_table_that_could_be_misread_is_refused(content, cause):
    with pytest.raises(Refusal, match=rf"^patients\.csv: .*{cause}"):
        read(content)


def test_text_that_an_export_guarded_from_spreadsheets_comes_back_as_it_was():
    assert read(encode_table(["patient", "note"], [["A", "=1|1"]])).rows[0]["note"] == "=1|1"


def test_a_workbook_is_read_from_the_sheet_with_the_header_and_merged_cells_hold_for_all_rows():
    workbook = openpyxl.Workbook()
    workbook.active["A1"] = "Notes"
    sheet = workbook.create_sheet()
    for row in [[], [None, "patient", "photo"], [None, 20260314001, "a"], [None, None, "b"]]:
        sheet.append(row)
    sheet.merge_cells("B3:B4")
    rows = read(saved(workbook)).rows
    assert [(row.line, row["patient"]) for row in rows] == [(3, "20260314001"), (4, "20260314001")]


def test_a_far_off_cell_is_refused_before_the_sheet_fills_the_memory():
    workbook = openpyxl.Workbook()
    workbook.active["A1"], workbook.active["Z500000"] = "patient", "stray"
    with pytest.raises(Refusal, match="10 million cells"):
        read(saved(workbook))


def test_a_long_table_gets_its_byte_order_mark_for_chinese_in_the_last_row():
    rows = [["plain"]] * 2500
    assert encode_table(["a"], rows) == b"a\r\n" + b"plain\r\n" * 2500
    assert encode_table(["a"], [*rows, ["红"]]).startswith(b"\xef\xbb\xbfa\r\n")
