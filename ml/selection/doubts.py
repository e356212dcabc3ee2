"""Labels that disagree with what all the other labels teach."""

from dataclasses import dataclass

import numpy as np

from ml.selection.learner import FOLDS, Learner, deal_folds

FEWEST_PATIENTS = 30


@dataclass(frozen=True, slots=True)
class Doubt:
    """`strength` runs from 0 to 1. `option` is the learner's own answer, for a choice."""

    row: int
    strength: float
    option: str


def find_doubts(learner: Learner, seed: int = 0) -> list[Doubt]:
    """Each photo is judged by a fit without its patient. Strongest first."""
    if len(set(learner.patients)) < FEWEST_PATIENTS:
        return []
    folds = deal_folds(learner.patients, np.random.default_rng(seed))
    doubts: list[Doubt] = []
    for fold in range(FOLDS):
        asked = np.flatnonzero(folds == fold)
        guesses = learner.guess(np.flatnonzero(folds != fold), asked)
        doubts += map(Doubt, asked.tolist(), guesses.doubt.tolist(), guesses.options)
    strong = (doubt for doubt in doubts if doubt.strength >= learner.strong_doubt)
    return sorted(strong, key=lambda doubt: -doubt.strength)
