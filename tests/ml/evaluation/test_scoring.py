import tracemalloc

import numpy as np
import pytest
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval
from sklearn.metrics import accuracy_score, balanced_accuracy_score

from ml.agreement.bootstrap import RESAMPLES
from ml.answers import Box, Boxes, Choice, Kind, Mask
from ml.dataset.manifest import Target
from ml.dataset.samples import Example, Prediction, Sample
from ml.evaluation.detection import Matches
from ml.evaluation.scores import Scores
from ml.evaluation.scoring import compare, score
from ml.messages import Refusal


def scored(kind, labels, predictions, patients=None):
    patients = patients or range(len(labels))
    examples = [
        Example(Sample(str(photo), bytes, str(patient)), label)
        for photo, (label, patient) in enumerate(zip(labels, patients, strict=True))
    ]
    return score(Target("q", kind), examples, predictions)


def chosen(truth, answers, patients=None, confidences=None):
    confidences = confidences or [1.0] * len(truth)
    predictions = map(Prediction, map(Choice, answers), confidences)
    return scored(Kind.CHOICE, [Choice(each) for each in truth], predictions, patients)


def random_detections(seed):
    random = np.random.default_rng(seed)
    truth = [random.uniform(10, 50, (random.integers(4), 4)) for _ in range(25)]
    found = [
        [
            (Box(*box + random.normal(0, 2.5, 4)), random.random())
            for box in [*boxes, *boxes[:1], random.uniform(10, 50, 4)]
            if random.random() < 0.7
        ]
        for boxes in truth
    ]
    return [[Box(*box) for box in boxes] for boxes in truth], found


def coco_ap50(truth, found):
    def entry(photo, box):
        bbox = [box.x, box.y, box.width, box.height]
        return {"image_id": photo, "category_id": 1, "bbox": bbox, "area": 1, "iscrowd": 0}

    true = [entry(photo, box) for photo, boxes in enumerate(truth) for box in boxes]
    reference = COCO()
    reference.dataset = {
        "images": [{"id": photo} for photo in range(len(truth))],
        "categories": [{"id": 1}],
        "annotations": [each | {"id": number} for number, each in enumerate(true, 1)],
    }
    reference.createIndex()
    results = [entry(p, box) | {"score": s} for p, each in enumerate(found) for box, s in each]
    evaluation = COCOeval(reference, reference.loadRes(results), "bbox")
    evaluation.evaluate()
    evaluation.accumulate()
    evaluation.summarize()
    return evaluation.stats[1]


@pytest.mark.parametrize("seed", range(4))
def test_ap50_is_that_of_pycocotools(seed):
    truth, found = random_detections(seed)
    predictions = [
        Prediction(Boxes(tuple(box for box, _ in each)), 1, tuple(sure for _, sure in each))
        for each in found
    ]
    scores = scored(Kind.BOXES, [Boxes(tuple(boxes)) for boxes in truth], predictions)
    assert scores.headline.value == pytest.approx(coco_ap50(truth, found))


def test_a_resampled_ap50_is_that_of_the_repeated_photos():
    truth, found = random_detections(9)
    times = np.random.default_rng(9).integers(3, size=len(truth))
    drawn = np.repeat(range(len(truth)), times)
    expected = coco_ap50([truth[n] for n in drawn], [found[n] for n in drawn])
    assert Matches.between(truth, found).average_precision(times) == pytest.approx(expected)


def test_without_any_true_box_models_are_compared_by_finding_none():
    answers = [Boxes(()), Boxes(()), Boxes(()), Boxes((Box(0, 0, 5, 5),))]
    scores = scored(Kind.BOXES, [Boxes(())] * 4, [Prediction(each, 0.9) for each in answers])
    assert (scores.primary, scores.headline.value) == ("empty_accuracy", 0.75)
    assert scores.by_photo == {"0": 1, "1": 1, "2": 1, "3": 0}


def test_a_figure_about_photos_without_a_box_is_only_as_sure_as_their_number():
    labels = [Boxes(())] * 5 + [Boxes((Box(0, 0, 5, 5),))] * 20
    metrics = scored(Kind.BOXES, labels, [Prediction(each, 0.9) for each in labels]).metrics
    assert [metrics[name].n for name in ("ap50", "empty_accuracy", "recall")] == [25, 5, 20]
    assert metrics["empty_accuracy"].low == pytest.approx(0.4782, abs=1e-4)


