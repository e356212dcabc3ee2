"""The fused recipe with tiny networks. The detector that it carries is the recipe ssd300."""

from dataclasses import replace

import pytest

from ml.answers import Boxes, Mask
from ml.dataset.manifest import Split
from ml.dataset.read import Dataset
from ml.messages import Refusal
from ml.recipes.card import Card
from ml.recipes.contract import Budget
from ml.recipes.model import Model
from ml.recipes.training import train


@pytest.fixture(scope="module")
def dataset(barred):
    return Dataset(barred())


@pytest.fixture(scope="module")
def folder(dataset, tiny, tmp_path_factory):
    out = tmp_path_factory.mktemp("model")
    train(
        dataset.folder, "syndrome", out, recipe="fused-syndrome", budget=Budget.QUICK, device="cpu"
    )
    return out


def test_the_saved_model_tells_the_classes_of_test_patients(folder):
    assert Card.read(folder).test.headline.value > 0.8


def test_its_saved_detector_puts_boxes_on_the_photo(folder, dataset):
    target = dataset.target("fissures")
    detector = Model(target, Model.load(folder).recipe.detector)
    assert detector.score(dataset.examples(target, Split.TEST)).headline.value > 0.8


def test_an_empty_mask_gets_no_confidence(folder, dataset):
    model = Model.load(folder)
    sample = replace(dataset.samples(Split.TEST)[0], within=Mask(130, 90, (130 * 90,)))
    for recipe in (model.recipe, model.recipe.detector):
        assert recipe.predict([sample])[0].confidence == 0


def test_with_no_box_to_learn_from_it_says_what_to_label(barred, tmp_path):
    with pytest.raises(Refusal, match="Label some photos for a boxes question"):
        train(barred(18, fissures=Boxes(())), "syndrome", tmp_path, recipe="fused-syndrome")
