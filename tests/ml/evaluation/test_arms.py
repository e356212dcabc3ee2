"""The papers' metrics and tests, against scikit-learn, SciPy and arithmetic."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage, stats
from sklearn import metrics

from ml.answers import Box, Boxes, Choice, Kind, Mask
from ml.dataset.manifest import Target
from ml.dataset.samples import Example, Prediction, Sample
from ml.evaluation.arms import Arm, choices
from ml.evaluation.boundaries import boundary_error, measure_mask
from ml.evaluation.scoring import score
from ml.evaluation.significance import corrected_t_test, paired_permutation

OPTIONS = ("a", "b", "c")
CHOICE = Target("q", Kind.CHOICE, OPTIONS)


def examples_of(labels, photos_each=1):
    return [
        Example(Sample(str(number), bytes, str(number // photos_each)), label)
        for number, label in enumerate(labels)
    ]


def answering(right, photos_each=1):
    examples = examples_of([Choice("a")] * len(right), photos_each)
    answers = [Prediction(Choice("a" if each else "b"), 1) for each in right]
    return Arm.of("arm", "Arm", CHOICE, [(examples, answers)])


@settings(derandomize=True, max_examples=10, deadline=None)
@given(st.integers(0, 1000))
def test_choice_metrics_are_scikit_learns(seed):
    random = np.random.default_rng(seed)
    truth = np.arange(60) % 3
    votes = random.integers(1, 4, (60, 3)) + np.eye(3)[truth]
    beliefs = votes / votes.sum(axis=1, keepdims=True)
    examples, answers = examples_of(Choice(OPTIONS[k]) for k in truth), choices(OPTIONS, beliefs)
    arm = Arm.of(
        "arm", "Arm", CHOICE, [(examples[:21], answers[:21]), (examples[21:], answers[21:])]
    )
    chosen = beliefs.argmax(axis=1)
    expected = {
        "accuracy": metrics.accuracy_score(truth, chosen),
        "balanced_accuracy": metrics.balanced_accuracy_score(truth, chosen),
        "kappa": metrics.cohen_kappa_score(truth, chosen),
        "auc": metrics.roc_auc_score(truth, beliefs, multi_class="ovr"),
        "auc:b": metrics.roc_auc_score(truth == 1, beliefs[:, 1]),
        "accuracy:b": metrics.accuracy_score(truth == 1, chosen == 1),
        "sensitivity:b": metrics.recall_score(truth == 1, chosen == 1),
        "specificity:b": metrics.recall_score(truth != 1, chosen != 1),
    }
    assert {name: arm.metrics[name].value for name in expected} == pytest.approx(expected)
    assert arm.by_fold["kappa"][1] == pytest.approx(
        metrics.cohen_kappa_score(truth[21:], chosen[21:])
    )
    assert (arm.confusion == metrics.confusion_matrix(truth, chosen)).all()
    assert (arm.metrics["sensitivity:b"].n, arm.metrics["specificity:b"].n) == (20, 40)


def test_repeating_the_folds_does_not_narrow_an_interval():
    once = answering([1, 0, 1, 1] * 10)
    often = Arm.of("arm", "Arm", CHOICE, [(once.examples, once.predictions)] * 50)
    assert often.metrics["accuracy"] == once.metrics["accuracy"]


def test_what_the_labels_cannot_tell_is_left_out():
    assert "sensitivity:b" not in answering([1, 0, 1]).metrics


@settings(derandomize=True, max_examples=15, deadline=None)
@given(st.integers(0, 1000))
def test_mask_measures_are_scikit_learns_and_scipys(seed):
    noise = np.random.default_rng(seed).normal(size=(2, 30, 40))
    true, found = ndimage.gaussian_filter(noise, (0, 2, 2)) > 0
    edges = [each & ~ndimage.binary_erosion(each) for each in (true, found)]
    farthest = max(
        np.percentile(ndimage.distance_transform_edt(~other)[one], 95)
        for one, other in (edges, edges[::-1])
    )
    pair = true.ravel(), found.ravel()
    assert measure_mask(Mask.from_array(true), Mask.from_array(found)) == pytest.approx(
        (
            metrics.f1_score(*pair),
            metrics.jaccard_score(*pair, average="macro"),
            metrics.accuracy_score(*pair),
            farthest,
        )
    )


def test_finding_nothing_is_as_far_off_as_can_be():
    assert boundary_error(Mask(4, 3, (5, 2, 5)), Mask(4, 3, (12,))) == 5


def test_an_arms_average_precision_is_the_one_that_models_are_scored_by():
    box, astray = Box(0, 0, 10, 10), Box(50, 50, 10, 10)
    examples = examples_of([Boxes((box,))] * 4)
    found = [Prediction(Boxes((each,)), 0.9 - n / 10) for n, each in enumerate([box, astray] * 2)]
    target = Target("q", Kind.BOXES)
    estimate = Arm.of("arm", "Arm", target, [(examples, found)]).metrics["ap50"]
    assert estimate == score(target, examples, found).metrics["ap50"]
    assert estimate.value == pytest.approx((26 + 25 * 2 / 3) / 101)


def test_a_lead_is_paired_on_the_photos_that_both_arms_scored():
    lead = answering([1] * 30 + [0] * 30).lead_over(answering([1, 1, 0] * 10), "accuracy")
    assert (lead.value, lead.n) == (pytest.approx(1 / 3), 30)


def test_permutations_agree_with_the_exact_sign_test_and_swap_whole_patients():
    first, second = [1] * 12 + [0] * 4 + [1] * 20, [0] * 12 + [1] * 4 + [1] * 20
    exact = stats.binomtest(12, 16).pvalue
    assert paired_permutation(answering(first), answering(second)) == pytest.approx(exact, abs=0.01)
    doubled = [answering(np.repeat(each, 2), photos_each=2) for each in (first, second)]
    assert paired_permutation(*doubled) == pytest.approx(exact, abs=0.01)


def test_the_corrected_t_test_is_the_paired_one_with_a_wider_variance():
    first, second = np.random.default_rng(0).normal([[0.82], [0.8]], 0.03, (2, 50))
    plain = stats.ttest_rel(first, second)
    assert corrected_t_test(first, second, 0) == pytest.approx(plain.pvalue)
    corrected = 2 * stats.t.sf(plain.statistic / (1 + 50 / 9) ** 0.5, 49)
    assert corrected_t_test(first, second, 1 / 9) == pytest.approx(corrected)


def test_a_kappa_of_one_on_ten_patients_is_not_certain():
    examples = examples_of(Choice(each) for each in "ab" * 5)
    arm = Arm.of("arm", "Arm", CHOICE, [(examples, [Prediction(e.label, 1) for e in examples])])
    accuracy = stats.binomtest(10, 10).proportion_ci().low
    assert arm.metrics["kappa"].low == pytest.approx((accuracy - 0.5) / 0.5)
