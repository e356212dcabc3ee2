"""Both protocols from end to end, with tiny networks and no `--use`."""

import numpy as np
import pytest

from ml.answers import Boxes
from ml.fissures import regimes
from ml.fissures.finder import Finder
from ml.messages import Diverged, Refusal
from ml.progress import Silent
from ml.protocols import report
from ml.protocols.fissure_detection import PROTOCOL as DETECTION
from ml.protocols.fissure_syndrome import PROTOCOL as SYNDROME
from ml.protocols.outcome import Outcome
from ml.protocols.units import Done
from ml.recipes.contract import Budget
from tests.ml.protocols.tiny_networks import finish, start

pytestmark = pytest.mark.usefixtures("tiny")


def keys(outcome):
    return {getattr(part, "key", None) for part in report.compose(outcome).parts}


def diverge(*_):
    raise Diverged("The loss is no number.")


@pytest.fixture(scope="module")
def dataset(barred):
    return barred()


@pytest.fixture(scope="module")
def finished(dataset):
    return finish(start(SYNDROME, dataset))


def test_ssd_finds_the_regions_of_unseen_patients_far_better_than_the_median_box(dataset):
    outcome, _ = finish(start(DETECTION, dataset))
    ssd, median = (arm.metrics["ap50"].value for arm in outcome.arms)
    assert ssd > 0.8 > 0.6 > median
    assert outcome.final.metrics["ap50"].value > 0.8
    assert {"precision-recall", "thresholds", "recall-by-size", "loss"} <= keys(outcome)


def test_every_arm_of_the_paper_learns_and_has_its_tables(finished):
    outcome, _ = finished
    networks = [f"{s}-{n}" for s in "GL" for n in ("TongueNet", "ResNet18", "InceptionV3")]
    scores = {arm.key: arm.metrics["accuracy"].value for arm in outcome.findings.arms}
    assert list(scores) == ["G+L GBDT", "G+L SVM", "G+L BP", *networks]
    assert min(scores.values()) > 0.6, scores
    assert {each.sample.patient for each in outcome.final.examples} == set("012345")
    tables = {
        f"{s}-{t}" for s in ("global", "local", "fused") for t in ("roc", "by-class", "paired")
    }
    assert tables | {"global-cost", "local-cost", "fused-against-alone", "grid"} <= keys(outcome)


def test_the_search_passes_over_a_rate_that_learns_nothing(finished):
    settings = finished[0].findings.settings
    assert settings["G-TongueNet"]["rate"] == settings["L-TongueNet"]["rate"] == 0.01


def test_the_detector_has_seen_no_patient_who_is_scored(dataset, finished, monkeypatch):
    seen = set()

    def train(examples, *_):
        seen.update(each.sample.patient for each in examples)
        diverge()

    monkeypatch.setattr(Finder, "train", train)
    run, (outcome, _) = start(SYNDROME, dataset), finished
    run.perform(run.units["regions"], {}.__getitem__, "cpu", Silent())
    scored = {each.sample.patient for each in (*outcome.winner.examples, *outcome.final.examples)}
    assert seen == set(map(str, range(48))) - scored


def test_with_shuffled_labels_every_classifier_scores_at_chance(barred, monkeypatch):
    brief = regimes.DetectorRegime(64, regimes.Freezing(1), regimes.Length(1))
    monkeypatch.setitem(regimes.DETECTORS, Budget.QUICK, brief)
    outcome, _ = finish(start(SYNDROME, barred(patients=120, shuffled=True)))
    # Guessing for 35 patients has a standard deviation of 0.08.
    for arm in outcome.findings.arms:
        assert arm.metrics["accuracy"].value == pytest.approx(1 / 3, abs=0.24)


@pytest.mark.parametrize("unit", ["L-TongueNet/1", "G-ResNet18/0", "fused-BP"])
def test_a_unit_gives_the_same_answers_in_a_run_that_did_nothing_before(dataset, finished, unit):
    run, (_, store) = start(SYNDROME, dataset), finished
    again = run.perform(run.units[unit], store.__getitem__, "cpu", Silent())
    first = Done.from_bytes(store[unit])
    np.testing.assert_array_equal(again.values["probabilities"], first.values["probabilities"])


def test_when_the_detector_diverges_the_whole_tongue_is_still_reported(
    dataset, finished, monkeypatch
):
    monkeypatch.setattr(Finder, "train", diverge)
    run, store = start(SYNDROME, dataset), dict(finished[1])
    for name, unit in run.units.items():
        if not name.startswith("G-"):
            store[name] = run.perform(unit, store.__getitem__, "cpu", Silent()).to_bytes()
    outcome = Outcome(run, store.__getitem__)
    assert [arm.key[:2] for arm in outcome.findings.arms] == ["G-"] * 3
    assert {"diverged", "global-roc"} <= keys(outcome)
    assert "diverged" in keys(finish(start(DETECTION, dataset))[0])


@pytest.mark.parametrize("protocol", [DETECTION, SYNDROME])
def test_a_study_with_no_box_at_all_is_refused_before_any_training(barred, protocol):
    with pytest.raises(Refusal, match='No photo has a box for "fissures"'):
        start(protocol, barred(patients=30, fissures=Boxes(())))
