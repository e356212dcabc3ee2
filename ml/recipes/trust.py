"""How far to believe a model on a photo that is unlike those it learned from.

A network or a classifier is as sure of itself on a picture of a wall as on a tongue. What gives the
wall away is its strangeness: the mean squared z-score of its features among the training photos,
on which it averages 1.
"""

import numpy as np

FAMILIAR, ALIEN = 2.5, 5.0


def trust_in(strangeness: float) -> float:
    return float(np.interp(strangeness, (FAMILIAR, ALIEN), (1, 0)))
