import json
import math

import numpy as np
import pytest
from PIL import Image

from ml.answers import from_json
from tests.server.clinic import HEIGHT, WIDTH, Clinic, boxes, choice, rectangle
from tests.server.exchange.bringing import refusals, run
from tests.server.exchange.labels.stored import labels, readings

STUDY = """
questions.tongue_mask.kind = "mask"
questions.fissures.kind = "boxes"
[questions.body_color]
kind = "choice"
rule = "2 of 3"
options = ["淡白", "淡红", "红", "绛", "青紫"]
"""


def region(kind, name, **value):
    size = {"original_width": WIDTH, "original_height": HEIGHT}
    return {"type": kind, "from_name": name, "value": value, **size}


def ticked(option):
    return region("choices", "color", choices=[option])


def task(*annotations, image="/data/upload/1/0a1b2c3d-a.jpg", **more):
    return {
        "export.json": json.dumps([{"data": {"image": image}, "annotations": annotations} | more])
    }


def test_a_real_export_gives_each_reader_the_answers_of_its_manifest(db, shared):
    folder, clinic = shared / "label-studio", Clinic("real", STUDY)
    run("import", "photos", "real", folder / "images")
    report = run("import", "labels", "real", folder / "full.json")
    manifest, stored = json.loads((folder / "manifest.json").read_bytes()), readings(clinic)
    assert len(stored) == report["added"] == 3 * len(manifest)
    for entry in manifest:
        key = entry["image"].removeprefix("images/"), f"label-studio-{entry['user_id']}"
        mask = np.asarray(Image.open(folder / entry["mask"]).convert("L")) > 127
        assert (from_json(stored[*key, "tongue_mask"]).to_array() == mask).all()
        assert stored[*key, "body_color"] == choice(entry["body_colour"])
        x, y, width, height = entry["box_px_xywh"]
        sin, cos = (f(math.radians(entry["rotation_deg"])) for f in (math.sin, math.cos))
        around = x - height * sin, y, width * cos + height * sin, width * sin + height * cos
        assert stored[*key, "fissures"] == boxes([round(number, 6) for number in around])
    assert report["notes"] == [
        "Turned boxes, regions and lines that became the upright box around them: 1."
    ]


def test_a_mask_drawn_in_its_browser_lies_on_the_upright_photo(db, shared):
    folder, clinic = shared / "label-studio/browser_drawn", Clinic("real", STUDY)
    run("import", "photos", "real", folder / "5_exif6.jpg")
    report = run("import", "labels", "real", folder / "full.json")
    mask = from_json(readings(clinic)["5_exif6.jpg", "label-studio-2", "tongue_mask"])
    assert (mask.to_array() == (np.asarray(Image.open(folder / "decoded_alpha.png")) > 127)).all()
    assert (report["added"], report["skipped"]) == (3, 1)


def test_its_yolo_export_is_read_despite_the_names_that_it_gives_photos(db, shared):
    folder, clinic = shared / "label-studio", Clinic("real", STUDY)
    run("import", "photos", "real", folder / "images")
    run("import", "labels", "real", folder / "yolo.zip", "--final")
    assert labels(clinic, "fissures")["1.jpg"] == boxes((377, 131, 40, 120))


def test_readers_can_be_given_their_names_or_left_out(clinic, bring):
    clinic.photo(name="a.jpg")
    authors = [2, 3, {"id": 4, "email": "wu@example.org"}]
    files = task(*({"completed_by": by, "result": [ticked("red")]} for by in authors))
    bring(files, "--map", "label-studio-2=Li", "--map", "label-studio-3=")
    assert {reader for _, reader, _ in readings(clinic)} == {"Li", "wu@example.org"}


def test_one_reader_never_stands_for_all_in_final_labels(clinic, bring):
    clinic.photo(name="a.jpg")
    one, other = ({"completed_by": n, "result": [ticked(c)]} for n, c in enumerate(["red", "pale"]))
    assert "different answers" in refusals(bring(task(one, other), "--final", status=1))[0]
    bring(task(one, other | {"ground_truth": True}), "--final")
    assert labels(clinic, "color") == {"a.jpg": choice("pale")}


def test_predictions_become_proposals(clinic, bring):
    photo = clinic.photo(name="a.jpg")
    square = [[0, 0], [50, 0], [50, 50], [0, 50]]
    result = [region("polygonlabels", "label", points=square, polygonlabels=["Tongue"])]
    bring(task(predictions=[{"result": result, "score": 0.75}]), "--proposals")
    proposal = clinic.case(photo, "tongue").proposal
    assert (proposal.answer, proposal.confidence) == (rectangle(0, 0, 32, 24), 0.75)


@pytest.mark.parametrize(
    ("name", "link"),
    [
        ("舌 1 (2).jpg", "/data/upload/3/12345678-%E8%88%8C_1_2.jpg"),
        ("P 1/a.jpg", "/data/local-files/?d=ward/P%201/a.jpg"),
        ("P1/a.jpg", "https://store.example/P1/a.jpg?signature=x.png"),
    ],
)
def test_a_task_finds_its_photo_by_any_kind_of_link(clinic, bring, name, link):
    clinic.photo(name=name)
    clinic.photo(name="P2/a.jpg")
    bring(task({"result": [ticked("red")]}, image=link), "--final")
    assert labels(clinic, "color") == {name: choice("red")}


def test_the_short_export_is_refused_with_the_right_one_named(clinic, bring):
    files = {"min.json": '[{"image": "a.jpg", "annotator": 1, "annotation_id": 1}]'}
    assert 'export as "JSON"' in refusals(bring(files, status=1))[0]
