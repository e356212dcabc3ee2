"""The order in which to read photos, when each reading answers several questions."""

from collections.abc import Sequence
from itertools import cycle

import numpy as np
from scipy.stats import rankdata

from ml.recipes.kernel_ridge import Floats
from ml.selection.coverage import Coverage

RANDOM_EVERY = 10
"""One place in so many goes to chance, which finds what a model is wrongly sure of."""
SHARPNESS = 6
"""A photo's weight is its percentile of uncertainty to this power."""
SHORTLIST = 1000
"""A question compares this many photos with each other, so its cost does not grow faster."""


class Need:
    """What one question would have read next, among the photos that are open for it.

    `points` and `uncertainty` follow `photos`; `taken` are the points of the photos that have been
    read. Only the order of the uncertainties counts, so any model's will do. NaN is unknown, and
    counts as middling: with no model at all, diversity alone decides.
    """

    def __init__(
        self, photos: Sequence[int], points: Floats, uncertainty: Floats, taken: Floats
    ) -> None:
        self.photos = photos
        percentiles = np.full(len(photos), 0.5)
        told = ~np.isnan(uncertainty)
        percentiles[told] = rankdata(uncertainty[told]) / (told.sum() + 1)
        rows = np.argsort(-percentiles, kind="stable")[:SHORTLIST]
        self._shortlist = [photos[row] for row in rows]
        self._coverage = Coverage(points[rows], percentiles[rows] ** SHARPNESS, taken)

    def best(self) -> int | None:
        row = self._coverage.best()
        return None if row is None else self._shortlist[row]

    def take(self, photo: int) -> None:
        if photo in self._shortlist:
            self._coverage.take(self._shortlist.index(photo))


def choose(needs: Sequence[Need], count: int, rng: np.random.Generator) -> list[int]:
    """Up to `count` photos, first to last. The questions take turns, and each sees every pick."""
    everything = sorted({photo for need in needs for photo in need.photos})
    by_chance = iter(rng.permutation(everything).tolist())
    turns = cycle(needs[index] for index in rng.permutation(len(needs)))
    chosen: list[int] = []
    while len(chosen) < min(count, len(everything)):
        photo = None
        if (len(chosen) + 1) % RANDOM_EVERY:
            wishes = (next(turns).best() for _ in needs)
            photo = next((wish for wish in wishes if wish is not None), None)
        if photo is None:
            photo = next(other for other in by_chance if other not in chosen)
        chosen.append(photo)
        for need in needs:
            need.take(photo)
    return chosen
