"""The work of lip-color: a unit for each repeat of the folds."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from ml.classical.ranking import Selector
from ml.classical.selection import INNER_FOLDS, SIZES
from ml.dataset.samples import Sample
from ml.evaluation.folds import Fold
from ml.features.specimen import Specimen
from ml.features.vectors import lip_vector
from ml.messages import Message
from ml.protocols.lip_color import findings
from ml.protocols.lip_color.methods import METHODS, compare
from ml.protocols.measured import Measures, pack
from ml.protocols.measuring import MeasuredProcedure
from ml.protocols.procedure import Findings
from ml.protocols.units import Bench, Results, Unit, Values

ARMS = {method.key: method.name for method in METHODS}
SECONDS_PER_ROW = 0.003


class LipColor(MeasuredProcedure):
    def specimen(self, sample: Sample) -> Specimen:
        return Specimen.of_lips(sample)

    def measure(self, specimen: Specimen, photo: str) -> Measures:
        return {"lips": lip_vector(specimen)}

    def comparisons(self) -> list[Unit]:
        """A fold takes under a second, which is too little to send to a worker by itself."""
        folds = self.cohort.folds
        count = folds[-1].repeat + 1
        seconds = SECONDS_PER_ROW * sum(len(fold.train) for fold in folds) / count
        return [
            Unit(
                f"repeat-{repeat + 1}",
                Message("Repeat {number} of {count}", number=repeat + 1, count=count),
                partial(self._repeat, repeat),
                seconds=seconds,
            )
            for repeat in range(count)
        ]

    def score_winner(self, bench: Bench) -> Values:
        measured = self.measured(bench.results)
        winner = measured.best(list(ARMS), self.compared(bench.results))
        return {"winner": winner, **self._classify([measured.final], bench)}

    def findings(self, results: Results) -> Findings:
        measured, values = self.measured(results), self.compared(results)
        arms = measured.arms(ARMS, values)
        return Findings(
            list(arms.values()),
            measured.winner(results, arms),
            [
                findings.features(measured),
                findings.selection(values),
                findings.accuracies(measured, arms),
                findings.tests(measured, arms),
            ],
            findings.METHODS,
            findings.PUBLISHED_FIGURES,
            {"features tried": list(SIZES), "inner folds": INNER_FOLDS, "weights": "none"},
            left_out=measured.left_out,
        )

    def _repeat(self, repeat: int, bench: Bench) -> Values:
        folds = self.measured(bench.results).folds
        return self._classify([fold for fold in folds if fold.repeat == repeat], bench)

    def _classify(self, folds: Sequence[Fold], bench: Bench) -> Values:
        rows, found = self.measured(bench.results).rows("lips"), []
        for number, fold in enumerate(folds):
            bench.progress.advance(number / len(folds), Message("Fold {fold}", fold=number + 1))
            seed = self.cohort.seed + fold.number
            found.append(compare(rows.take(fold.train), rows.values[fold.scored], seed))

        values: dict[str, Any] = {}
        for method in METHODS:
            values |= pack(method.key, *(each.answers[method] for each in found))
        for selector in Selector:
            made = [each.selections[selector] for each in found]
            values[f"{selector}.ranking"] = np.array([each.ranking for each in made])
            values[f"{selector}.size"] = np.array([each.size for each in made])
            values[f"{selector}.curve"] = np.array(
                [[each.outcomes[size].accuracy for size in SIZES] for each in made]
            )
        return values
