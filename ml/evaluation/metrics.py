"""The papers' metrics, each worked out for many samples of the photos at once.

A metric of one option is named like "sensitivity:pale".
"""

from collections.abc import Callable, Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from ml.agreement.bootstrap import Floats, Ints, ratio
from ml.answers import Boxes, Choice, Kind, Mask
from ml.dataset.manifest import Target
from ml.dataset.samples import Example, Prediction
from ml.evaluation.boundaries import MASK_MEASURES, measure_mask
from ml.evaluation.scoring import match_detections


class Samples(Protocol):
    """Ways to count the same rows, such as resamples or folds: a result per sample, on axis 0."""

    def sum(self, values: NDArray[np.generic]) -> Floats: ...

    def tally(self, categories: Ints, size: int) -> Floats: ...


Metrics = Callable[[Samples], dict[str, Floats]]
"""Each metric in each sample. NaN where a sample cannot tell it."""


def measure(
    target: Target, examples: Sequence[Example], predictions: Sequence[Prediction]
) -> tuple[Metrics, Floats]:
    """The metrics, and each row's rating from 0 to 1: its Dice, F1, or whether it is right."""
    match target.kind:
        case Kind.MASK:
            return _masks(examples, predictions)
        case Kind.BOXES:
            return _boxes(examples, predictions)
        case Kind.CHOICE:
            return _choices(target.options, examples, predictions)


def class_numbers(options: Sequence[str], labels: Sequence[object]) -> Ints:
    number_of: dict[object, int] = {Choice(each): number for number, each in enumerate(options)}
    return np.array([number_of[label] for label in labels], dtype=np.int64)


def area_under_roc(positive: NDArray[np.bool_], scores: Floats, samples: Samples) -> Floats:
    """The chance that a positive outscores a negative, with ties as half."""
    levels, level_of = np.unique(scores, return_inverse=True)
    counts = samples.tally(2 * level_of + positive, 2 * len(levels))
    negatives, positives = counts[:, 0::2], counts[:, 1::2]
    beaten = (positives * (np.cumsum(negatives, axis=1) - negatives / 2)).sum(axis=1)
    return ratio(beaten, positives.sum(axis=1) * negatives.sum(axis=1))


def _masks(
    examples: Sequence[Example], predictions: Sequence[Prediction]
) -> tuple[Metrics, Floats]:
    found = [each.answer for each in predictions if isinstance(each.answer, Mask)]
    pairs = zip(examples, found, strict=True)
    rows = np.array([(*measure_mask(each.label_as(Mask), mask), 1) for each, mask in pairs])

    def metrics(samples: Samples) -> dict[str, Floats]:
        *sums, count = samples.sum(rows).T
        return {name: ratio(each, count) for name, each in zip(MASK_MEASURES, sums, strict=True)}

    return metrics, rows[:, 0]


def _boxes(
    examples: Sequence[Example], predictions: Sequence[Prediction]
) -> tuple[Metrics, Floats]:
    matches = match_detections([each.label_as(Boxes) for each in examples], predictions)
    statistics = {
        "ap50": matches.average_precision,
        "precision": matches.precision,
        "recall": matches.recall,
        "empty_accuracy": matches.empty_accuracy,
    }

    def metrics(samples: Samples) -> dict[str, Floats]:
        weights = samples.tally(np.arange(len(examples)), len(examples))
        return {name: np.array(list(map(each, weights))) for name, each in statistics.items()}

    return metrics, matches.f1_by_photo()


def _choices(
    options: Sequence[str], examples: Sequence[Example], predictions: Sequence[Prediction]
) -> tuple[Metrics, Floats]:
    size = len(options)
    truth = class_numbers(options, [each.label for each in examples])
    chosen = class_numbers(options, [each.answer for each in predictions])
    beliefs = None
    # Scores of different repeats are not on one scale, so pooling them would blur the curve.
    once = len({each.sample.photo for each in examples}) == len(examples)
    if once and all(each.probabilities for each in predictions):
        beliefs = np.array([[p.probabilities.get(o, 0.0) for o in options] for p in predictions])

    def metrics(samples: Samples) -> dict[str, Floats]:
        confusion = samples.tally(truth * size + chosen, size * size).reshape(-1, size, size)
        true, said = confusion.sum(axis=2), confusion.sum(axis=1)
        hits, total = np.diagonal(confusion, axis1=1, axis2=2), true.sum(axis=1)
        accuracy = ratio(hits.sum(axis=1), total)
        chance = ratio((true * said).sum(axis=1), total**2)
        others = total[:, None] - true
        by_option = {
            "sensitivity": ratio(hits, true),
            "specificity": ratio(others - (said - hits), others),
            "accuracy": ratio(others - said + 2 * hits, others + true),
        }
        found = {
            "accuracy": accuracy,
            "balanced_accuracy": _mean_of_known(by_option["sensitivity"]),
            "kappa": ratio(accuracy - chance, 1 - chance),
        }
        if beliefs is not None:
            areas = [area_under_roc(truth == k, beliefs[:, k], samples) for k in range(size)]
            by_option["auc"] = np.column_stack(areas)
            found["auc"] = _mean_of_known(by_option["auc"])
        return found | {
            f"{name}:{option}": values[:, number]
            for name, values in by_option.items()
            for number, option in enumerate(options)
        }

    return metrics, (truth == chosen).astype(np.float64)


def _mean_of_known(values: Floats) -> Floats:
    return ratio(np.nansum(values, axis=1), np.isfinite(values).sum(axis=1).astype(np.float64))
