from dataclasses import replace

import numpy as np
import pytest
from sklearn.kernel_ridge import KernelRidge as Reference
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict

from ml.dataset.manifest import Split, Target
from ml.dataset.read import Dataset
from ml.dataset.samples import Sample
from ml.features.color import to_lab
from ml.recipes import kernel_ridge
from ml.recipes.color_and_texture import ColorAndTexture
from ml.recipes.committee import Committee
from ml.recipes.contract import Task
from ml.recipes.kernel_ridge import KernelRidge


@pytest.fixture
def random():
    return np.random.default_rng(0)


def evidence(random, classes, gap):
    signal = random.normal(size=(len(classes), 1)) + gap * classes[:, None]
    return {"signal": signal, "noise": random.normal(size=(len(classes), 30))}


def test_lab_is_in_cie_units():
    red = np.array([[[255, 0, 0]]], np.uint8)
    assert to_lab(red)[0, 0] == pytest.approx((53.24, 80.09, 67.20), abs=0.05)


def test_held_out_scores_equal_refitting_without_each_patient(random, monkeypatch):
    monkeypatch.setattr(kernel_ridge, "PENALTIES", [0.3])
    rows, wanted = random.normal(size=(24, 12)), random.normal(size=(24, 2))
    patients = random.choice(list("abcdefghij"), 24)
    ridge, unseen = KernelRidge.fit(rows, wanted, patients)
    points = (rows - ridge.center) / ridge.scale
    reference = Reference(0.3, kernel="rbf", gamma=kernel_ridge.GAMMA)
    refitted = cross_val_predict(reference, points, wanted, groups=patients, cv=LeaveOneGroupOut())
    assert unseen == pytest.approx(refitted)
    assert ridge.predict(rows) == pytest.approx(reference.fit(points, wanted).predict(points))


@pytest.mark.parametrize("landmarks", [1000, 40])
def test_probabilities_approach_those_of_bayes_rule(random, monkeypatch, landmarks):
    monkeypatch.setattr(kernel_ridge, "MOST_LANDMARKS", landmarks)
    classes = (random.random(400) < 0.25).astype(int)
    committee = Committee.fit(evidence(random, classes, 2), classes, range(400))
    new = evidence(random, (random.random(400) < 0.25).astype(int), 2)
    bayes = 1 / (1 + 3 * np.exp(2 - 2 * new["signal"][:, 0]))
    assert np.abs(committee.probabilities(new)[:, 1] - bayes).mean() < 0.05


def test_the_middle_of_an_ordered_scale_is_found_between_its_ends(random):
    classes = np.arange(90) % 3
    committee = Committee.fit(evidence(random, classes, 3), classes, range(90), ordered=True)
    typical = {"signal": np.array([[0.0], [3.0], [6.0]]), "noise": np.zeros((3, 30))}
    assert (committee.probabilities(typical).diagonal() > 0.85).all()


def test_random_labels_give_no_confidence_though_each_patient_has_twin_photos(random):
    classes = random.integers(2, size=60)
    twins = {name: rows.repeat(2, axis=0) for name, rows in evidence(random, classes, 0).items()}
    committee = Committee.fit(twins, classes.repeat(2), np.arange(60).repeat(2))
    assert committee.probabilities(evidence(random, classes, 0)).max(axis=1).mean() < 0.65


def test_a_close_call_goes_to_the_rare_option(random):
    classes = (np.arange(400) < 40).astype(int)
    rows = evidence(random, classes, 2)
    committee = Committee.fit({"overall": rows["signal"]}, classes, range(400))
    settings = {"labels": [["common", 360], ["rare", 40]]}
    recipe = ColorAndTexture(Target("q", "choice", ("common", "rare")), settings, None, committee)
    prediction = recipe.answer({"overall": np.array([1.85])})
    assert prediction.answer.option == "rare"
    assert prediction.confidence == prediction.probabilities["rare"] < 0.5


def test_a_photo_on_the_shelf_is_not_read_again(random):
    class Shelf:
        def fetch(self, sample, maker, make):
            return {"w 224": {"overall": np.array([4.0])}}[maker]

    classes = np.arange(40) % 2
    committee = Committee.fit(
        {"overall": evidence(random, classes, 4)["signal"]}, classes, range(40)
    )
    settings = {"weights": "w", "side": 224, "labels": [["low", 20], ["high", 20]]}
    recipe = ColorAndTexture(Target("q", "choice", ("low", "high")), settings, None, committee)
    (prediction,) = recipe.predict([Sample("1", pytest.fail, shelf=Shelf())])
    assert prediction.answer.option == "high"


@pytest.mark.usefixtures("pretrained")
def test_three_labels_give_an_unsure_model_that_says_what_it_lacks(drawn, progress):
    dataset = Dataset(drawn(train=3, test=4))
    target = dataset.target("choice")
    examples = dataset.examples(target, Split.TRAIN)
    examples[0] = replace(examples[0], sample=replace(examples[0].sample, within=None))
    recipe = ColorAndTexture.fit(Task(target, examples, progress=progress))

    unseen = [each for each in target.options if all(e.label.option != each for e in examples)]
    assert f"Options that no training photo shows: {len(unseen)}." in progress.lines[0]
    assert progress.lines[1].startswith("Photos with no mask: 1.")
    for prediction in recipe.predict(dataset.samples(Split.TEST, within="mask")):
        assert prediction.confidence < 0.7
        assert prediction.probabilities[unseen[0]] == 0
