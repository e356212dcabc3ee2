import datetime

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from server.patients.consent import Statement, record_consent
from server.patients.models import Consent, Purpose
from server.patients.patients import enroll


@pytest.fixture
def send(clinic, lead):
    for code in "007", "7":
        enroll(clinic.study, code, None)

    def run(text, status=200, **options):
        body = {"table": SimpleUploadedFile("consent.csv", text.encode()), **options}
        return lead.call("post", "imports/consent", body, status, format="multipart")

    return run


def on_record():
    fields = ("patient__code", "purpose", "date", "expires", "form_version", "reference")
    return sorted(Consent.objects.values_list(*fields))


@pytest.mark.parametrize(
    "text",
    [
        "patient,purposes,date,expiry,version,reference\n"
        '007,"label, train",2026-03-01,2099-01-31,2.10,A-1',
        "患者编号,姓名,标注,训练,共享,签署日期,有效期至,版本,同意书编号\n007,李娜,是,是,否,2026年3月1日,2099/1/31,2.10,A-1",
        "Patient ID;Purpose;Signed;Valid until;Form version;Ref\n"
        "007;label;1.3.2026;31.1.2099;2.10;A-1\n007;train;1.3.2026;31.1.2099;2.10;A-1",
    ],
)
def test_the_ways_of_writing_a_table_give_the_same_record_and_only_once(send, text):
    terms = (datetime.date(2026, 3, 1), datetime.date(2099, 1, 31), "2.10", "A-1")
    assert send(text)["refused"] == 0
    assert send(text)["added"] == 0
    assert on_record() == [("007", "label", *terms), ("007", "train", *terms)]


def test_a_preview_shows_how_each_row_is_read_and_keeps_nothing(send):
    shown = send("patient,purposes,phone\n7,share,555\n8,share,556", preview=True)
    assert [line["verdict"] for line in shown["lines"]] == ["added", "refused"]
    assert shown["lines"][0]["statement"]["purposes"] == ["share"]
    assert "row 3, column patient" in shown["lines"][1]["message"]
    assert "phone" in shown["notes"][0]
    assert on_record() == []


def test_the_later_of_two_forms_holds_in_whichever_order_they_come(send, clinic):
    send("patient,purposes,date,expiry\n7,train,2026-01-01,\n7,train,2020-01-01,2021-01-01")
    assert clinic.study.patients.get(code="7").purposes == ["train"]


def test_a_table_neither_undoes_a_withdrawal_nor_makes_one(send, clinic):
    send("patient,purposes\n7,train\n007,train")
    patients = clinic.study.patients
    record_consent(patients.get(code="7"), Statement([Purpose.TRAIN], "", given=False), None)
    undone, made = send("patient,train,ref\n7,yes,new\n007,no,new")["lines"]
    assert (undone["verdict"], made["verdict"]) == ("skipped", "refused")
    assert "does not hold today" in undone["message"]
    assert [patients.get(code=code).purposes for code in ("7", "007")] == [[], ["train"]]


def test_a_row_that_is_marked_withdrawn_gives_no_consent(send):
    send("patient,purposes,withdrawn\n7,train,2026-05-01\n007,train,no")
    assert [code for code, *_ in on_record()] == ["007"]


def test_a_table_without_purposes_is_refused(send):
    assert "no column says" in send("patient,date\n7,2026-01-01", 400)["detail"]
