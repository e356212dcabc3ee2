"""How far to believe a model on a photo that is unlike those it learned from.

A network or a classifier is as sure of itself on a picture of a wall as on a tongue. What gives the
wall away is its strangeness: the mean squared z-score of its features among the training photos,
on which it averages 1.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

FAMILIAR, ALIEN = 2.5, 5.0


def trust_in(strangeness: float) -> float:
    return float(np.interp(strangeness, (FAMILIAR, ALIEN), (1, 0)))


def expected_dice(logits: NDArray[np.float32]) -> float:
    """The Dice that a network expects of its own mask, or 0 where that is empty."""
    belief, inside = expit(logits), logits > 0
    return float(2 * belief[inside].sum() / (belief.sum() + inside.sum())) if inside.any() else 0.0
