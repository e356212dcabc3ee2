"""What every recipe in the table must do."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from ml.answers import Boxes, Choice, Kind, Mask
from ml.dataset.manifest import Split
from ml.dataset.read import Dataset
from ml.dataset.samples import Sample
from ml.messages import Refusal
from ml.recipes.card import Card
from ml.recipes.contract import Budget
from ml.recipes.model import Model
from ml.recipes.table import BUILT_IN
from ml.recipes.training import train

RECIPES = [(kind, name) for kind, names in BUILT_IN.items() for name in names]
# The fissure recipes take a minute each, so tests/ml/fissures trains them with narrow networks.
TRAINED = [each for each in RECIPES if each[1] not in ("ssd300", "fused-syndrome")]
FROM_NO_WEIGHTS = {"two-stage-color", "genetic-svm", "lip-svm"}
GOOD_ENOUGH = {Kind.MASK: 0.95, Kind.BOXES: 0.8, Kind.CHOICE: 0.8}
NOTHING_TO_LEARN = {
    Kind.MASK: (Mask(200, 150, (200 * 150,)), "is empty"),
    Kind.BOXES: (Boxes(()), "No photo has a box"),
    Kind.CHOICE: (Choice("red"), "the same option"),
}


@pytest.fixture(scope="module")
def dataset(drawn):
    return Dataset(drawn(train=20, validation=5, test=12))


@pytest.fixture(scope="module", params=TRAINED, ids=[name for _, name in TRAINED])
def folder(request, dataset, pretrained, tmp_path_factory):
    kind, name = request.param
    out = tmp_path_factory.mktemp("model")
    train(dataset.folder, kind, out, recipe=name, budget=Budget.QUICK, device="cpu")
    return out


@pytest.fixture(scope="module")
def model(folder):
    return Model.load(folder)


@pytest.fixture
def unseen(dataset, model):
    return dataset.examples(model.target, Split.TEST)


def test_it_learns(folder, model):
    assert Card.read(folder).test.headline.value >= GOOD_ENOUGH[model.target.kind]


def test_the_loaded_model_gives_the_scores_on_its_card(folder, model, unseen):
    assert model.score(unseen) == Card.read(folder).test


def test_it_names_the_weights_that_it_started_from(folder):
    trace = Card.read(folder).trace
    assert trace.weights.startswith("timm/") != (trace.recipe in FROM_NO_WEIGHTS)


def test_its_files_are_flat_and_none_is_a_pickle(folder):
    assert {path.suffix for path in folder.iterdir()} <= {".json", ".onnx", ".safetensors"}


def test_an_answer_does_not_depend_on_the_rest_of_the_batch(model, unseen):
    samples = [example.sample for example in unseen[:3]]
    assert list(model.predict(samples))[2:] == list(model.predict(samples[2:]))


@pytest.mark.parametrize("bounded", [True, False])
def test_answers_fit_the_photo_and_the_question(model, unseen, bounded):
    samples = [each.sample if bounded else replace(each.sample, within=None) for each in unseen]
    for prediction in model.predict(samples):
        assert 0 <= prediction.confidence <= 1
        match prediction.answer:
            case Mask(width, height, runs):
                assert (width, height, sum(runs)) == (200, 150, 200 * 150)
            case Boxes(boxes):
                for box, confidence in zip(boxes, prediction.box_confidences, strict=True):
                    assert 0 <= box.x < box.x + box.width <= 200
                    assert 0 <= box.y < box.y + box.height <= 150
                    assert 0 < confidence <= 1
            case Choice(option):
                assert option in model.target.options
                assert tuple(prediction.probabilities) == model.target.options
                assert sum(prediction.probabilities.values()) == pytest.approx(1)


@pytest.mark.parametrize(
    "pixels",
    [
        np.zeros((150, 200, 3), np.uint8),
        np.full((3, 2, 3), 255, np.uint8),
        np.full((150, 200, 3), (208, 78, 86), np.uint8),
        np.random.default_rng(0).integers(256, size=(150, 200, 3), dtype=np.uint8),
    ],
    ids=["black", "tiny", "tongue red", "noise"],
)
def test_a_photo_with_no_tongue_gets_no_confident_answer(model, png, pixels):
    (prediction,) = model.predict([Sample("wall", lambda: png(pixels))])
    assert prediction.confidence < 0.3


def test_an_empty_bounding_mask_means_nothing_found(model, unseen):
    empty, _ = NOTHING_TO_LEARN[Kind.MASK]
    (prediction,) = model.predict([replace(unseen[0].sample, within=empty)])
    assert prediction.confidence == 0


def test_a_bounding_mask_of_another_size_is_refused(model, unseen):
    with pytest.raises(Refusal, match="is 2×2, but the photo is 200×150"):
        list(model.predict([replace(unseen[0].sample, within=Mask(2, 2, (0, 4)))]))


def test_predicting_needs_neither_torch_nor_scikit_learn(folder, dataset, pytestconfig):
    script = """
import sys
from pathlib import Path
from ml.dataset.samples import Sample
from ml.recipes.model import Model
next(Model.load(Path(sys.argv[1])).predict([Sample.from_file(Path(sys.argv[2]))]))
assert not {"torch", "sklearn"} & sys.modules.keys()
"""
    command = [sys.executable, "-c", script, folder, dataset.folder / "photos" / "0.png"]
    subprocess.run(command, check=True, cwd=pytestconfig.rootpath)


@pytest.mark.parametrize(("kind", "name"), RECIPES)
def test_labels_with_nothing_to_learn_are_refused_and_leave_no_model(drawn, tmp_path, kind, name):
    label, cause = NOTHING_TO_LEARN[kind]
    with pytest.raises(Refusal, match=cause):
        train(drawn(train=3, **{kind: label}), kind, tmp_path, recipe=name)
    assert not list(tmp_path.iterdir())
