"""The photos of one run, as its procedure gets them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ml.dataset.manifest import Manifest, Target
from ml.dataset.samples import Example
from ml.evaluation.folds import Fold
from ml.messages import Message
from ml.protocols.binding import Binding
from ml.recipes.contract import Budget


@dataclass(frozen=True, slots=True)
class Cohort:
    """`folds` index `development`: the train and validation patients.

    `test` serves once, to score the winner, and is empty where it would be too small for that.
    The bounding mask is each sample's `within`. `others` holds the examples of each further input:
    for a sparse one, which is learned from, all those with a mask outside the test patients.
    """

    target: Target
    development: Sequence[Example]
    test: Sequence[Example]
    folds: Sequence[Fold]
    others: Mapping[str, Sequence[Example]]
    binding: Binding
    manifest: Manifest
    budget: Budget
    seed: int

    @property
    def everyone(self) -> list[Example]:
        """Development first, so that the folds index this too."""
        return [*self.development, *self.test]

    @property
    def final(self) -> Fold:
        """Among `everyone`, it learns from all of `development` and scores `test`."""
        sides = np.split(np.arange(len(self.everyone)), [len(self.development)])
        return Fold(len(self.folds), 0, *sides)

    def name(self, option: str | None = None) -> Message:
        """What the study calls one of the target's options, or the target itself."""
        return self.manifest.provenance.name(self.target.key, option)
