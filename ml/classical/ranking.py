"""Three ways to rank features. Each takes z-scores, and gives column numbers, the best first."""

from collections.abc import Callable, Mapping
from enum import StrEnum

import numpy as np

from ml.classical.rows import Floats, Numbers, Rows
from ml.classical.svm import solve

BINS = 5
DIGITS = 12
"""Scores are rounded, so that a tie goes to the first column on any machine."""


class Selector(StrEnum):
    SVM_RFE = "svm-rfe"
    MRMR = "mrmr"
    INFORMATION_GAIN = "information-gain"


def svm_rfe(train: Rows) -> Numbers:
    """Drop the feature that linear SVMs weight least, one at a time."""
    gram = train.values @ train.values.T
    left, dropped = list(range(train.values.shape[1])), []
    while len(left) > 1:
        found = solve(gram, train)
        weights = found.weights.T @ train.values[found.support]
        dropped.append(left.pop(np.square(weights[:, left]).sum(axis=0).argmin()))
        # A linear kernel is a sum over features, so the next is this one less a term.
        column = train.values[:, dropped[-1]]
        gram -= np.outer(column, column)
    return np.array(left + dropped[::-1])


def information_gain(train: Rows) -> Numbers:
    gains = mutual_information(discretize(train.values), train.classes[:, None])[:, 0]
    return np.argsort(-gains.round(DIGITS), kind="stable")


def mrmr(train: Rows) -> Numbers:
    """Add the feature that tells most of the class, less its mean overlap with those added."""
    levels = discretize(train.values)
    relevance = mutual_information(levels, train.classes[:, None])[:, 0]
    shared = mutual_information(levels, levels)
    redundancy = np.zeros_like(relevance)
    chosen: list[int] = []
    while len(chosen) < len(relevance):
        merit = relevance - redundancy / max(len(chosen), 1)
        merit[chosen] = -np.inf
        chosen.append(int(merit.round(DIGITS).argmax()))
        redundancy += shared[chosen[-1]]
    return np.array(chosen)


RANKINGS: Mapping[Selector, Callable[[Rows], Numbers]] = {
    Selector.SVM_RFE: svm_rfe,
    Selector.MRMR: mrmr,
    Selector.INFORMATION_GAIN: information_gain,
}


def discretize(values: Floats) -> Numbers:
    """Each column in bins that hold equally many rows."""
    edges = np.quantile(values, np.arange(1, BINS) / BINS, axis=0, method="lower")
    return np.asarray((values > edges[:, None]).sum(axis=0))


def mutual_information(first: Numbers, second: Numbers) -> Floats:
    """(A, B) bits, between each of A columns of levels and each of B."""
    a, b = (np.eye(levels.max() + 1)[levels] for levels in (first, second))
    joint = np.tensordot(a, b, axes=(0, 0)) / len(a)
    apart = np.multiply.outer(a.mean(axis=0), b.mean(axis=0))
    ratio = np.divide(joint, apart, out=np.ones_like(joint), where=joint > 0)
    return np.asarray((joint * np.log2(ratio)).sum(axis=(1, 3)))
