import io
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from ml.answers import from_json
from server.api import imports
from server.audit.models import Event
from server.labeling.imported import import_final
from server.patients.models import Purpose
from tests.server.clinic import choice, rectangle
from tests.server.exchange.bringing import photo, refusals


def table(text):
    return SimpleUploadedFile("t.csv", text.encode())


def upload(person, route, files, status=None, **form):
    uploads = [SimpleUploadedFile("file", content) for content in files.values()]
    body = {"files": uploads, "paths": list(files), **form}
    return person.call("post", f"imports/{route}", body, status, format="multipart")


def download(person, **query):
    with zipfile.ZipFile(io.BytesIO(person.get("export", **query))) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@pytest.fixture
def reading_lead(clinic):
    return clinic.person("busy", "lead", "physician")


def test_a_batch_gets_a_result_for_each_file_and_is_audited(clinic, lead):
    files = {"P1/舌.png": photo(1), "P1/empty.jpg": b"", "P1/.DS_Store": b"x"}
    report = upload(lead, "photos", files, consent=["label", "train"], consent_ref="form 1")
    assert [(r["file"], r["verdict"]) for r in report["results"]] == [
        ("P1/empty.jpg", "refused"),
        ("P1/舌.png", "added"),
    ]
    assert clinic.study.patients.get().purposes == ["label", "train"]
    assert Event.objects.get(action="photo.add").actor == lead.user


def test_a_zip_is_unpacked(clinic, lead):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("a/1.png", photo(1))
    upload(lead, "photos", {"all.zip": packed.getvalue()})
    assert clinic.study.photos.get().name == "a/1.png"


def test_batches_that_share_a_table_never_merge_two_files_of_one_name(clinic, lead):
    rows = "patient,photo\nA,1.png\nA,2.png\n"
    for seed, name in enumerate(["x/1.png", "x/2.png", "x/1.png"]):
        report = upload(lead, "photos", {name: photo(seed % 2)}, patients=table(rows))
        assert (report["refused"], len(report["notes"])) == (0, 1)
    report = upload(lead, "photos", {"y/1.png": photo(5)}, patients=table(rows))
    assert "fits more than one file" in refusals(report)[0]
    assert clinic.study.patients.get().photos.count() == 2


def test_a_faulty_request_stores_nothing(clinic, lead, monkeypatch):
    files = {"a.png": photo(1)}
    assert "consent_ref" in upload(lead, "photos", files, 400, consent=["label"])["fields"]
    assert "paths" in upload(lead, "photos", files, 400, paths=["a", "b"])["fields"]
    assert "t.csv: " in upload(lead, "photos", files, 400, patients=table("age\n1"))["detail"]
    monkeypatch.setattr(imports, "MAX_REQUEST_BYTES", 100)
    assert "larger than" in upload(lead, "photos", files, 400)["detail"]
    assert not clinic.study.photos.exists()


def test_patients_and_labels_come_by_upload(clinic, lead):
    known = clinic.photo(name="a.jpg")
    body = {"table": table(f"patient,age\n{known.patient.code},54\n")}
    assert lead.call("post", "imports/patients", body, format="multipart")["updated"] == 1
    upload(lead, "labels", {"t.csv": b"photo,color\na,red\n"}, standing="final")
    assert clinic.case(known).label.choice == "red"
    assert Event.objects.get(action="labels.import").subject["cases"] == [clinic.case(known).pk]


def test_an_uploader_who_reads_cannot_tell_ids_from_names(clinic, reading_lead):
    clinic.photo(name="x/a.jpg"), clinic.photo(name="y/a.jpg")
    files = {f"{number:02}.png": photo(1000 + number) for number in range(14)}
    upload(reading_lead, "photos", files)
    assert [p.name for p in clinic.study.photos.order_by("pk")][2:] != list(files)
    copy = upload(reading_lead, "photos", {"copy.png": files["00.png"]})
    assert copy["results"] == [
        {"file": "copy.png", "row": None, "verdict": "skipped", "message": None, "flags": []}
    ]
    report = upload(reading_lead, "labels", {"t.csv": b"photo,color\na,red\n"}, standing="final")
    assert "x/a" not in refusals(report)[0]


def test_an_import_does_not_confirm_a_readers_guess(clinic, reading_lead):
    import_final(clinic.case(clinic.photo(name="a.jpg")).pk, from_json(choice("red")), None)
    guess = {"t.csv": b"photo,color\na,red\n"}
    assert upload(reading_lead, "labels", guess, standing="final")["skipped"] == 0
    colleague = clinic.person("Li", "physician").user
    colleague.set_password("a password")
    colleague.save()
    assert "who can sign in" in refusals(upload(reading_lead, "labels", guess, reader="Li"))[0]


def test_an_export_leaves_out_what_the_viewer_may_still_read(clinic, lead, reading_lead):
    known = clinic.photo(name="Zhang.jpg", age=54.25)
    for question, answer in {"color": choice("red"), "tongue": rectangle(1, 1, 9, 9)}.items():
        import_final(clinic.case(known, question).pk, from_json(answer), None)
    secrets = [b",red", b"Zhang", b"54.25", known.patient.code.encode()]
    for person, shown in [(lead, True), (reading_lead, False)]:
        files = download(person, identified=True)
        tables = files["labels.csv"] + files["patients.csv"]
        assert [secret in tables for secret in secrets] == [shown] * 4
        assert sum(name.startswith("masks/tongue/") for name in files) == 1
    summary = reading_lead.get("export/summary")
    assert (summary["labels"], summary["hidden_cases"]) == (1, 1)
    assert "you may still read them" in summary["notes"][0]


def test_only_a_lead_gets_codes_and_file_names(clinic, lead):
    private = clinic.photo(consent=[Purpose.LABEL]).patient
    researcher = clinic.person("ana", "researcher")
    researcher.get("export", 403, identified=True)
    assert researcher.get("export/summary")["left_out"] == [{"id": private.pk, "code": None}]
    assert lead.get("export/summary")["left_out"] == [{"id": private.pk, "code": private.code}]
