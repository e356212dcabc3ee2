from datetime import date

import pytest

from ml.dataset.workbook import Sheet, workbook_chunks
from server.patients.models import Patient
from tests.server.exchange.bringing import refusals, run, write


@pytest.fixture
def bring(db, tmp_path):
    run("study", "create", "sugar", "--template", "diabetes")

    def bring(table, status=0):
        path = write(tmp_path, {"t.csv": table}) / "t.csv"
        return run("import", "patients", "sugar", path, status=status)

    return bring


@pytest.fixture
def patients(db):
    return Patient.objects.order_by("code")


def test_every_way_of_saving_the_table_gives_the_same_three_patients(bring, patients, shared):
    for file in (shared / "intake/tables").iterdir():
        bring(file.read_bytes())
        seen = [
            (p.code, *map(p.attributes.get, ["sex", "age", "bmi", "diabetes"]), len(p.purposes))
            for p in patients.all()
        ]
        assert sorted(seen) == [
            ("007", "female", 54, 23.5, "yes", 2),
            ("0070", "male", 61, 27.25, "no", 1),
            ("12E3", "female", 38, None, "no", 3),
        ], file.name
        assert patients.get(code="007").consent_events.first().date == date(2026, 3, 14)
        patients.all().delete()


def test_a_later_table_changes_only_what_it_states(bring, patients):
    bring("patient,sex,age\nA,F,54\nB,男,61\n")
    report = bring("patient,sex,age\nA,,55\nB,male,n/a\n")
    assert [result["verdict"] for result in report["results"]] == ["updated", "skipped"]
    assert [p.attributes for p in patients] == [
        {"sex": "female", "age": 55},
        {"sex": "male", "age": 61},
    ]


def test_a_bad_patient_is_refused_by_row_and_column_and_the_others_go_in(bring, patients):
    report = bring("patient,Age,sex\nA,54,\nA,12,\nB,old,\nC,,x\n,3,\nD,61,\n", status=1)
    assert [message.split(":")[0] for message in refusals(report)] == [
        "t.csv, row 3, column Age",
        "t.csv, row 4, column Age",
        "t.csv, row 5, column sex",
        "t.csv, row 6, column patient",
    ]
    assert '"12" here, but "54" in row 2' in refusals(report)[0]
    assert [patient.code for patient in patients] == ["D"]


def test_a_column_that_the_study_does_not_keep_is_left_out_and_named(bring, patients):
    assert "left out: 床位." in bring("patient,床位\nA,12\n")["notes"][0]
    assert patients.get().attributes == {}


def test_a_column_in_another_unit_is_refused(bring):
    assert "another unit" in bring("patient,Fasting glucose (mg/dL)\nA,99\n", status=1)["error"]


def test_consent_comes_by_list_or_by_column_and_a_bare_yes_grants_nothing(bring, patients):
    table = "patient,consent,consent_share\nA,标注、训练,是\nB,label share,no\nC,yes,\nD,no,\n"
    assert "does not list purposes" in refusals(bring(table, status=1))[0]
    assert [(p.code, p.purposes) for p in patients] == [
        ("A", ["label", "train", "share"]),
        ("B", ["label"]),
        ("D", []),
    ]


def test_expired_consent_is_recorded_and_does_not_hold(bring, patients):
    bring("patient,consent,consent_date,consent_expiry\nA,label,2020-01-01,2021-01-01\n")
    assert (patients.get().consent_events.count(), patients.get().purposes) == (1, [])


def test_a_table_that_omits_a_purpose_says_that_it_withdrew_nothing(bring):
    bring("patient,consent\nA,label train\n")
    assert "neither withdraws" in bring("patient,consent\nA,label\n")["results"][0]["message"]


def test_a_table_that_comes_after_its_photos_says_that_it_cannot_regroup_them(clinic, tmp_path):
    clinic.photo(name="a.jpg")
    write(tmp_path, {"t.csv": "patient,photo\n007,a.jpg\n"})
    assert "stays there" in run("import", "patients", "pilot", tmp_path / "t.csv")["notes"][0]


def test_a_second_sheet_of_patients_is_named_as_not_read(bring):
    sheets = [Sheet(name, ["patient", "age"], [[name, 50]]) for name in ("Diabetic", "Control")]
    report = bring(b"".join(workbook_chunks(sheets)))
    assert report["added"] == 1
    assert "[Control] is not read" in report["notes"][0]
