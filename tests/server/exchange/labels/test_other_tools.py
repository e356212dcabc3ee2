"""The same tongue, fissure and color, as each tool writes them."""

import base64
import json

import numpy as np
import pytest

from ml.imaging.masks import encode_mask
from tests.server.clinic import boxes, choice, rectangle
from tests.server.exchange.bringing import photo, refusals
from tests.server.exchange.labels.stored import labels

TONGUE = {"tongue": rectangle(8, 6, 16, 12)}
FISSURE = {"fissures": boxes((16, 12, 8, 24))}
RED = {"color": choice("red")}


def coco(*annotations, width=64, height=48, names=("tongue", "fissure")):
    return json.dumps(
        {
            "images": [{"id": 7, "file_name": "a.jpg", "width": width, "height": height}],
            "categories": [{"id": n, "name": name} for n, name in enumerate(names)],
            "annotations": [{"image_id": 7} | one for one in annotations],
        }
    )


def cvat(shapes, size='width="64" height="48"'):
    return f'<annotations><image name="a.jpg" {size}>{shapes}</image></annotations>'


def voc(*names, filename="a.jpg"):
    corners = "<bndbox><xmin>16</xmin><ymin>12</ymin><xmax>24</xmax><ymax>36</ymax></bndbox>"
    objects = "".join(f"<object><name>{name}</name>{corners}</object>" for name in names)
    return f"<annotation><filename>{filename}</filename>{objects}</annotation>"


def labelme(*shapes, **flags):
    return json.dumps({"flags": flags, "shapes": shapes, "imagePath": "..\\old name.jpg"})


BOX = {"category_id": 1, "bbox": [16, 12, 8, 24]}
POLYGON = {"category_id": 0, "segmentation": [[8, 6, 24, 6, 24, 18, 8, 18]]}
COLUMNS = [8 * 48 + 6, *[12, 36] * 15, 12, 30 + 40 * 48]
CROP = base64.b64encode(encode_mask(np.ones((12, 16), bool))).decode()
CVAT_BOX = '<box label="fissure" xtl="16" ytl="12" xbr="24" ybr="36"/>'
FILES = {
    "coco polygons": ({"c.json": coco(POLYGON, BOX)}, TONGUE | FISSURE),
    "coco plain runs": (
        {"c.json": coco({"category_id": 0, "segmentation": {"size": [48, 64], "counts": COLUMNS}})},
        TONGUE | {"fissures": boxes()},
    ),
    "coco region as a box": (
        {"c.json": coco(POLYGON | {"category_id": 1})},
        {"fissures": boxes((8, 6, 16, 12))},
    ),
    "cvat": (
        {
            "annotations.xml": cvat(
                '<mask label="tongue" rle="0, 192" left="8" top="6" width="16" height="12"/>'
                f'{CVAT_BOX}<tag label="red"/>'
            ),
            "images/a.png": photo(1),
        },
        TONGUE | FISSURE | RED,
    ),
    "cvat turned, with attributes": (
        {
            "annotations.xml": cvat(
                '<polygon label="tongue" points="8,6;24,6;24,18;8,18">'
                '<attribute name="color">red</attribute></polygon>'
                '<box label="fissure" xtl="8" ytl="20" xbr="32" ybr="28" rotation="90"/>'
            )
        },
        TONGUE | FISSURE | RED,
    ),
    "cvat on a smaller copy": (
        {
            "annotations.xml": cvat(
                '<mask label="tongue" rle="0, 48" left="4" top="3" width="8" height="6"/>'
                '<box label="fissure" xtl="8" ytl="6" xbr="12" ybr="18"/>',
                size='width="32" height="24"',
            )
        },
        TONGUE | FISSURE,
    ),
    "labelme": (
        {
            "a.json": labelme(
                {
                    "label": "tongue",
                    "shape_type": "mask",
                    "points": [[8, 6], [23, 17]],
                    "mask": CROP,
                },
                {"label": "Fissure", "shape_type": "rectangle", "points": [[24, 36], [16, 12]]},
                red=True,
                pale=False,
            ),
            "a.png": photo(1),
        },
        TONGUE | FISSURE | RED,
    ),
    "voc": ({"Annotations/a.xml": voc("fissure", filename="b.jpg")}, FISSURE),
    "voc under another name": ({"0001.xml": voc("fissure").encode("utf-16")}, FISSURE),
    "yolo": (
        {
            "data.yaml": "names: [tongue, fissure]",
            "train.txt": "images/train/a.jpg",
            "labels/train/a_jpg.rf.3f9c.txt": "1 .3125 .5 .125 .5\r\n"
            "0 .125 .125 .375 .125 .375 .375 .125 .375\r\n",
        },
        TONGUE | FISSURE,
    ),
    "yolo with nothing": ({"classes.txt": "fissure\n", "a.txt": ""}, {"fissures": boxes()}),
    "bbox-label-tool": ({"001/a.txt": "1\n16 12 24 36\n"}, FISSURE),
}


