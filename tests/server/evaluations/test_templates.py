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
