"""The work of color-kmeans: a unit for each fold and kind of evidence."""

from collections.abc import Mapping
from dataclasses import asdict, astuple, replace
from functools import partial
from typing import Any

import numpy as np

from ml.classical.red_ranges import PUBLISHED
from ml.classical.rows import Answers, Floats, Rows
from ml.classical.two_stage import PENALTIES, Reds, SecondStage, lab_of
from ml.evaluation.folds import Fold
from ml.features.clusters import cluster, raw_pixels
from ml.features.specimen import Specimen
from ml.messages import Message, Refusal
from ml.protocols.binding import with_flags
from ml.protocols.color_kmeans import findings
from ml.protocols.color_kmeans.methods import (
    ARMS,
    AS_PUBLISHED,
    PAPERS,
    RULES,
    Evidence,
    first_stages,
)
from ml.protocols.measured import Measured, Measures, pack
from ml.protocols.measuring import MeasuredProcedure
from ml.protocols.procedure import Findings
from ml.protocols.units import Bench, Results, Unit, Values

TITLES = {Evidence.IDENTIFIERS: Message("Identifiers"), Evidence.PIXELS: Message("Raw pixels")}
SECONDS = {Evidence.IDENTIFIERS: 0.1, Evidence.PIXELS: 1.0}


class ColorKmeans(MeasuredProcedure):
    def measure(self, specimen: Specimen, photo: str) -> Measures:
        body = self.layers(specimen, photo).body
        return {
            Evidence.IDENTIFIERS: cluster(specimen, body).vector(),
            Evidence.PIXELS: raw_pixels(specimen, body),
        }

    def comparisons(self) -> list[Unit]:
        return [
            Unit(
                f"{evidence}-{fold.number + 1}",
                Message("{method}, fold {fold}", method=TITLES[evidence], fold=fold.number + 1),
                partial(self._cross_validate, evidence, fold.number),
                seconds=SECONDS[evidence],
            )
            for fold in self.cohort.folds
            for evidence in Evidence
        ]

    def score_winner(self, bench: Bench) -> Values:
        measured = self.measured(bench.results)
        winner = measured.best(list(ARMS), self.compared(bench.results))
        evidence = next(each for each in Evidence if winner.startswith(each))
        return {"winner": winner, **self._classify(measured, evidence, measured.final)}

    def findings(self, results: Results) -> Findings:
        measured, values = self.measured(results), self.compared(results)
        reds, arms = self._reds(measured), measured.arms(ARMS, values)
        options = self.cohort.target.options
        return Findings(
            list(arms.values()),
            measured.winner(results, arms),
            [
                findings.clusters(measured, self.layers),
                findings.first_stage(measured, reds, arms, values),
                findings.second_stage(measured, reds, values),
            ],
            [*findings.METHODS] + [findings.BY_LIGHTNESS] * self.cohort.binding.by_order,
            findings.PUBLISHED_FIGURES,
            {"k": 4, "C": list(PENALTIES), "weights": "none"},
            left_out=measured.left_out,
            roles={"light_red": options[reds.light_red], "deep_red": options[2 - reds.light_red]},
        )

    def _cross_validate(self, evidence: Evidence, fold: int, bench: Bench) -> Values:
        measured = self.measured(bench.results)
        return self._classify(measured, evidence, measured.folds[fold])

    def _classify(self, measured: Measured, evidence: Evidence, fold: Fold) -> Values:
        identifiers, rows = measured.rows(Evidence.IDENTIFIERS), measured.rows(evidence)
        second = SecondStage.fit(identifiers.take(fold.train), self._reds(measured))
        train, seed = second.reds.joined(rows.take(fold.train)), self.cohort.seed + fold.number
        stages = first_stages(evidence, train, rows.values[fold.scored], seed)

        colors = identifiers.values[fold.scored]
        values: dict[str, Any] = {}
        for method, stage in stages.items():
            values |= pack(method.key, second.complete(stage.answers, colors))
            values[f"{method.key}.cost"] = astuple(stage.cost)
        if PAPERS in stages:
            published = replace(second, ranges=PUBLISHED)
            values |= pack(AS_PUBLISHED, published.complete(stages[PAPERS].answers, colors))
            values |= _by_each_rule(second, lab_of(colors))
        return values

    def _reds(self, measured: Measured) -> Reds:
        """Ordered options may run either way. The end that is lighter in training is light red."""
        if not self.cohort.binding.by_order:
            return Reds(red=1, light_red=0, count=3)
        rows = measured.rows(Evidence.IDENTIFIERS)
        ends = {_lighter_end(rows.take(fold.train)) for fold in (*measured.folds, measured.final)}
        # The report pools the folds' answers, so all must mean the same option by light red.
        if len(ends) > 1:
            first, _, last = self.cohort.target.options
            unclear = Message(
                'The folds differ on whether "{first}" or "{last}" is the lighter color. '
                "Choose the option that is light red.",
                first=self.cohort.name(first),
                last=self.cohort.name(last),
            )
            raise Refusal("{why}", why=with_flags(unclear, f"light_red={first}|{last}"))
        return Reds(red=1, light_red=ends.pop(), count=3)


def _lighter_end(rows: Rows) -> int:
    first, last = (lab_of(rows.values)[rows.classes == end, 0].mean() for end in (0, 2))
    return 0 if first >= last else 2


def _by_each_rule(second: SecondStage, lab: Floats) -> Mapping[str, Any]:
    """What stage 2 alone says of each color."""
    values: dict[str, Any] = {"ranges": asdict(second.ranges)}
    for rule in RULES:
        ranges = second.ranges if rule.refitted else PUBLISHED
        light = ranges.is_light(lab) if rule.with_lightness else ranges.is_light_by_chroma(lab)
        classes = np.where(light, second.reds.light_red, second.reds.red)
        values |= pack(rule.key, Answers(classes, np.eye(second.reds.count)[classes]))
    return values
