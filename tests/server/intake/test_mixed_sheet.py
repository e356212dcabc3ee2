import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from server.exchange.identifying import by_cells, by_header
from server.patients.patients import set_code
from tests.server.exchange.bringing import refusals, run, write

SHEET = """\
编号,姓名,联系人手机,Yrs,舌色,HbA1c (%),Other
007,张三,13812345678,54,淡,6.1,13912345678
008,李四,13812345679,61,Red,5.4,
"""
CHOICES = ("--column", "Yrs=age", "--column", "舌色=color", "--column", "HbA1c (%)=new:number")


@pytest.fixture
def bring(clinic, tmp_path):
    for code, name in ("007", "a.png"), ("008", "c.png"):
        set_code(clinic.photo(name=name).patient, code, None)
    clinic.photo(name="b.png", patient=clinic.study.patients.get(code="007"))

    def bring(table, *options, status=0):
        path = write(tmp_path, {"t.csv": table}) / "t.csv"
        return run("import", "patients", "pilot", path, *options, status=status)

    return bring


def labels(clinic):
    return dict(clinic.study.cases.exclude(label=None).values_list("photo__name", "label__choice"))


def test_the_preview_maps_columns_and_values_lists_the_unmatched_and_stores_nothing(clinic, bring):
    preview = bring(SHEET, *CHOICES, "--preview", status=1)
    assert [(c["target"], c["identifies"]) for c in preview["columns"]] == [
        ("patient", None),
        ("", "name"),
        ("", "phone"),
        ("age", None),
        ("color", None),
        ("new:number", None),
        ("", "phone"),
    ]
    values = preview["columns"][4]["values"]
    assert [(value["text"], value["option"]) for value in values] == [("淡", None), ("Red", "red")]
    assert preview["problems"][0].startswith('t.csv, row 2, column 舌色: "淡" is not one of')
    assert not any(secret in json.dumps(preview, ensure_ascii=False) for secret in ("张三", "5678"))
    assert (clinic.study.attributes.count(), labels(clinic)) == (1, {})


def test_lab_values_go_to_the_patient_and_labels_to_each_of_their_photos(clinic, bring):
    options = (*CHOICES, "--value", "舌色", "淡=pale", "--final")
    assert bring(SHEET, *options)["labels"]["added"] == 3
    assert labels(clinic) == {"a.png": "pale", "b.png": "pale", "c.png": "red"}
    assert clinic.study.patients.get(code="007").attributes == {"age": 54, "hba1c": 6.1}
    again = bring(SHEET, *options)
    assert (again["skipped"], again["labels"]["skipped"]) == (2, 3)


def test_labels_are_left_out_with_a_note_unless_someone_says_what_they_are(clinic, bring):
    assert "hold labels" in bring("patient,color\n008,red\n")["notes"][0]
    assert labels(clinic) == {}


def test_no_choice_brings_back_a_column_of_names(clinic, bring):
    report = bring(SHEET, "--column", "姓名=new:text")
    assert '"姓名" looks like it holds names' in report["notes"][0]
    assert clinic.study.attributes.count() == 1


@pytest.mark.parametrize("table", ["patient,age\n11010519491231002X,3\n", "name,age\nLi,3\n"])
def test_names_and_id_numbers_cannot_serve_as_codes(bring, table):
    header = table.partition(",")[0]
    error = bring(table, "--column", f"{header}=patient", status=1)["error"]
    assert "No column holds the patients' codes" in error


def test_contradictions_within_the_sheet_and_with_the_study_are_listed(clinic, bring):
    bring("patient,age,color\n008,61,red\n", "--final")
    table = "patient,photo,age,color\n007,,,red\n007,b,,pale\n008,,62,pale\n009,,,red\n"
    preview = bring(table, "--preview", status=1)
    assert [change.split(": ")[1] for change in preview["changes"]] == [
        'the table says "62", and the study has "61".',
        'the table says "pale", and the study has "red".',
    ]
    assert "009 has no photo" in preview["problems"][0]
    assert '"pale" here, but "red" in row 2' in preview["problems"][1]
    report = bring(table, "--final", status=1)
    assert sorted(refusals(report["labels"])) == sorted(preview["problems"])
    assert labels(clinic) == {"a.png": "red", "c.png": "pale"}


def test_a_reader_column_gives_readings_that_vote(clinic, bring):
    table = "patient,reader,color\n008,Wu,red\n008,Li,red\n"
    assert "Say in one way" in bring(table, "--final", status=1)["error"]
    bring(table, "--readings")
    assert labels(clinic) == {"c.png": "red"}


def test_two_columns_for_one_attribute_wait_for_a_choice(clinic, bring):
    table = "patient,age,年龄\n007,54,55\n"
    assert "mean the same" in bring(table, status=1)["error"]
    bring(table, "--column", "age=")
    assert clinic.study.patients.get(code="007").attributes == {"age": 55}


def test_a_code_that_a_spreadsheet_rounded_is_refused(bring):
    assert "has rounded" in refusals(bring("patient\n2.02603E+11\n", status=1))[0]


def test_only_a_lead_imports_labels_and_a_reader_is_not_told_what_the_study_has(clinic, bring):
    bring("patient,age,color\n008,61,red\n", "--final")

    def send(person, route, status=None, **form):
        table = SimpleUploadedFile("t.csv", b"Nr,age,color\n008,62,pale\n")
        form |= {"table": table, "columns": '{"Nr": "patient"}'}
        return person.call("post", route, form, status, format="multipart")

    coordinator = clinic.person("Ma", "coordinator")
    send(coordinator, "imports/patients", 403, standing="final")
    assert len(send(coordinator, "imports/patients/preview")["changes"]) == 2
    reader = clinic.person("Wu", "coordinator", "physician")
    assert send(reader, "imports/patients/preview")["changes"] == []


@pytest.mark.parametrize(
    ("header", "kind"),
    [
        *((name, "name") for name in ("Patient name", "Surname", "first_name", "患者姓名")),
        *((name, "phone") for name in ("Tel.", "Mobile No", "联系电话")),
        *((name, "id_number") for name in ("ID number", "身份证号", "MRN", "住院号")),
        *((name, None) for name in ("Drug name", "file name", "Patient ID", "Telangiectasia")),
    ],
)
def test_a_header_tells_an_identifying_column(header, kind):
    assert by_header(header) == kind


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        (["王伟", "李芳", "张秀英", "刘强", "陈静"], "name"),
        (["fine", "call 138-1234-5678 first"], "phone"),
        (["11010519491231002X"], "id_number"),
        (["白苔", "黄苔", "高血压", "白腻", "黄腻"] * 3, None),
        (["2026-03-14", "20260314001", "0.13812345678", "120/80"], None),
    ],
)
def test_cells_tell_an_identifying_column(cells, kind):
    assert by_cells(cells) == kind
