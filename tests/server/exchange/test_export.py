import csv
import io
import zipfile

import numpy as np
import pytest
from PIL import Image

from ml.answers import Kind, from_json
from ml.dataset.manifest import Split
from ml.dataset.read import Dataset
from server.audit.models import Event
from server.exchange.selection import Capacity, Scope, Selection
from server.labeling.imported import import_final
from server.patients.consent import Statement, record_consent
from server.patients.models import Purpose
from server.photos.models import Flag, Photo
from tests.server.clinic import QUESTIONS, Clinic, boxes, choice, rectangle
from tests.server.exchange.bringing import run

ANSWERS = {
    "tongue": rectangle(3, 4, 20, 30),
    "fissures": boxes((1.5, 2, 3, 4), (5, 6, 7, 8)),
    "color": choice("red"),
}


@pytest.fixture
def labeled(clinic):
    photo = clinic.photo(name="Zhang San.png", age=54)
    for question, answer in ANSWERS.items():
        import_final(clinic.case(photo, question).pk, from_json(answer), None)
    return photo


def export(out, *options, study="pilot", status=0):
    return run("export", study, "--format", "folder", "--out", out, *options, status=status)


def patient_rows(folder):
    return list(csv.DictReader(io.StringIO((folder / "patients.csv").read_text("utf-8-sig"))))


def test_an_export_is_a_dataset_that_ml_reads(labeled, tmp_path):
    export(tmp_path)
    dataset = Dataset(tmp_path)
    for key, answer in ANSWERS.items():
        (example,) = dataset.examples(dataset.target(key), Split.TRAIN)
        assert example.label == from_json(answer)
    assert dataset.target("tongue").kind is Kind.MASK


@pytest.mark.parametrize("name", ["out", "out.zip"])
def test_an_export_imports_into_another_study_with_nothing_changed(labeled, tmp_path, name):
    export(tmp_path / name)
    other = Clinic("other")
    run("import", "photos", "other", tmp_path / name)
    run("import", "labels", "other", tmp_path / name)
    assert dict(other.study.cases.values_list("question__key", "label__answer")) == ANSWERS
    assert other.study.patients.get().attributes == {"age": 54}


def test_labels_that_come_back_find_their_photo_and_not_one_named_like_its_id(
    clinic, labeled, tmp_path
):
    namesake = clinic.photo(name=f"{labeled.pk}.jpg")
    export(tmp_path)
    assert run("import", "labels", "pilot", tmp_path)["skipped"] == 3
    assert clinic.case(namesake).label is None


def test_patients_without_consent_to_share_are_left_out_and_named_only_to_the_exporter(
    clinic, labeled, tmp_path
):
    private = clinic.photo(consent=[Purpose.LABEL, Purpose.TRAIN]).patient
    assert export(tmp_path)["left_out"] == [{"id": private.pk, "code": private.code}]
    assert len(list(tmp_path.glob("photos/*"))) == len(patient_rows(tmp_path)) == 1
    assert private.code not in (tmp_path / "manifest.json").read_text()
    assert Event.objects.get(action="study.export").subject["patients"] == [labeled.patient_id]


def test_a_withdrawal_takes_effect_in_a_running_export(clinic):
    clinic.photo()
    last = clinic.photo()
    selection = Selection(clinic.study, None, Scope(), Capacity())
    entries = selection.pictures()
    next(entries)
    record_consent(last.patient, Statement([Purpose.SHARE], "", given=False), None)
    assert list(entries) == []
    assert last.pk not in [photo.number for photo in selection.photos()]
    assert selection.withdrawn == [last.pk]


def test_names_and_codes_leave_only_when_asked_for(labeled, tmp_path):
    export(tmp_path / "plain.zip")
    export(tmp_path / "named", "--identified")
    with zipfile.ZipFile(tmp_path / "plain.zip") as archive:
        text = str(archive.namelist()) + archive.read("patients.csv").decode()
    assert "Zhang" not in text
    assert labeled.patient.code not in text
    (row,) = patient_rows(tmp_path / "named")
    assert (row["patient"], row["original_name"]) == (labeled.patient.code, "Zhang San.png")


@pytest.mark.parametrize("options", [(), ("--jpeg",)])
def test_photos_leave_upright_and_without_metadata(clinic, tmp_path, options):
    exif = Image.Exif()
    exif.update({274: 6, 315: "Dr Example"})
    Image.fromarray(np.zeros((20, 30, 3), np.uint8)).save(tmp_path / "a.jpg", exif=exif)
    run("import", "photos", "pilot", tmp_path / "a.jpg", "--consent=share", "--consent-ref=x")
    export(tmp_path / "out", *options)
    (file,) = tmp_path.glob("out/photos/*")
    with Image.open(file) as picture:
        assert picture.size == (20, 30)
    assert b"Dr Example" not in file.read_bytes()


