import io
import json
import zipfile

import numpy as np
import openpyxl
import pytest
import yaml
from pycocotools import mask as coco_masks
from pycocotools.coco import COCO

from ml.answers import Mask, from_json, to_json
from server.labeling.imported import import_final, import_reading, reader_named
from tests.server.clinic import HEIGHT, QUESTIONS, WIDTH, Clinic, boxes, choice, rectangle
from tests.server.exchange.bringing import run
from tests.server.exchange.labels.stored import labels, readings

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:pycocotools")

# Holes, islands and single pixels, and a region that touches the first pixel.
SPECKLED = np.pad(np.random.default_rng(0).random((30, 40)) < 0.6, ((0, 18), (0, 24)))
SPECKLED[0, 0] = True
FULL = {
    "tongue": to_json(Mask.from_array(SPECKLED)),
    "fissures": boxes((1.25, 2, 3, 4), (57, 40.5, 7, 7.5)),
    "color": choice("red"),
}
PLAIN = {"tongue": rectangle(3, 4, 20, 30), "fissures": boxes(), "color": choice("pale")}
HOLDS = {
    "folder": set(FULL),
    "coco": set(FULL),
    "json": set(FULL),
    "yolo": {"fissures"},
    "yolo-seg": {"tongue"},
    "masks": {"tongue"},
    "csv": {"fissures", "color"},
    "xlsx": {"fissures", "color"},
}


@pytest.fixture
def photos(clinic):
    """One with awkward answers, one with no fissure, and one whose fissures nobody has read."""
    photos = [clinic.photo() for _ in range(3)]
    for photo, answers in zip(photos, (FULL, PLAIN, {"color": choice("red")}), strict=True):
        for question, answer in answers.items():
            import_final(clinic.case(photo, question).pk, from_json(answer), None)
    return photos


def second_study(tmp_path):
    run("export", "pilot", "--out", tmp_path / "photos")
    other = Clinic("other")
    run("import", "photos", "other", tmp_path / "photos")
    return other


def by_number(answers):
    """A photo is named `NUMBER-abcdef.png` in the second study."""
    return {int(name.partition("-")[0]): answer for name, answer in answers.items()}


@pytest.mark.parametrize("form", HOLDS)
def test_a_format_gives_back_all_that_it_holds_and_names_the_rest(clinic, photos, tmp_path, form):
    other = second_study(tmp_path)
    report = run("export", "pilot", "--format", form, "--out", tmp_path / "out.zip")
    run("import", "labels", "other", tmp_path / "out.zip", "--final")
    for key in FULL:
        ours = dict(
            clinic.study.cases.filter(question__key=key, status="final").values_list(
                "photo", "label__answer"
            )
        )
        assert by_number(labels(other, key)) == (ours if key in HOLDS[form] else {})
        assert any(f"cannot hold {key}" in note for note in report["notes"]) != (key in HOLDS[form])


@pytest.mark.parametrize("form", HOLDS)
def test_readings_come_back_under_their_readers(clinic, tmp_path, form):
    photo, given = clinic.photo(), {"李/医生.": FULL, "Wu": PLAIN}
    for reader, answers in given.items():
        for key, answer in answers.items():
            import_reading(clinic.case(photo, key).pk, reader_named(reader), from_json(answer))
    other = second_study(tmp_path)
    run("export", "pilot", "--format", form, "--readings", "--out", tmp_path / "out")
    run("import", "labels", "other", tmp_path / "out")
    assert {key[1:]: answer for key, answer in readings(other).items()} == {
        (reader, key): answers[key] for reader, answers in given.items() for key in HOLDS[form]
    }


@pytest.mark.parametrize("form", ["coco", "yolo", "masks"])
def test_an_export_brings_its_own_photos(photos, tmp_path, form):
    report = run("export", "pilot", "--format", form, "--out", tmp_path)
    Clinic("other")
    assert run("import", "photos", "other", tmp_path)["added"] == report["photos"]
    assert run("import", "labels", "other", tmp_path)["added"] == report["labels"]


