"""A learner that fits in a blink on features computed once, and so can be refitted at will."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from ml.recipes.kernel_ridge import Floats

Evidence = Mapping[str, Floats]
"""By its kind, with a row for each photo."""
Rows = NDArray[np.intp]

FOLDS = 5


@dataclass(frozen=True, slots=True)
class Guesses:
    """What a learner makes of some photos, each from 0 to 1.

    `uncertainty` never depends on the photo's own label. `rating` is how well the guess matches
    that label, and `doubt` how sure the learner is that the label is wrong. `options` are the
    guesses of a choice, and empty text for a drawing.
    """

    uncertainty: Floats
    rating: Floats
    doubt: Floats
    options: Sequence[str]


class Learner(Protocol):
    @property
    def evidence(self) -> Evidence: ...

    @property
    def patients(self) -> Sequence[str]: ...

    @property
    def strong_doubt(self) -> float:
        """From this `doubt` on, a label is worth a second look."""

    def guess(self, known: Rows, asked: Rows) -> Guesses:
        """Learn from the labels of the `known` photos alone, and answer for the `asked`."""


def deal_folds(patients: Sequence[str], rng: np.random.Generator) -> Rows:
    """Each photo's fold. A patient's photos are all in one."""
    distinct, patient_of = np.unique(patients, return_inverse=True)
    return (rng.permutation(len(distinct)) % FOLDS)[patient_of]
