"""The learner for choices: the default recipe's own classifier."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ml.dataset.manifest import Target
from ml.recipes.committee import Committee
from ml.recipes.kernel_ridge import Floats
from ml.selection.learner import Evidence, Guesses, Rows


@dataclass(frozen=True, slots=True)
class ChoiceLearner:
    """`labels` has each photo's option, or empty text where that is not known."""

    target: Target
    evidence: Evidence
    labels: Sequence[str]
    patients: Sequence[str]
    strong_doubt: float = 0.95

    def guess(self, known: Rows, asked: Rows) -> Guesses:
        given = [self.labels[row] for row in known]
        options = [option for option in self.target.options if option in given]
        beliefs: Floats = np.ones((len(asked), 1))
        if len(options) > 1:
            committee = Committee.fit(
                self._rows(known),
                np.array([options.index(option) for option in given]),
                [self.patients[row] for row in known],
                self.target.ordered,
            )
            beliefs = committee.probabilities(self._rows(asked))
        second, first = np.sort(np.pad(beliefs, ((0, 0), (1, 0))))[:, -2:].T
        best = beliefs.argmax(axis=1)
        truth = np.array([self.labels[row] for row in asked], str)[:, None] == np.array(options)
        return Guesses(
            uncertainty=1 - (first - second),
            rating=truth[np.arange(len(asked)), best].astype(float),
            # A learner that has never seen an option has no grounds to doubt it.
            doubt=(truth * (1 - beliefs)).sum(axis=1),
            options=[options[index] for index in best],
        )

    def _rows(self, rows: Rows) -> Evidence:
        return {name: values[rows] for name, values in self.evidence.items()}
