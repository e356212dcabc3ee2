"""Models that earlier releases saved still open, and answer as they did.

Each folder of saved/ is a format, and never changes. Its models learned from drawn tongues, and a
few fixed operations stand in for each network, which would take megabytes.
"""

import json
from dataclasses import astuple, replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from ml.answers import Boxes, Choice, Mask
from ml.dataset.samples import Sample
from ml.messages import Refusal
from ml.recipes.card import FORMAT, Card
from ml.recipes.model import Model

SAVED = Path(__file__).parent / "saved"
MODELS = sorted(card.parent for card in SAVED.glob("*/*/model.json"))


def predict(model, release):
    inside = Mask.from_array(np.asarray(Image.open(release / "mask.png")))
    sample = Sample.from_file(release / "photo.png")
    patient = {"age": 39.0, "sex": "male"}
    return next(model.predict([replace(sample, within=inside, attributes=patient)]))


@pytest.mark.parametrize("folder", MODELS, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_a_saved_model_answers_as_it_did(folder):
    then = json.loads((folder.parent / "answers.json").read_bytes())[folder.name]
    now = predict(Model.load(folder), folder.parent)
    match now.answer:
        case Choice(option):
            assert option == then["answer"]
        case Mask() as mask:
            assert mask.area == pytest.approx(then["answer"], rel=0.002)
        case Boxes(boxes):
            assert [number for box in boxes for number in astuple(box)] == then["answer"]
    assert now.confidence == pytest.approx(then["confidence"], abs=0.002)
    assert now.probabilities == pytest.approx(then["probabilities"], abs=0.002)


def test_the_present_format_has_saved_models():
    assert SAVED / str(FORMAT) / "light-mask" in MODELS


def test_a_model_of_a_newer_release_is_refused():
    stored = Card.read(MODELS[0]).to_json() | {"format": FORMAT + 1}
    with pytest.raises(Refusal, match="newer Glossa"):
        Card.from_json(stored)


def test_the_order_of_the_keys_of_its_settings_changes_no_answer():
    model = Model.load(SAVED / "1" / "genetic-svm")
    settings = json.loads(json.dumps(model.recipe.settings, sort_keys=True))
    reordered = replace(model, recipe=replace(model.recipe, settings=settings))
    assert predict(reordered, SAVED / "1") == predict(model, SAVED / "1")