def test_pycocotools_reads_our_coco(photos, tmp_path):
    run("export", "pilot", "--format", "coco", "--out", tmp_path)
    coco = COCO(tmp_path / "annotations.json")
    tongue, fissures = (coco.getCatIds(catNms=[key]) for key in ("tongue", "fissures"))
    (mask,) = coco.loadAnns(coco.getAnnIds(photos[0].pk, tongue))
    assert (coco.annToMask(mask) == SPECKLED).all()
    theirs = coco_masks.encode(np.asfortranarray(SPECKLED, np.uint8))
    assert mask["segmentation"]["counts"] == theirs["counts"].decode()
    assert (mask["bbox"], mask["area"]) == (coco_masks.toBbox(theirs).tolist(), SPECKLED.sum())
    found = coco.loadAnns(coco.getAnnIds(photos[0].pk, fissures))
    assert [one["bbox"] for one in found] == [[1.25, 2, 3, 4], [57, 40.5, 7, 7.5]]
    assert all((tmp_path / "images" / image["file_name"]).exists() for image in coco.imgs.values())


def test_yolo_never_shows_an_unread_photo_as_one_without_fissures(photos, tmp_path):
    run("export", "pilot", "--format", "yolo", "--out", tmp_path)
    drawn, empty = (next(tmp_path.glob(f"labels/train/{p.pk}-*")).read_text() for p in photos[:2])
    first = [float(word) for word in drawn.splitlines()[0].split()]
    assert first == pytest.approx([0, 2.75 / WIDTH, 4 / HEIGHT, 3 / WIDTH, 4 / HEIGHT])
    assert (empty, len(list(tmp_path.glob("images/train/*")))) == ("", 2)
    assert yaml.safe_load((tmp_path / "data.yaml").read_text())["names"] == {0: "fissures"}


def test_a_name_with_a_formats_suffix_gets_one_file(photos, tmp_path):
    run("export", "pilot", "--format", "coco", "--out", tmp_path / "a.json")
    assert len(json.loads((tmp_path / "a.json").read_text())["annotations"]) == 4
    report = run("export", "pilot", "--format", "csv", "--out", tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_text().startswith("photo,color,patient,split,site,age\n")
    assert "This format cannot hold fissures. Answers left out: 2." in report["notes"]


def test_codes_and_notes_stay_text_in_a_workbook(db):
    clinic = Clinic("notes", QUESTIONS + '[attributes.note]\ntype = "text"')
    patient = clinic.photo(note="=1+1", age=54).patient
    clinic.study.patients.filter(pk=patient.pk).update(code="007")
    content = clinic.person("lead", "lead").get("export", format="xlsx", identified=True)
    header, row = openpyxl.load_workbook(io.BytesIO(content))["patients"].rows
    cells = {
        name.value: (cell.value, cell.data_type) for name, cell in zip(header, row, strict=True)
    }
    assert [cells[c] for c in ("patient", "note", "age")] == [
        ("007", "s"),
        ("=1+1", "s"),
        (54, "n"),
    ]


@pytest.mark.parametrize("form", sorted(HOLDS.keys() - {"xlsx", "json"}))
def test_no_format_gives_names_or_codes_unasked(clinic, lead, photos, form):
    with zipfile.ZipFile(io.BytesIO(lead.get("export", format=form))) as archive:
        texts = [archive.read(name) for name in archive.namelist() if not name.endswith(".png")]
        everything = str(archive.namelist()) + b"".join(texts).decode()
    assert not any(p.name in everything or p.patient.code in everything for p in photos)


def test_a_reader_gets_no_colleagues_reading_through_an_export(clinic):
    photo = clinic.photo()
    import_reading(clinic.case(photo).pk, reader_named("Wu"), from_json(choice("purple")))
    for roles, rows in ((["researcher"], 1), (["researcher", "physician", "annotator"], 0)):
        content = clinic.person(str(rows), *roles).get("export", format="csv", readings=True)
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            assert archive.read("labels.csv").count(b"Wu,purple") == rows
