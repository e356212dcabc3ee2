import csv

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import Image

from ml.imaging.encode import encode_png
from tests.server.registry.toys import Nearest
from tests.server.registry.workshop import picture


@pytest.fixture
def photos(tmp_path):
    folder = tmp_path / "photos"
    (folder / "ward 1").mkdir(parents=True)
    Image.fromarray(picture("pale")).save(folder / "ward 1" / "舌.png")
    Image.fromarray(picture("red", (2, 4, 6, 8))).save(folder / "a.bmp")
    (folder / "notes.csv").write_text("not,a,photo")
    return folder


def live(shop, target):
    shop.stock(target, validation=0, test=0)
    return shop.train(target)


def rows(path):
    return list(csv.reader(path.read_text(encoding="utf-8-sig").splitlines()))


def test_masks_mirror_the_folders_and_nothing_is_stored(shop, command, photos, tmp_path, settings):
    live(shop, "tongue")

    def stored():
        return (
            set(settings.MEDIA_ROOT.rglob("*")),
            shop.study.photos.count(),
            shop.study.jobs.count(),
        )

    before = stored()
    assert command("predict", "pilot", "tongue", photos, "--out", tmp_path / "out")["photos"] == 2
    mask = np.asarray(Image.open(tmp_path / "out" / "a.png")) > 0
    assert mask[4:12, 2:8].all()
    assert mask.sum() == 6 * 8
    assert (tmp_path / "out" / "ward 1" / "舌.png").is_file()
    assert stored() == before


def test_a_bad_file_is_named_and_the_rest_go_on(shop, command, photos, tmp_path):
    live(shop, "color")
    (photos / "0-broken.jpg").write_bytes(b"no photo")
    said = command("predict", "pilot", "color", photos, "--out", tmp_path, status=1, text=True)
    assert said.startswith("0-broken.jpg: ")
    assert "not a medical device" in said
    assert rows(tmp_path / "predictions.csv") == [
        ["photo", "answer", "confidence"],
        ["a.bmp", "red", "0.75"],
        ["ward 1/舌.png", "pale", "0.75"],
    ]


def test_a_photo_without_a_box_gets_an_empty_row(shop, command, photos, tmp_path):
    live(shop, "fissures")
    Image.new("RGB", (64, 48)).save(photos / "dark.png")
    command("predict", "pilot", "fissures", photos, "--out", tmp_path)
    assert rows(tmp_path / "boxes.csv")[:3] == [
        ["photo", "x", "y", "width", "height", "confidence"],
        ["a.bmp", "2.0", "4.0", "6.0", "8.0", "0.8"],
        ["dark.png", "", "", "", "", ""],
    ]


def test_no_mask_overwrites_a_photo_or_another_mask(shop, command, photos):
    live(shop, "tongue")
    Image.fromarray(picture()).save(photos / "a.png")
    refused = command("predict", "pilot", "tongue", photos, "--out", photos, status=1)
    assert "holds the photos" in refused["error"]
    for _ in range(2):
        assert command("predict", "pilot", "tongue", photos, "--out", photos / "out")["photos"] == 3
    assert {path.name for path in photos.glob("out/*.png")} == {"a.bmp.png", "a.png.png"}


def test_a_patient_table_gives_the_recipe_attributes(shop, command, photos, tmp_path, monkeypatch):
    live(shop, "color")
    seen, answer = {}, Nearest.answer
    monkeypatch.setattr(
        Nearest, "answer", lambda own, s: seen.update({s.photo: s.attributes}) or answer(own, s)
    )
    table = tmp_path / "patients.csv"
    table.write_text("patient,photo,age\n7,a.bmp,61\n")
    done = command(
        "predict", "pilot", "color", photos, "--out", tmp_path, "--patients", table, status=1
    )
    assert seen == {"a.bmp": {"age": 61}}
    assert [each["file"] for each in done["refused"]] == ["ward 1/舌.png"]


def test_without_a_live_model_the_refusal_gives_the_command(command, photos, tmp_path):
    refused = command("predict", "pilot", "color", photos, "--out", tmp_path, status=1)
    assert "glossa retrain pilot color --promote" in refused["error"]


def test_the_route_answers_for_each_file(shop):
    live(shop, "color")
    files = [
        SimpleUploadedFile("a.png", encode_png(picture("pale"))),
        SimpleUploadedFile("b.png", b"?"),
    ]
    form = {"target": "color", "files": files}
    good, bad = shop.lead.call("post", "predictions", form, format="multipart")["results"]
    assert good["prediction"]["answer"] == {"choice": "pale"}
    assert bad["prediction"] is None
    assert bad["fault"].startswith("b.png: ")
