"""From a verdict on each pair of classes to one on all of them.

Pairs come in the order (0, 1), (0, 2), ..., (1, 2), ... A positive decision favors the first.
"""

from functools import cache

import numpy as np
from scipy.special import expit

from ml.classical.rows import Floats, Numbers

SUREST = 1e-7
SLOPES = np.geomspace(0.01, 20, 100)


@cache
def pairs(count: int) -> tuple[Numbers, Numbers]:
    """The first and the second class of each pair."""
    first, second = np.triu_indices(count, 1)
    return first, second


def sides(classes: Numbers, count: int) -> Floats:
    """(N, pairs): 1 where the row's class is the pair's first, -1 where its second, else 0."""
    first, second = pairs(count)
    return np.asarray((classes[:, None] == first) * 1.0 - (classes[:, None] == second))


def vote(decisions: Floats, count: int) -> Numbers:
    """The class that wins most pairs. A tie goes to the lowest, as in LIBSVM."""
    winners = np.where(decisions > 0, *pairs(count))
    return np.asarray((winners[:, :, None] == np.arange(count)).sum(axis=1).argmax(axis=1))


def couple(log_odds: Floats, count: int) -> Floats:
    """(N, count) probabilities whose ratios come nearest to the odds of each pair.

    This is the second method of Wu, Lin and Weng, which is one linear system a row.
    """
    first, second = pairs(count)
    wins = np.zeros((len(log_odds), count, count))
    wins[:, first, second] = expit(log_odds).clip(SUREST, 1 - SUREST)
    wins[:, second, first] = 1 - wins[:, first, second]

    system = np.ones((len(log_odds), count + 1, count + 1))
    system[:, :-1, :-1] = np.eye(count) * np.square(wins).sum(axis=1)[:, None] - wins * wins.mT
    system[:, -1, -1] = 0
    shares = np.linalg.solve(system, np.eye(count + 1)[-1])[:, :-1].clip(0)
    return np.asarray(shares / shares.sum(axis=1, keepdims=True))


def platt_slope(margins: Floats) -> float:
    """What turns decisions into log odds, given some that are positive where they were right.

    It is Platt scaling without an offset, so that the odds are even where the decision turns.
    """
    doubt = 1 / (len(margins) + 2)
    log_odds = SLOPES[:, None] * margins
    losses = np.logaddexp(0, -log_odds) + doubt * log_odds
    return float(SLOPES[losses.sum(axis=1).argmin()])
