"""Metrics, each worked out for many samples of the photos at once.

A metric of one option is named like "sensitivity:pale".
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from ml.agreement.bootstrap import Floats, Ints, ratio
from ml.answers import Boxes, Choice
from ml.dataset.samples import Prediction
from ml.evaluation.detection import match_detections


class Samples(Protocol):
    """Ways to count the same rows, such as resamples or folds: a result per sample, on axis 0."""

    def sum(self, values: NDArray[np.generic]) -> Floats: ...

    def tally(self, categories: Ints, size: int) -> Floats: ...

    def weights(self) -> Iterable[Floats]:
        """How often each row counts, a sample at a time."""


@dataclass(frozen=True, slots=True)
class Measures:
    """`metrics` gives each one in each sample, the foremost first. NaN is what it cannot tell.

    `ratings` go by row, from 0 to 1: the Dice of a mask, the F1 of boxes, 1 for a right choice.
    `bearing` marks the rows whose patients are a metric's sample size, where not all are.
    """

    metrics: Callable[[Samples], dict[str, Floats]]
    ratings: Floats
    bearing: Mapping[str, NDArray[np.bool_]] = field(default_factory=dict)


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


def of_means(names: Sequence[str], rows: Floats) -> Measures:
    """The mean of each named column. The first is the rating."""

    def metrics(samples: Samples) -> dict[str, Floats]:
        count = samples.sum(np.ones(len(rows)))
        return dict(zip(names, ratio(samples.sum(rows).T, count), strict=True))

    return Measures(metrics, rows[:, 0])


def of_boxes(truth: Sequence[Boxes], predictions: Sequence[Prediction]) -> Measures:
    """`empty_accuracy` is the share of photos without a true box on which none is found."""
    matches = match_detections(truth, predictions)
    true, (found, hits) = matches.true, matches.by_photo()
    shares = {
        "empty_accuracy": (true + found == 0, true == 0),
        "precision": (hits, found),
        "recall": (hits, true),
    }

    def metrics(samples: Samples) -> dict[str, Floats]:
        average = np.array([matches.average_precision(each) for each in samples.weights()])
        return {"ap50": average} | {
            name: ratio(samples.sum(part), samples.sum(whole))
            for name, (part, whole) in shares.items()
        }

    f1 = np.where(true + found > 0, 2 * hits / np.maximum(true + found, 1), 1.0)
    return Measures(metrics, f1, {name: whole > 0 for name, (_, whole) in shares.items()})


def of_choices(
    options: Sequence[str], truth: Ints, chosen: Ints, beliefs: Floats | None = None
) -> Measures:
    """`truth` and `chosen` number the options. AUC needs (rows, options) `beliefs`."""
    size = len(options)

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

    bearing = {}
    for number, option in enumerate(options):
        bearing[f"sensitivity:{option}"] = truth == number
        bearing[f"specificity:{option}"] = truth != number
    return Measures(metrics, (truth == chosen).astype(np.float64), bearing)


def _mean_of_known(values: Floats) -> Floats:
    return ratio(np.nansum(values, axis=1), np.isfinite(values).sum(axis=1).astype(np.float64))
