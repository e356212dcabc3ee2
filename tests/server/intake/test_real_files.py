"""Every file that people really bring, through the command line."""

import pytest

from ml import answers
from server.patients.models import Patient
from server.photos.models import Photo
from server.photos.pictures import Size, picture
from tests.server.exchange.bringing import refusals, run, write
from tests.server.intake import files


@pytest.fixture
def intake(shared, db):
    run("study", "create", "sugar", "--template", "diabetes")
    return shared / "intake"


def bring(kind, path, *options, status=0):
    return run("import", kind, "sugar", path, *options, status=status)


def test_every_photo_comes_out_as_the_reference_and_gets_no_flag(intake):
    paths = list((intake / "photos").iterdir())
    assert len(paths) == 23
    for path in paths:
        assert [result["flags"] for result in bring("photos", path)["results"]] == [[]], path.name
        photo = Photo.objects.get(name=path.name)
        files.assert_is_reference(picture(photo, Size.FULL), intake, path.name)
        Patient.objects.all().delete()


def test_every_mask_is_the_reference_or_is_refused_with_its_cause(intake, tmp_path):
    bring("photos", intake / "reference.png")
    case = Photo.objects.get().cases.filter(question__key="tongue_mask")

    def bring_mask(path, status=0):
        name = f"reference{path.suffix}"
        named = write(tmp_path, {name: path.read_bytes()}) / name
        return bring("labels", named, "--question=tongue_mask", "--final", status=status)

    for name, cause in files.REFUSED_MASKS.items():
        assert cause in refusals(bring_mask(intake / "refused" / name, status=1))[0]
    assert case.get().label is None
    for path in (intake / "masks").iterdir():
        bring_mask(path)
        inside = answers.from_json(case.get().label.answer).to_array()
        files.assert_is_reference_mask(inside, intake, path.name)


def test_every_table_gives_the_three_patients(intake):
    for path in (intake / "tables").iterdir():
        bring("patients", path)
        rows = [
            {**vars(patient), "purposes": patient.purposes} for patient in Patient.objects.all()
        ]
        files.assert_are_the_patients(rows, path.name)
        Patient.objects.all().delete()


@pytest.mark.parametrize(("name", "expected"), files.ZIPS.items())
def test_a_zip_gives_two_photos_and_no_other_result(intake, name, expected):
    results = bring("photos", intake / name)["results"]
    assert [(r["file"], r["verdict"]) for r in results] == [(one, "added") for one in expected]


@pytest.mark.parametrize(("name", "flag"), files.FLAGS.items())
def test_a_poor_photo_is_accepted_and_flagged_as_its_name_says(intake, name, flag):
    if flag == "near_duplicate":
        bring("photos", intake / "reference.png")
    bring("photos", intake / "quality" / name)
    listed = run("flags", "sugar")["photos"]
    assert [(photo["name"], photo["flags"]) for photo in listed] == [(name, [flag])]


def test_a_refused_file_gets_its_cause_and_nothing_of_it_is_stored(intake, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path
    for name, cause in files.REFUSED_PHOTOS.items():
        assert cause in refusals(bring("photos", intake / "refused" / name, status=1))[0]
    assert (Patient.objects.count(), list(tmp_path.iterdir())) == (0, [])
    report = bring("patients", intake / "refused" / files.REFUSED_TABLE, status=1)
    assert "The patient 007 has" in refusals(report)[0]
    assert not Patient.objects.filter(code="007").exists()
