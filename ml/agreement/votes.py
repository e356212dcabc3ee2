"""The likeliest answer for each item, from readers who differ."""

from dataclasses import dataclass

import numpy as np

from ml.agreement.bootstrap import Floats
from ml.agreement.ratings import Ratings

_MAX_ROUNDS = 200
_TOLERANCE = 1e-4
_TINY = 1e-12


@dataclass(frozen=True, slots=True)
class DawidSkene:
    probabilities: Floats
    """(items, options): how likely each option is to be the true one."""
    prevalence: Floats
    error_rates: Floats
    """(readers, true option, given option): each row sums to 1."""


def majority(ratings: Ratings) -> Floats:
    """Each option's share of the votes, as (items, options). A reader's first reading votes."""
    return _normalized(ratings.without_repeats().counts(), axis=1)


def dawid_skene(ratings: Ratings) -> DawidSkene:
    """Dawid and Skene (1979): learn each reader's errors, and weigh their answers accordingly.

    Repeated readings all count, as in the paper. So may readings that were asked for because
    others differed: that depends only on answers which the model sees, so it biases nothing.

    A small study needs imaginary data beside its own. Each row of a reader's error rates gets one
    reading spread over all options, so that a mistake not yet seen is not impossible, and one that
    is right. Each option gets one item. Without the last two, the fit explains a rare option as
    the readers' shared mistake, and gives no chance to what all of them said.
    """
    from scipy.sparse import csr_array

    readers, options = len(ratings.readers), len(ratings.options)
    said = csr_array(
        (np.ones(len(ratings.item)), (ratings.item, ratings.reader * options + ratings.option)),
        shape=(len(ratings.items), readers * options),
    )
    imaginary = 1 / options + np.eye(options)
    probabilities = _normalized(ratings.counts(), axis=1)
    for _ in range(_MAX_ROUNDS):
        prevalence = _normalized(probabilities.sum(axis=0) + 1, axis=0)
        tallies = (said.T @ probabilities).reshape(readers, options, options)
        rates = _normalized(tallies + imaginary, axis=1)
        evidence = said @ np.log(rates).reshape(-1, options) + np.log(prevalence)
        previous = probabilities
        probabilities = _normalized(np.exp(evidence - evidence.max(axis=1, keepdims=True)), axis=1)
        if np.abs(probabilities - previous).max() < _TOLERANCE:
            break
    return DawidSkene(probabilities, prevalence, rates.transpose(0, 2, 1))


def _normalized(weights: Floats, axis: int) -> Floats:
    return np.asarray(weights / np.maximum(weights.sum(axis=axis, keepdims=True), _TINY))
