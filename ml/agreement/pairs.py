"""Agreement on a choice between two readers, or between a reader and their own repeats."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from ml.agreement.bootstrap import Bootstrap, Figure, Floats, Ints, ratio
from ml.agreement.ratings import Ratings


@dataclass(frozen=True, slots=True)
class PairAgreement:
    items: int
    percent_agreement: Figure
    cohen_kappa: Figure
    linear_kappa: Figure | None
    """Cohen's weighted kappa, which gives part credit for a near miss. Only for ordered options."""
    quadratic_kappa: Figure | None


def pair_agreement(
    first: Ints, second: Ints, patients: Ints, options: int, *, ordered: bool = False
) -> PairAgreement:
    """Compare two answers per item, each the index of one of so many `options`."""
    bootstrap = Bootstrap(patients)
    total = bootstrap.sum(np.ones(len(patients)))
    shares = [ratio(bootstrap.tally(own, options), total[:, None]) for own in (first, second)]

    def observed(credit: Floats) -> Floats:
        return ratio(bootstrap.sum(credit[first, second]), total)

    def kappa(credit: Floats) -> Figure:
        return bootstrap.coefficient(observed(credit), (shares[0] @ credit * shares[1]).sum(axis=1))

    places = np.linspace(0, 1, options)
    apart = np.abs(places[:, None] - places)
    return PairAgreement(
        items=len(patients),
        percent_agreement=bootstrap.coefficient(observed(np.eye(options))),
        cohen_kappa=kappa(np.eye(options)),
        linear_kappa=kappa(1 - apart) if ordered else None,
        quadratic_kappa=kappa(1 - apart**2) if ordered else None,
    )


def between_readers(ratings: Ratings) -> dict[tuple[str, str], PairAgreement]:
    """For every two readers who have an item in common."""
    ratings = ratings.without_repeats()
    own = {name: np.flatnonzero(ratings.reader == i) for i, name in enumerate(ratings.readers)}
    pairs = {}
    for a, b in combinations(sorted(own), 2):
        shared, in_a, in_b = np.intersect1d(
            ratings.item[own[a]], ratings.item[own[b]], assume_unique=True, return_indices=True
        )
        if len(shared):
            pairs[a, b] = _compare(ratings, own[a][in_a], own[b][in_b])
    return pairs


def self_agreement(ratings: Ratings) -> dict[str, PairAgreement]:
    """For every reader who read an item again: each repeat against their first reading of it."""
    first = ratings.first_readings()
    repeats = np.flatnonzero(first != np.arange(len(first)))
    agreements = {}
    for reader in np.unique(ratings.reader[repeats]):
        own = repeats[ratings.reader[repeats] == reader]
        agreements[ratings.readers[reader]] = _compare(ratings, first[own], own)
    return agreements


def _compare(ratings: Ratings, first: Ints, second: Ints) -> PairAgreement:
    return pair_agreement(
        ratings.option[first],
        ratings.option[second],
        ratings.patient[ratings.item[first]],
        len(ratings.options),
        ordered=ratings.ordered,
    )