@pytest.fixture(autouse=True)
def _photos(clinic):
    clinic.photo(name="a.jpg")
    clinic.photo(name="b.jpg")


@pytest.mark.parametrize("tool", FILES)
def test_a_tools_files_are_recognized_and_give_what_was_drawn(clinic, bring, tool):
    files, expected = FILES[tool]
    bring(files, "--final")
    final = clinic.study.cases.filter(status="final", photo__name="a.jpg")
    assert dict(final.values_list("question__key", "label__answer")) == expected


BOMB = '<!DOCTYPE a [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]><annotation>&b;</annotation>'
OUTSIDE = '<!DOCTYPE a [<!ENTITY a SYSTEM "secret.txt">]><annotation>&a;</annotation>'


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.xml", BOMB, "defines entities"),
        ("a.xml", OUTSIDE, "defines entities"),
        ("a.xml", voc("fissure")[:-20], "damaged or cut short"),
        ("a.xml", voc("tongue"), "takes a mask"),
        ("a.xml", voc("fissure").replace("24", "nan"), '"nan" is not a number'),
        ("a.xml", voc("fissure").replace("24", "90"), "lies off the photo"),
        ("a.xml", "<annotations><track/></annotations>", "CVAT for images"),
        ("a.xml", cvat(CVAT_BOX, size='width="48" height="64"'), "on its side"),
        ("a.xml", cvat(CVAT_BOX, size='width="64" height="64"'), "cropped or stretched"),
        ("a.xml", cvat('<tag label="red"/><tag label="pale"/>'), "red, pale"),
        (
            "a.xml",
            cvat('<mask label="tongue" rle="0, 5" left="0" top="0" width="2" height="2"/>'),
            "do not add up",
        ),
        ("c.json", "", "empty"),
        ("c.json", coco(BOX)[:-9], "damaged or cut short"),
        ("c.json", coco(BOX | {"bbox": "wide"}), "$.annotations[0].bbox"),
        ("c.json", coco(BOX | {"image_id": 8}), 'id 8, which "images" lacks'),
        ("c.json", coco(BOX | {"bbox": [0.2, 0.2, 0.1, 0.1]}), "Give sizes in pixels"),
        ("a.txt", "0 20 24 8 24\n", "Line 1: YOLO counts in shares"),
        ("a.txt", "2\n16 12 24 36\n", "number of boxes, which is 1"),
    ],
)
def test_what_cannot_be_read_rightly_is_refused_with_its_cause(clinic, bring, name, content, cause):
    (refusal,) = refusals(bring({name: content}, "--final", status=1))
    assert refusal.startswith(name)
    assert cause in refusal
    assert not clinic.study.cases.filter(status="final").exists()


def test_an_unknown_label_is_neither_guessed_nor_taken_for_nothing_there(clinic, bring):
    files = {"a.xml": voc("fissure"), "b.xml": voc("crack")}
    (refusal,) = refusals(bring(files, "--final", status=1))
    assert '"crack=QUESTION"' in refusal
    assert list(labels(clinic, "fissures")) == ["a.jpg"]
    bring(files, "--final", "--map", "crack=fissures")
    assert labels(clinic, "fissures")["b.jpg"] == FISSURE["fissures"]
    bring(files, "--final", "--map", "crack=")
    assert labels(clinic, "fissures")["b.jpg"] == boxes()


def test_the_only_label_answers_the_question_that_is_named(clinic, bring):
    bring({"a.xml": voc("crack")}, "--final", status=1)
    bring({"a.xml": voc("crack"), "b.xml": voc("spot")}, "--final", "--question=fissures", status=1)
    report = bring({"a.xml": voc("crack")}, "--final", "--question=fissures")
    assert report["notes"] == ['"crack" was taken to answer fissures.']


def test_a_box_named_after_an_option_gives_that_choice(clinic, bring):
    bring({"a.xml": voc("red"), "b.xml": voc("pale")}, "--final", "--question=color")
    assert labels(clinic, "color") == {"a.jpg": choice("red"), "b.jpg": choice("pale")}


def test_a_date_before_a_name_is_part_of_the_name(clinic, bring):
    (refusal,) = refusals(bring({"20260403-a.txt": "1\n16 12 24 36"}, "--final", status=1))
    assert "no photo named" in refusal
