"""Score predictions of any kind against final labels."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray

from ml.agreement.overlap import dice
from ml.answers import Boxes, Choice, Kind, Mask
from ml.dataset.manifest import Target
from ml.dataset.samples import Example, L, Prediction
from ml.evaluation.classification import balanced_accuracy, calibration_error
from ml.evaluation.detection import Matches
from ml.evaluation.resampling import ByPatient, Statistic, weighted_mean
from ml.evaluation.scores import Comparison, Scores
from ml.messages import Refusal

Pairs = Iterable[tuple[Example, Prediction]]
Measures = tuple[dict[str, Statistic], NDArray[np.float64], dict[str, NDArray[np.bool_]]]
"""The metrics in order of importance, each photo's rating, and the photos that bear on a metric,
for those on which not all do.
"""


def score(target: Target, examples: Sequence[Example], predictions: Iterable[Prediction]) -> Scores:
    statistics, ratings, among = _measure(target, examples, predictions)
    resampled = ByPatient([example.sample.patient for example in examples])
    primary = next(iter(statistics))
    metrics = {
        name: resampled.estimate(statistic, among=among.get(name))
        for name, statistic in statistics.items()
    }
    photos = (example.sample.photo for example in examples)
    return Scores(primary, metrics, dict(zip(photos, ratings.tolist(), strict=True)))


def compare(
    target: Target,
    examples: Sequence[Example],
    first: Iterable[Prediction],
    second: Iterable[Prediction],
) -> Comparison:
    """By the primary metric, which the labels alone decide."""
    ours, *_ = _measure(target, examples, first)
    theirs, *_ = _measure(target, examples, second)
    name = next(iter(ours))
    resampled = ByPatient([example.sample.patient for example in examples])
    return Comparison(
        name,
        resampled.estimate(ours[name]),
        resampled.estimate(theirs[name]),
        resampled.difference(ours[name], theirs[name]),
    )


def _measure(
    target: Target, examples: Sequence[Example], predictions: Iterable[Prediction]
) -> Measures:
    if not examples:
        raise Refusal(
            'None of these patients has a final label for "{key}", so there is nothing to score.',
            key=target.key,
        )
    measure = {Kind.MASK: _masks, Kind.BOXES: _boxes, Kind.CHOICE: _choices}[target.kind]
    statistics, ratings, among = measure(zip(examples, predictions, strict=True))
    once = np.ones(len(examples))
    known = {name: each for name, each in statistics.items() if not np.isnan(each(once))}
    return known, ratings, among


def _answers(pairs: Pairs, kind: type[L]) -> Iterator[tuple[L, L, Prediction]]:
    for example, prediction in pairs:
        if not isinstance(prediction.answer, kind):
            raise Refusal(
                "The prediction for photo {photo} answers another kind of question.",
                photo=example.sample.photo,
            )
        yield example.label_as(kind), prediction.answer, prediction


def _masks(pairs: Pairs) -> Measures:
    dices = np.array([dice(true, found) for true, found, _ in _answers(pairs, Mask)])
    statistics: dict[str, Statistic] = {
        "dice": partial(weighted_mean, dices),
        "iou": partial(weighted_mean, dices / (2 - dices)),
    }
    return statistics, dices, {}


def match_detections(truth: Sequence[Boxes], predictions: Sequence[Prediction]) -> Matches:
    detections = []
    for prediction in predictions:
        boxes = prediction.answer.boxes if isinstance(prediction.answer, Boxes) else ()
        confidences = prediction.box_confidences or [prediction.confidence] * len(boxes)
        detections.append(list(zip(boxes, confidences, strict=True)))
    return Matches.between([each.boxes for each in truth], detections)


def _boxes(pairs: Pairs) -> Measures:
    truth, found, predictions = zip(*_answers(pairs, Boxes), strict=True)
    matches = match_detections(truth, predictions)
    statistics: dict[str, Statistic] = {
        "ap50": matches.average_precision,
        "empty_accuracy": matches.empty_accuracy,
        "precision": matches.precision,
        "recall": matches.recall,
    }
    among = {
        "empty_accuracy": matches.true == 0,
        "precision": np.array([bool(each.boxes) for each in found]),
        "recall": matches.true > 0,
    }
    return statistics, matches.f1_by_photo(), among


def _choices(pairs: Pairs) -> Measures:
    answers = list(_answers(pairs, Choice))
    truth = np.array([true.option for true, _, _ in answers])
    right = np.array([true == chosen for true, chosen, _ in answers])
    confidence = np.array([prediction.confidence for _, _, prediction in answers])
    belief_in_truth = [
        prediction.probabilities.get(true.option, float(true == chosen))
        for true, chosen, prediction in answers
    ]
    statistics: dict[str, Statistic] = {
        "accuracy": partial(weighted_mean, right),
        "balanced_accuracy": partial(balanced_accuracy, right, truth),
        "calibration_error": partial(calibration_error, right, confidence),
    }
    return statistics, np.array(belief_in_truth), {}
