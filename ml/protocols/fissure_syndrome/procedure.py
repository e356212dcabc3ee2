"""A detector, a network for each cell of each grid, and three classifiers of joined features."""

from dataclasses import asdict, astuple
from functools import partial
from itertools import product

import numpy as np

from ml.answers import Box
from ml.classical.rows import Rows, refuse_too_many
from ml.fissures.extractors import STOCK, Family, Lessons, Scope
from ml.fissures.finder import Finder
from ml.fissures.fusion import Head, search
from ml.fissures.regimes import DETECTORS
from ml.fissures.suppression import fissured_region
from ml.fissures.tongues import read_tongues
from ml.messages import Message
from ml.nn.cost import measure
from ml.nn.weights import weights_file
from ml.progress import Silent, Stage
from ml.protocols.cohort import Cohort
from ml.protocols.fissure_detection import PROTOCOL as DETECTION
from ml.protocols.fissure_syndrome import PROTOCOL
from ml.protocols.fissure_syndrome.design import LOSS, REGIONS, Design, Trial, fusion_unit
from ml.protocols.fissure_syndrome.findings import Reading
from ml.protocols.procedure import Findings, Procedure
from ml.protocols.units import Bench, Results, Unit, Values
from ml.recipes.labels import count_boxes

TRAINING = 0.9


class FissureSyndrome(Procedure):
    def __init__(self, cohort: Cohort) -> None:
        super().__init__(cohort)
        self.design = Design(cohort)
        self.samples = [example.sample for example in self.design.examples]
        self._lessons: dict[tuple[Scope, str], Lessons] = {}
        count_boxes(cohort.binding.keys["boxes"], self.design.boxes)
        refuse_too_many(self.design.learned.stop)

    def units(self) -> list[Unit]:
        design, budget = self.design, self.cohort.budget
        trials = [trial for each in product(Scope, Family) for trial in design.trials(*each)]
        detecting = DETECTION.plans[budget].cpu_seconds(len(design.boxes))
        classifying = PROTOCOL.plans[budget].seconds_per_photo * len(self.samples)
        tonguenets = tuple(trial.unit for trial in trials if trial.family is Family.TONGUENET)
        return [
            Unit(REGIONS, Message("Finding the fissured regions"), self._find, seconds=detecting),
            *(
                Unit(
                    trial.unit,
                    _title(trial),
                    partial(self._train, trial),
                    needs=(REGIONS,) if trial.scope is Scope.LOCAL else (),
                    seconds=classifying / len(trials),
                )
                for trial in trials
            ),
            *(
                Unit(
                    fusion_unit(head),
                    Message("G and L joined, {head}", head=head.value),
                    partial(self._fuse, head),
                    needs=tonguenets,
                )
                for head in Head
            ),
        ]

    def findings(self, results: Results) -> Findings:
        return Reading(self.cohort, self.design, results).findings()

    def _find(self, bench: Bench) -> Values:
        # This unit is the first and the longest, so missing weights are refused here.
        for name, _ in STOCK.values():
            weights_file(name)
        regime, training = DETECTORS[self.cohort.budget], Stage(bench.progress, 0, TRAINING)
        finder = Finder.train(
            self.design.boxes, regime, bench.seed, bench.device, training, bench.curve(LOSS)
        )
        found = finder.detect(self.samples, Stage(bench.progress, TRAINING, 1))
        regions = [region and astuple(region) for region in map(fissured_region, found)]
        return {"regions": regions, "settings": finder.settings}

    def _train(self, trial: Trial, bench: Bench) -> Values:
        lessons = self._read(trial.scope, bench)
        trained = lessons.train(
            trial.family, trial.course, trial.cell, bench.seed, bench.progress, bench.curve(LOSS)
        )
        return {
            "probabilities": trained.probabilities,
            "features": trained.features if trial.family is Family.TONGUENET else None,
            "cost": asdict(measure(trained.network, lessons.pictures.side)),
            "weights": trained.network.weights,
        }

    def _read(self, scope: Scope, bench: Bench) -> Lessons:
        """A process decodes the photos once for all the networks of a scope."""
        if (scope, bench.device) not in self._lessons:
            design, parts = self.design, None
            if scope is Scope.LOCAL:
                parts = [each and Box(*each) for each in bench.results[REGIONS]["regions"]]
            side, count = design.regime.side, len(self.cohort.target.options)
            pictures, _ = read_tongues(self.samples, side, bench.device, Silent(), parts)
            lessons = Lessons(scope, pictures, design.classes[design.learned], count)
            self._lessons[scope, bench.device] = lessons
        return self._lessons[scope, bench.device]

    def _fuse(self, head: Head, bench: Bench) -> Values:
        design, results = self.design, bench.results
        chosen = (design.chosen(results, scope, Family.TONGUENET) for scope in Scope)
        joined = np.hstack([results[trial.unit]["features"] for trial in chosen])
        train, validation = (
            Rows.of_examples(joined[part], design.examples[part], self.cohort.target.options)
            for part in (design.learned, design.checked)
        )
        best, tried = search(head, train, validation, design.regime.joined, bench.seed)
        return {
            "probabilities": best.answer(joined).probabilities,
            "tried": [[setting, *astuple(merit)] for setting, merit in tried],
        }


def _title(trial: Trial) -> Message:
    if len(trial.course.grid) == 1:
        return Message("Training {method}", method=trial.name)
    return Message(
        "Training {method}, setting {number} of {count}",
        method=trial.name,
        number=trial.number + 1,
        count=len(trial.course.grid),
    )