def test_dice_and_iou_are_means_over_photos():
    truth = Mask(4, 1, (0, 3, 1))
    predictions = [Prediction(truth, 1), Prediction(Mask(4, 1, (2, 2)), 1)]
    metrics = scored(Kind.MASK, [truth, truth], predictions).metrics
    assert metrics["dice"].value == pytest.approx((1 + 2 / 5) / 2)
    assert metrics["iou"].value == pytest.approx((1 + 1 / 4) / 2)


def test_accuracies_are_those_of_scikit_learn():
    truth, answers = np.random.default_rng(1).choice(list("aaabbc"), (2, 60)).tolist()
    metrics = chosen(truth, answers).metrics
    assert metrics["accuracy"].value == pytest.approx(accuracy_score(truth, answers))
    balanced = balanced_accuracy_score(truth, answers)
    assert metrics["balanced_accuracy"].value == pytest.approx(balanced)


def test_calibration_error_is_the_mean_gap_between_confidence_and_accuracy():
    scores = chosen("aaaa", "abaa", confidences=[0.95, 0.95, 0.65, 0.65])
    assert scores.metrics["calibration_error"].value == pytest.approx((0.45 + 0.35) / 2)


def test_more_photos_of_the_same_patients_do_not_narrow_the_interval():
    once = chosen("a" * 20, "aaab" * 5).headline
    tenfold = chosen("a" * 200, "aaab" * 50, patients=list(range(20)) * 10).headline
    assert tenfold == once
    assert once.n == 20
    assert once.low < 0.6 < 0.85 < once.high


def test_a_perfect_score_on_five_patients_keeps_the_exact_binomial_doubt():
    assert chosen("aabbb", "aabbb").headline.low == pytest.approx(0.4782, abs=1e-4)


def test_one_patient_gives_a_score_that_could_be_anything():
    estimate = chosen("ab", "aa", patients="pp").headline
    assert (estimate.value, estimate.low, estimate.high, estimate.n) == (0.5, 0, 1, 1)


def test_a_comparison_is_paired_so_a_steady_gain_shows_through_wide_intervals():
    truth = Mask(100, 1, (0, 100))
    examples = [Example(Sample(str(n), bytes, str(n)), truth) for n in range(8)]
    first, second = (
        [Prediction(Mask(100, 1, (0, width, 100 - width)), 1) for width in range(start, 90, 10)]
        for start in (10, 12)
    )
    result = compare(Target("q", Kind.MASK), examples, first, second)
    assert result.metric == "dice"
    assert result.second.low < result.first.value
    assert result.difference.value == pytest.approx(result.second.value - result.first.value)
    assert 0 < result.difference.low < result.difference.high < 0.04


def test_models_that_agree_on_five_patients_may_still_differ():
    examples = [Example(Sample(str(n), bytes, str(n)), Choice("a")) for n in range(5)]
    same = [Prediction(Choice(option), 1) for option in "aaabb"]
    gap = compare(Target("q", Kind.CHOICE), examples, same, same).difference
    assert (gap.low, gap.value, gap.high) == pytest.approx((-0.5218, 0, 0.5218), abs=1e-4)


def test_scores_survive_json():
    scores = chosen("aab", "abb")
    assert Scores.from_json(scores.to_json()) == scores


def test_nothing_to_score_and_the_wrong_kind_of_answer_are_refused():
    with pytest.raises(Refusal, match="nothing to score"):
        scored(Kind.MASK, [], [])
    with pytest.raises(Refusal, match="another kind of question"):
        scored(Kind.CHOICE, [Choice("a")], [Prediction(Boxes(()), 1)])


def test_scoring_boxes_holds_no_number_for_each_resample_of_each_photo():
    labels = [Boxes(())] * 2000
    predictions, patients = [Prediction(Boxes(()), 1)] * 2000, [each % 5 for each in range(2000)]
    scored(Kind.BOXES, labels[:5], predictions[:5])
    tracemalloc.start()
    scored(Kind.BOXES, labels, predictions, patients)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < RESAMPLES * len(labels)
