import json

import pytest

from ml.answers import Choice
from server.exchange.exporting import Export
from server.exchange.selection import Scope
from server.labeling.imported import import_reading, reader_named
from server.patients.consent import Statement, record_consent
from server.patients.models import Purpose
from tests.server.clinic import Clinic, choice, rectangle
from tests.server.exchange.bringing import run
from tests.server.exchange.labels.stored import labels, readings


def exported(clinic):
    export = Export(clinic.study, None, "json", Scope(readings=True), one_file=True)
    return export.chunks()


def downloaded(person):
    query = {"format": "json", "readings": True}
    return json.loads(person.client.get("/api/studies/pilot/export", query).getvalue())


def said(document):
    return [(one["reader"], one["answer"]) for p in document["photos"] for one in p["readings"]]


@pytest.fixture
def corrected(clinic):
    photo = clinic.photo(age=54)
    for option in ("pale", "red"):
        import_reading(clinic.case(photo).pk, reader_named("Wu"), Choice(option))
    return photo


def test_the_file_holds_every_reading_with_its_mask_and_corrections(clinic, corrected):
    annotator, mask = clinic.person("Li", "annotator"), rectangle(3, 4, 20, 30)
    annotator.answer(annotator.next(), tongue=mask)
    document = downloaded(clinic.person("Zhao", "researcher"))
    (photo,) = document["photos"]
    assert said(document) == [("Wu", choice("pale")), ("Wu", choice("red")), ("Li", mask)]
    assert [(one["revision"], one["imported"]) for one in photo["readings"]] == [
        (1, True),
        (2, True),
        (1, False),
    ]
    assert photo["attributes"] == {"age": 54}
    assert corrected.patient.code not in str(document)


def test_a_reader_gets_neither_readings_nor_attributes_of_what_they_may_read(clinic, corrected):
    reader = clinic.person("Li", "researcher", "physician")
    (photo,) = downloaded(reader)["photos"]
    assert (photo["readings"], photo["attributes"]) == ([], {})


def test_a_reading_that_comes_during_the_export_is_not_in_it(clinic, corrected):
    chunks = exported(clinic)
    import_reading(clinic.case(corrected).pk, reader_named("Li"), Choice("red"))
    assert {reader for reader, _ in said(json.loads(b"".join(chunks)))} == {"Wu"}


def test_a_withdrawal_during_the_export_takes_the_photo_out(clinic, corrected):
    chunks = exported(clinic)
    record_consent(corrected.patient, Statement([Purpose.SHARE], "", given=False), None)
    document = json.loads(b"".join(chunks))
    assert document["photos"] == []
    assert document["photos_withdrawn_while_exporting"] == [corrected.pk]


def test_only_a_readers_latest_answer_comes_back(clinic, corrected, tmp_path):
    run("export", "pilot", "--out", tmp_path / "photos")
    run("export", "pilot", "--format", "json", "--readings", "--out", tmp_path / "all.json")
    other = Clinic("other")
    run("import", "photos", "other", tmp_path / "photos")
    assert run("import", "labels", "other", tmp_path / "all.json")["added"] == 1
    assert list(readings(other).values()) == [choice("red")]


def test_a_round_that_was_sent_back_does_not_outvote_the_last_one(clinic, tmp_path):
    case, lead = clinic.case(clinic.photo()), clinic.person("Zhao", "adjudicator")
    for name in ("A", "B"):
        import_reading(case.pk, reader_named(name), Choice("red"))
    lead.rule(case, "send_back", comment="Look again.")
    for name in ("C", "D"):
        import_reading(case.pk, reader_named(name), Choice("pale"))
    run("export", "pilot", "--out", tmp_path / "photos")
    run("export", "pilot", "--format", "json", "--readings", "--out", tmp_path / "all.json")
    (photo,) = json.loads((tmp_path / "all.json").read_text())["photos"]
    seats = [(one["round"], one["seat"], one["unconditional"]) for one in photo["readings"]]
    assert seats == [(1, 0, True), (1, 1, True), (2, 0, False), (2, 1, False)]

    other = Clinic("other")
    run("import", "photos", "other", tmp_path / "photos")
    (note,) = run("import", "labels", "other", tmp_path / "all.json")["notes"]
    assert note.endswith("hidden checks: 2.")
    assert list(labels(other, "color").values()) == [choice("pale")]


def test_a_file_of_a_later_format_is_refused(clinic, tmp_path):
    (tmp_path / "a.json").write_text('{"glossa": "labels", "format": 2, "photos": []}')
    (result,) = run("import", "labels", "pilot", tmp_path / "a.json", status=1)["results"]
    assert "newer Glossa" in result["message"]


@pytest.mark.parametrize(
    ("question", "answer", "cause"),
    [
        ("shape", choice("red"), 'no question "shape"'),
        ("", choice("red"), 'no question ""'),
        ("color", {}, "neither a mask"),
        ("color", choice("green"), "green"),
        ("tongue", {"mask": {"width": 64, "height": 48, "runs": []}}, "must add up"),
        ("tongue", {"mask": {"width": "wide"}}, "not laid out"),
    ],
)
def test_an_answer_that_does_not_fit_is_refused(clinic, tmp_path, question, answer, cause):
    photo = {"id": clinic.photo().name, "labels": [{"question": question, "answer": answer}]}
    (tmp_path / "a.json").write_text(json.dumps({"glossa": "labels", "photos": [photo]}))
    (result,) = run("import", "labels", "pilot", tmp_path / "a.json", "--final", status=1)[
        "results"
    ]
    assert cause in result["message"]
