import io
import json
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from ml.messages import Refusal
from server.exchange.matching import ByFolder, ByPattern
from server.photos.pictures import fingerprint
from tests.server.exchange.bringing import photo, run, write


def upload(person, route, status=None, **form):
    return person.call("post", route, form, status, format="multipart")


@pytest.mark.parametrize(
    ("pattern", "name", "code"),
    [
        ("{patient}_*", "ward/007_front_2.JPG", "007"),
        ("IMG_????_{patient}.jpg", "img_0001_A-7.heic", "A-7"),
        ("*_{patient}_*", "2026_张三_舌.png", "张三"),
        ("{patient} (*)", "P1 (2).jpg", "P1"),
        ("{patient}/*/*", "ward/P1/visit1/a.jpg", "P1"),
        ("{patient}_*", "P1_visit/a.jpg", None),
        ("{patient}_*", "_a.jpg", None),
        ("*a" * 40 + "{patient}b", "a" * 450, None),
    ],
)
def test_a_pattern_finds_the_code_or_refuses_the_file(pattern, name, code):
    owners = ByPattern(pattern).owners([name])
    assert (owners.codes.get(name), name in owners.refusals) == (code, code is None)


@pytest.mark.parametrize("pattern", ["*_front", "{patient}_{patient}", "{patient}*"])
def test_a_pattern_that_does_not_mark_off_one_code_is_refused(pattern):
    with pytest.raises(Refusal, match="pattern"):
        ByPattern(pattern)


def test_equal_folder_names_in_two_places_never_merge_two_people():
    owners = ByFolder().owners(["ward/007/a.jpg", "A/visit/a.jpg", "B/visit/a.jpg", "loose.jpg"])
    assert owners.codes == {"ward/007/a.jpg": "007"}
    assert "may be two people's" in str(owners.refusals["A/visit/a.jpg"])


def test_the_preview_stores_nothing_and_says_what_the_import_then_does(clinic, tmp_path):
    files = {"007_a.png": photo(1), "007_b.png": photo(2), "7_a.png": photo(3), "x.png": photo(4)}
    write(tmp_path, {**files, "t.csv": "patient,age\n007,54\n"})
    options = ("--pattern", "{patient}_*", "--patients", tmp_path / "t.csv", "--device", "Ward 3")
    preview = run("import", "photos", "pilot", tmp_path, *options, "--preview", status=1)
    assert not clinic.study.patients.exists()
    run("import", "photos", "pilot", tmp_path, *options, status=1)
    stored = clinic.study.photos.order_by("name").values_list("name", "patient__code", "device")
    expected = [("007_a.png", "007"), ("007_b.png", "007"), ("7_a.png", "7")]
    assert [(one["file"], one["patient"]) for one in preview["photos"]] == expected
    assert list(stored) == [(*pair, "Ward 3") for pair in expected]
    assert clinic.study.patients.get(code="007").attributes == {"age": 54}


def test_a_browser_gets_a_preview_from_names_and_the_end_of_a_zip(clinic, lead):
    known, packed = clinic.photo().patient.code, io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("B/1.jpg", bytes(300_000))
    sizes = {f"{known}/1.jpg": 5, "A/vast.jpg": 10**8 + 1, "more.zip": packed.tell()}
    preview = upload(
        lead,
        "imports/photos/preview",
        by_folder=True,
        listing=SimpleUploadedFile("listing.json", json.dumps(sizes).encode()),
        files=SimpleUploadedFile("more.zip", packed.getvalue()[-100_000:]),
    )
    assert [(p["patient"], p["known"]) for p in preview["photos"]] == [("B", False), (known, True)]
    assert "larger than 100 MB" in preview["results"][0]["message"]


@pytest.mark.parametrize("listing", [b"[", b"[]", b'{"a": "big"}', b'{"a": -1}', b"\xff"])
def test_a_listing_that_is_none_is_refused(lead, listing):
    upload(lead, "imports/photos/preview", 400, listing=SimpleUploadedFile("l.json", listing))


@pytest.mark.parametrize(
    "columns", ["{", "[]", '{"a": []}', '{"\\ud800": ""}', "[" * 5000], ids=len
)
def test_a_mapping_that_is_none_is_refused(lead, columns):
    table = SimpleUploadedFile("t.csv", b"patient\nA\n")
    upload(lead, "imports/patients/preview", 400, table=table, columns=columns)


def test_after_a_break_a_stored_photo_is_only_named_and_still_gets_its_consent(clinic, lead):
    sent, unsent = fingerprint(photo(1)), fingerprint(photo(2))
    upload(lead, "imports/photos", files=SimpleUploadedFile("a.png", photo(1)))
    assert lead.post("imports/stored", {"sha256": [sent, unsent]}) == {"sha256": [sent]}
    stored = json.dumps({"a.png": sent, "b.png": unsent})
    report = upload(lead, "imports/photos", stored=stored, consent="label", consent_ref="form 1")
    assert [result["verdict"] for result in report["results"]] == ["updated", "refused"]
    assert clinic.study.patients.get().purposes == ["label"]


def test_a_photo_from_the_camera_goes_to_its_patient_under_their_consent(clinic, lead):
    patient = clinic.photo(consent=["label"]).patient
    file = SimpleUploadedFile("image.png", photo(1))
    result = upload(lead, f"patients/{patient.pk}/photos", photo=file, device="Tablet 2")
    added = patient.photos.get(name="image.png")
    assert (result["verdict"], added.device) == ("added", "Tablet 2")
    assert clinic.study.patients.get().purposes == ["label"]


def test_a_new_patient_whom_a_table_places_at_an_external_site_is_a_test_patient(clinic, tmp_path):
    rows = "".join(f"N{number},North\n" for number in range(6))
    write(tmp_path, {"a.png": photo(1), "t.csv": f"patient,site\n{rows}"})
    run("import", "photos", "pilot", tmp_path / "a.png", "--external", "North")
    run("import", "patients", "pilot", tmp_path / "t.csv")
    assert set(clinic.study.patients.values_list("split", "external")) == {("test", True)}


def test_a_patient_for_whom_the_table_gives_no_consent_is_pointed_out(clinic, tmp_path):
    table = "patient,consent\nA,label\nB,\n"
    write(tmp_path, {"in/A.png": photo(1), "in/B.png": photo(2), "t.csv": table})
    report = run("import", "photos", "pilot", tmp_path / "in", "--patients", tmp_path / "t.csv")
    first, second = (result["message"] for result in report["results"])
    assert not first
    assert "no consent for this patient" in second
