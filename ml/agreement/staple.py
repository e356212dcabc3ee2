"""STAPLE (Warfield, Zou and Wells, 2004): a likely true mask, and how well each reader finds it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

_MAX_ROUNDS = 200
_TOLERANCE = 1e-9


@dataclass(frozen=True, slots=True)
class Staple:
    inside: NDArray[np.float64]
    """For each patch, the probability that it belongs to the true mask."""
    sensitivity: NDArray[np.float64]
    specificity: NDArray[np.float64]


def staple(votes: NDArray[np.bool_], areas: NDArray[np.int64]) -> Staple:
    """Fit to patches on which no reader's answer changes: `votes` is (readers, patches).

    The readers must have marked some of the photo, and left some of it out.
    """
    # Patches with the same votes get the same result, and few combinations of votes occur.
    patterns, pattern_of = np.unique(votes, axis=1, return_inverse=True)
    pattern_of = pattern_of.ravel()
    area = np.bincount(pattern_of, weights=areas)
    inside = patterns.mean(axis=0)
    prior = np.average(inside, weights=area)
    for _ in range(_MAX_ROUNDS):
        sensitivity = np.average(patterns, axis=1, weights=area * inside)
        specificity = np.average(~patterns, axis=1, weights=area * (1 - inside))
        if_inside = prior * _likelihood(patterns, sensitivity)
        if_outside = (1 - prior) * _likelihood(~patterns, specificity)
        previous, inside = inside, if_inside / (if_inside + if_outside)
        if np.abs(inside - previous).max() < _TOLERANCE:
            break
    return Staple(inside[pattern_of], sensitivity, specificity)


def _likelihood(right: NDArray[np.bool_], accuracy: NDArray[np.float64]) -> NDArray[np.float64]:
    # No reader is taken to be infallible: two such who differ would make a pattern impossible.
    chance = accuracy.clip(1e-12, 1 - 1e-12)[:, None]
    return np.asarray(np.where(right, chance, 1 - chance).prod(axis=0))