def test_a_formula_in_an_attribute_stays_text(db, tmp_path):
    Clinic("notes", QUESTIONS + '[attributes.note]\ntype = "text"').photo(note="=1+1")
    export(tmp_path, study="notes")
    assert patient_rows(tmp_path)[0]["note"] == "'=1+1"


def test_an_export_never_mixes_with_older_files_and_is_never_empty(clinic, tmp_path):
    clinic.photo(consent=[Purpose.LABEL])
    assert "Patients left out: 1" in export(tmp_path / "out", status=1)["error"]
    clinic.photo()
    (tmp_path / "old.png").touch()
    assert "not empty" in export(tmp_path, status=1)["error"]
    assert [path.name for path in tmp_path.iterdir()] == ["old.png"]


def test_an_excluded_photo_stays_behind_and_is_not_blamed_on_consent(clinic, labeled, tmp_path):
    Photo.objects.filter(pk=clinic.photo().pk).update(withheld=True)
    report = export(tmp_path)
    assert (report["photos"], report["left_out"]) == (1, [])
    assert "Photos left out, as excluded or as undecided duplicates: 1." in report["notes"]


ADULTS = QUESTIONS + '[criteria.adult]\nkind = "include"\nattribute = "age"\nat_least = 18\n'


def test_those_who_are_not_for_training_leave_with_a_mark_and_ml_passes_over_them(db, tmp_path):
    clinic = Clinic("pilot", ADULTS)
    clinic.photo(age=54)
    clinic.photo(age=12)
    clinic.photo(age=60, consent=[Purpose.SHARE])
    assert "1 without consent to it, and 1 not eligible" in export(tmp_path)["notes"][0]
    marks = [row["not_for_training"] for row in patient_rows(tmp_path)]
    assert marks == ["", "ineligible", "no_consent"]
    dataset = Dataset(tmp_path)
    assert [each.patients for each in dataset.manifest.provenance.left_out] == [1, 1]
    assert [sample.attributes for sample in dataset.samples(*Split)] == [{"age": 54}]


def test_no_mark_tells_a_reader_of_a_patients_attributes(db):
    clinic = Clinic("pilot", ADULTS)
    clinic.photo(age=12)
    reader = clinic.person("Wang", "researcher", "physician")
    with zipfile.ZipFile(io.BytesIO(reader.get("export", format="csv"))) as archive:
        assert b"ineligible" not in archive.read("patients.csv")
        assert b"eligibility is not marked" in archive.read("manifest.json")


def test_near_duplicates_under_two_patients_share_a_group_in_an_exported_folder(clinic, tmp_path):
    one, other, _ = (clinic.photo() for _ in range(3))
    Flag.objects.create(photo=other, twin=one, kind=Flag.Kind.NEAR_DUPLICATE)
    export(tmp_path)
    first, second, third = (sample.group for sample in Dataset(tmp_path).samples(*Split))
    assert first == second != third


def fingerprint(clinic, viewer=None):
    return Selection(clinic.study, viewer, Scope(), Capacity()).manifest.fingerprint


@pytest.mark.parametrize(
    "change", [{"attributes": {"age": 55}}, {"site": "north"}, {"train_until": None}]
)
def test_the_fingerprint_changes_with_what_is_known_of_a_patient(clinic, labeled, change):
    before = fingerprint(clinic)
    clinic.study.patients.update(**change)
    assert fingerprint(clinic) != before


def test_the_fingerprint_tells_a_reader_nothing_of_hidden_attributes(clinic, labeled):
    reader = clinic.person("Li", "physician", "researcher").member
    before = fingerprint(clinic, reader)
    clinic.study.patients.update(attributes={"age": 55}, site="north")
    assert fingerprint(clinic, reader) == before


def test_a_patients_height_is_not_taken_for_that_of_a_box(db, tmp_path):
    clinic = Clinic(file=QUESTIONS + '[attributes.height]\ntype = "number"')
    case = clinic.case(clinic.photo(height=170), "fissures")
    import_final(case.pk, from_json(boxes((1, 2, 3, 4))), None)
    run("export", "pilot", "--format", "xlsx", "--out", tmp_path / "a.xlsx")
    report = run("import", "labels", "pilot", tmp_path / "a.xlsx", "--final")
    assert [result["verdict"] for result in report["results"]] == ["skipped"]
