"""The color protocol on one tiny network and one size of subset. A patient's photos look alike."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from ml.answers import Choice, Kind, Mask
from ml.dataset.manifest import Manifest, Split, Target
from ml.dataset.write import Entry, write_dataset
from ml.nn import color_network
from ml.nn.color_training import Subset
from ml.progress import Silent
from ml.protocols import report
from ml.protocols.color_cnn import PROTOCOL, grid, heads, procedure, sections
from ml.protocols.color_cnn.comparison import Comparison
from ml.protocols.units import Done, Results
from ml.recipes import center_loss
from ml.recipes.contract import Budget
from tests.ml.protocols.tiny_networks import finish, png, start, use_tiny_networks

COLORS = {"pale": (215, 170, 165), "red": (170, 60, 70)}
PATIENTS, TESTED = 54, 6
ALEXNET, _, RESNET, _ = grid.NETWORKS


@pytest.fixture(scope="module", autouse=True)
def tiny(tmp_path_factory):
    smaller = {
        "NETWORKS": (RESNET,),
        "SIZES": (100,),
        "CONTENDERS": [each for each in grid.CONTENDERS if each.network is RESNET],
    }
    with pytest.MonkeyPatch.context() as patch:
        use_tiny_networks(patch, tmp_path_factory.mktemp("weights"))
        for module in (grid, procedure, sections):
            for name, value in smaller.items():
                patch.setattr(module, name, value)
        patch.setattr(color_network, "FEATURES", 64)
        patch.setattr(heads, "TREES", 5)
        patch.setattr(center_loss, "FEWEST_STEPS", 20)
        patch.setitem(procedure.REGIMES, Budget.QUICK, center_loss.Regime(32, True, 1))
        yield


def write(folder, shuffled):
    rng = np.random.default_rng(0)
    colors = list(COLORS) * (PATIENTS // 2)
    labels = rng.permutation(colors).tolist() if shuffled else colors
    mask = Mask.from_array(np.pad(np.ones((24, 24), bool), 4))
    entries = []
    for patient, (color, label) in enumerate(zip(colors, labels, strict=True)):
        pixels = (COLORS[color] + rng.normal(0, 15, (4, 4, 3))).clip(0, 255).astype(np.uint8)
        content = png(pixels.repeat(8, axis=0).repeat(8, axis=1))
        split = Split.TEST if patient < TESTED else Split.TRAIN
        answers = {"color": Choice(label), "mask": mask}
        for photo in (f"{patient}a", f"{patient}b"):
            entries.append(Entry(photo, ".png", content, str(patient), split, labels=answers))
    questions = (
        Target("mask", Kind.MASK),
        Target("color", Kind.CHOICE, tuple(COLORS), within="mask"),
    )
    write_dataset(folder, Manifest("squares", "squares", questions), entries)
    return folder


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    return write(tmp_path_factory.mktemp("dataset"), shuffled=False)


@pytest.fixture(scope="module")
def finished(dataset):
    """The largest λ is made ten thousand times as strong, since a tiny network bears 1."""
    loss = color_network.ColorNetwork.loss

    def stronger(self, logits, features, classes, weight):
        return loss(self, logits, features, classes, 1e4 if weight == 1 else weight)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(color_network.ColorNetwork, "loss", stronger)
        return finish(start(PROTOCOL, dataset))


def test_every_head_learns_and_the_winner_is_scored_on_the_test_patients(finished):
    outcome, _ = finished
    assert len(outcome.findings.arms) == 2 * 3
    assert min(arm.metrics["accuracy"].value for arm in outcome.findings.arms) > 0.9
    assert {each.sample.patient for each in outcome.final.examples} == set("012345")
    assert outcome.final.metrics["accuracy"].value == 1


def test_a_large_lambda_that_diverges_is_reported_and_the_others_finish(finished):
    outcome, _ = finished
    parts = {getattr(part, "key", None): part for part in report.compose(outcome).parts}
    assert len(parts["diverged"].rows) == 2 * 3
    for work, cause in parts["diverged"].rows:
        assert "λ = 1," in str(work)
        assert "grew past all bounds" in str(cause)
    for _, panel in parts["lambda"].chart.charts:
        assert [each is None for each in panel.series[0].y] == [False] * 4 + [True]
    assert all(all(row) for row in parts["scores-100"].rows)
    assert {"leads", "sensitivity-100", "loss", "features"} <= parts.keys()


def test_with_shuffled_labels_every_method_scores_at_chance(tmp_path):
    outcome, _ = finish(start(PROTOCOL, write(tmp_path, shuffled=True)))
    # Guessing for 48 patients has a standard deviation of 0.07.
    for arm in outcome.findings.arms:
        assert arm.metrics["accuracy"].value == pytest.approx(0.5, abs=0.2)


def test_a_unit_gives_the_same_answers_in_a_process_that_has_done_nothing_before(finished, dataset):
    _, store = finished
    run, name = start(PROTOCOL, dataset), "resnet-18/masked/100/0.01/2"
    again = run.perform(run.units[name], store.__getitem__, "cpu", Silent())
    for head in grid.Head:
        np.testing.assert_array_equal(again.values[head], Done.from_bytes(store[name]).values[head])


def test_lambda_is_the_one_that_did_best_on_the_validation_patients():
    method = grid.Method(RESNET, grid.BOTH, grid.Head.SVM)
    merits = [(0.7, 0.1), (0.8, 0.6), (0.8, 0.5), (0.6, 0.2), (0.5, 0.7)]
    store = {
        cell.unit: Done({"validation.svm": merit}, {}, None, 0, "cpu", {}).to_bytes()
        for cell, merit in zip(method.cells(0), merits, strict=True)
    }
    (chosen,) = grid.Grid(Results(store.__getitem__), method.cells(0), 1).chosen(method)
    assert chosen.weight == 0.01


def test_alexnet_with_no_weights_is_marked_from_scratch(dataset, monkeypatch, progress):
    monkeypatch.setattr(procedure, "NETWORKS", (ALEXNET, RESNET))
    run = start(PROTOCOL, dataset)
    found = run.perform(run.units["weights"], {}.__getitem__, "cpu", progress).values
    names = map(Comparison(run.cohort, None, found).network_name, procedure.NETWORKS)
    assert list(map(str, names)) == ["AlexNet (from scratch)", "ResNet-18"]
    assert "AlexNet starts from scratch" in progress.lines[0]


def test_at_full_the_convolutions_learn_and_each_training_starts_afresh(dataset, monkeypatch):
    regime = replace(center_loss.PAPER, side=32, epochs=1)
    monkeypatch.setitem(procedure.REGIMES, Budget.QUICK, regime)
    monkeypatch.setattr(center_loss, "FEWEST_STEPS", 2)
    trunks, train = [], procedure.ColorLessons.train

    def noted(lessons, *arguments):
        network = train(lessons, *arguments)
        trunks.extend(each.backbone.body.conv1.weight for each in (lessons.trunk, network.early))
        return network

    monkeypatch.setattr(procedure.ColorLessons, "train", noted)
    run = start(PROTOCOL, dataset)
    for _ in range(2):
        run.perform(run.units["resnet-18/masked/100/0.01/0"], {}.__getitem__, "cpu", Silent())
    pretrained, first, _, second = trunks
    assert not first.equal(pretrained)
    assert first.equal(second)


def test_a_subset_is_balanced_with_copies_of_its_own_photos_and_holds_the_smaller_ones():
    classes, rows = np.array([0] * 12 + [1] * 5), np.arange(2, 15)
    large, small = (Subset.balanced(rows, classes, each, seed=0) for each in (8, 4))
    assert Counter(classes[large.rows]) == {0: 8, 1: 8}
    assert set(large.copies) == {12, 13, 14}
    assert set(small.rows) < set(large.rows) < set(rows)
