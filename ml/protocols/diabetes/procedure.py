"""The work of the diabetes protocol: a unit for each classifier, on the one split."""

import time
from dataclasses import asdict
from functools import cached_property, partial

import numpy as np

from ml.classical.genetic_svm import GeneticSvm, Inputs, prepare, principal_axes
from ml.classical.personal import Personal
from ml.classical.rivals import FittedRival
from ml.classical.rows import Rows
from ml.evaluation.folds import Fold
from ml.features.specimen import Specimen
from ml.features.vectors import tongue_vector
from ml.protocols.diabetes import findings
from ml.protocols.diabetes.methods import PAPERS, RAW, RIVALS, SCALED, WITHOUT_PHOTO, Method
from ml.protocols.measured import Measured, Measures, pack
from ml.protocols.measuring import MeasuredProcedure
from ml.protocols.procedure import Findings
from ml.protocols.units import Bench, Results, Unit, Values
from ml.recipes.genetic_svm import SEARCHES, counting_generations


class Diabetes(MeasuredProcedure):
    def measure(self, specimen: Specimen, photo: str) -> Measures:
        layers = self.layers(specimen, photo)
        return {"tongue": tongue_vector(specimen, layers), "coated": np.array(layers.coated)}

    def comparisons(self) -> list[Unit]:
        search = SEARCHES[self.cohort.budget]
        seconds = search.generations * search.folds * len(self.cohort.development) / 60_000
        return [
            Unit(
                each.key, each.name, partial(self._hold_out, each), (), 1 if each.rival else seconds
            )
            for each in self._methods.values()
        ]

    def score_winner(self, bench: Bench) -> Values:
        measured = self.measured(bench.results)
        winner = measured.best(list(self._methods), self.compared(bench.results))
        return {"winner": winner, **self._classify(self._methods[winner], measured.final, bench)}

    def findings(self, results: Results) -> Findings:
        measured, search = self.measured(results), SEARCHES[self.cohort.budget]
        names = {key: method.name for key, method in self._methods.items()}
        arms = measured.arms(names, self.compared(results))
        train = self._rows(measured, PAPERS).take(measured.folds[0].train)
        _, even = prepare(train, Inputs.SCALED, self.cohort.seed)
        positive = self.cohort.binding.roles["positive"]
        return Findings(
            list(arms.values()),
            measured.winner(results, arms),
            [
                findings.inputs(measured, self._personal, self.layers, self.coatings),
                findings.preparation(self.cohort, train, even, principal_axes(even.values)[1]),
                findings.searches(arms, results),
                findings.comparison(self.cohort, arms, results),
                findings.what_the_photo_adds(arms, self._personal),
            ],
            findings.methods(train.values.shape[1], search, self._personal),
            findings.PUBLISHED_FIGURES,
            {
                "search": asdict(search),
                "attributes": list(self._personal.levels),
                "weights": "none",
            },
            ("accuracy", f"sensitivity:{positive}", f"specificity:{positive}", "auc"),
            measured.left_out,
        )

    @cached_property
    def _personal(self) -> Personal:
        return Personal.found_in(example.sample.attributes for example in self.cohort.development)

    @cached_property
    def _methods(self) -> dict[str, Method]:
        methods = [PAPERS, SCALED, RAW, *RIVALS] + [WITHOUT_PHOTO] * bool(self._personal.levels)
        return {method.key: method for method in methods}

    def _rows(self, measured: Measured, method: Method) -> Rows:
        rows, known = measured.rows("tongue"), self._personal.rows(measured.examples)
        return rows.described_by(np.hstack([known, rows.values]) if method.photo else known)

    def _hold_out(self, method: Method, bench: Bench) -> Values:
        return self._classify(method, self.measured(bench.results).folds[0], bench)

    def _classify(self, method: Method, fold: Fold, bench: Bench) -> Values:
        rows = self._rows(self.measured(bench.results), method)
        train, held, seed = rows.take(fold.train), rows.values[fold.scored], self.cohort.seed
        start = time.process_time()
        if method.rival:
            projection, even = prepare(train, method.inputs, seed)
            answers = FittedRival(method.rival, even, seed).answer(projection(held))
            return {"seconds": time.process_time() - start, **pack(method.key, answers)}

        search = SEARCHES[self.cohort.budget]
        advance = counting_generations(bench.progress, search)
        found = GeneticSvm.fit(train, method.inputs, search, seed, advance)
        return {
            "seconds": time.process_time() - start,
            "inputs": found.svm.vectors.shape[1],
            "C": found.setting.penalty,
            "gamma": found.setting.kernel.gamma,
            "tried": found.tried,
            "best": found.evolution.best,
            "mean": found.evolution.mean,
            **pack(method.key, found.svm.answer(held)),
        }
