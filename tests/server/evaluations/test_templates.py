from importlib import resources

import pytest

from ml.answers import Box, Boxes, Choice, from_json
from tests.server.clinic import rectangle
from tests.server.registry.workshop import RECTANGLE, Workshop

DRAWN = {"mask": from_json(rectangle(*RECTANGLE)), "boxes": Boxes((Box(*RECTANGLE),))}
TARGETS = {
    "tongue": {
        "segmentation": "tongue_mask",
        "color-cnn": "body_color",
        "color-kmeans": "body_color",
    },
    "fissure": {"fissure-detection": "fissures", "fissure-syndrome": "syndrome"},
    "diabetes": {"diabetes": "diabetes"},
    "lips": {"lip-color": "lip_color"},
}


@pytest.mark.parametrize("template", TARGETS)
def test_each_protocol_starts_on_its_own_template_with_no_mapping(db, settings, tmp_path, template):
    settings.MEDIA_ROOT = tmp_path
    file = resources.files("server.studies") / "templates" / f"{template}.toml"
    shop = Workshop(file=file.read_text(encoding="utf-8"))
    questions = list(shop.study.questions.all())
    for number in range(30):
        photo = shop.unlabeled(
            **{"diabetes": ["no", "yes"][number % 2]} if template == "diabetes" else {}
        )
        for question in questions:
            options = question.options
            answer = Choice(options[number % len(options)].key) if options else DRAWN[question.kind]
            shop.label(photo, question.key, answer)

    for protocol, target in TARGETS[template].items():
        run = shop.lead.post("runs", {"protocol": protocol, "budget": "quick"}, 202)
        assert run["target"] == target


def test_the_detector_also_gets_the_photos_that_have_boxes_and_no_syndrome(db, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path
    file = resources.files("server.studies") / "templates" / "fissure.toml"
    shop = Workshop(file=file.read_text(encoding="utf-8"))
    options = shop.study.questions.get(key="syndrome").options[:2]
    for number, split in enumerate(["train"] * 15 + ["test"]):
        photo = shop.unlabeled(split=split)
        shop.label(photo, "tongue_mask", DRAWN["mask"])
        shop.label(photo, "fissures", DRAWN["boxes"])
        if number < 12:
            shop.label(photo, "syndrome", Choice(options[number % 2].key))

    order = {"protocol": "fissure-syndrome", "budget": "quick"}
    size = shop.lead.post("runs/preview", order)["size"]
    assert (size["patients"], sum(line["patients"] for line in size["left_out"])) == (12, 4)
    run = shop.study.runs.get(pk=shop.lead.post("runs", order, 202)["id"])
    assert run.dataset.items.filter(labels__has_key="fissures").count() == 15
    assert sum(each.patients for each in run.provenance.left_out) == 1
