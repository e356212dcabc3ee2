"""The syndrome paper's tables and figures, from the finished units."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from itertools import combinations, product
from typing import Any

import numpy as np

from ml.answers import Box, Choice
from ml.evaluation.arms import Arm, choices
from ml.evaluation.significance import PERMUTATIONS
from ml.fissures.extractors import BLOCKS, Family, Scope
from ml.fissures.fusion import Head, Merit, best_of
from ml.messages import Message
from ml.nn.cost import Cost
from ml.nn.letterbox import Letterbox
from ml.nn.tonguenet import FEATURES
from ml.protocols.cohort import Cohort
from ml.protocols.fissure_detection.procedure import detector_methods
from ml.protocols.fissure_syndrome.design import LOSS, REGIONS, Design, fusion_unit
from ml.protocols.procedure import Findings, Published
from ml.protocols.units import Results
from ml.reports.charts import Lines, Panels, Series
from ml.reports.comparisons import METRICS, paired_table, roc_curves
from ml.reports.document import Cell, Figure, Gallery, Part, Section, Table, Text
from ml.reports.pictures import picture_of

BY_CLASS = ("accuracy", "sensitivity", "specificity", "auc")
EXAMPLES = 6
HEADINGS = {Scope.GLOBAL: Message("The whole tongue (G)"), Scope.LOCAL: Message("The region (L)")}
PUBLISHED = [
    Published(Message("Lead of G+L GBDT over {other}", other=other), "accuracy", lead)
    for other, lead in (("G-TongueNet", 0.025), ("L-TongueNet", 0.053))
]


class Reading:
    """`units` gives, for each arm that did not diverge, the unit that holds its answers."""

    def __init__(self, cohort: Cohort, design: Design, results: Results) -> None:
        self.cohort, self.design, self.results = cohort, design, results
        chosen = (design.chosen(results, *each) for each in product(Scope, Family))
        self.trials = [trial for trial in chosen if results.get(trial.unit)]
        self.heads = [head for head in Head if results.get(fusion_unit(head))]
        self.units = {_fused(head): fusion_unit(head) for head in self.heads}
        self.units |= {trial.name: trial.unit for trial in self.trials}
        self.arms = {name: self._arm(name, design.scored) for name in self.units}

    def findings(self) -> Findings:
        arms = list(self.arms.values())
        # Among equals the first wins, which is the paper's own method.
        winner = max(arms, key=lambda arm: arm.ratings.mean(), default=None)
        final = self._arm(winner.key, self.design.tested) if winner and self.cohort.test else None
        sections = [
            Section(Message("What the networks see"), list(self._regions())),
            *(Section(HEADINGS[scope], list(self._scope(scope))) for scope in Scope),
            Section(Message("G and L joined"), list(self._fusion())),
            Section(Message("Grid search"), list(self._search())),
        ]
        return Findings(
            arms,
            final,
            [section for section in sections if section.parts],
            list(self._methods()),
            PUBLISHED,
            self._settings(),
            ("accuracy", "balanced_accuracy", "kappa", "auc"),
        )

    def _arm(self, name: str, part: slice) -> Arm:
        target, beliefs = self.cohort.target, self.results[self.units[name]]["probabilities"]
        answers = choices(target.options, beliefs[part])
        return Arm.of(name, name, target, [(self.design.examples[part], answers)])

    def _regions(self) -> Iterator[Part]:
        if not (found := self.results.get(REGIONS)):
            return
        examples, regions = self.design.examples[self.design.scored], found["regions"]
        regions = regions[self.design.scored]
        yield Message(
            "The detector found a fissured region on {found} of the {count} held-out photos. "
            "On the others, L sees the whole tongue.",
            found=sum(map(bool, regions)),
            count=len(regions),
        )
        classes = self.design.classes[self.design.scored]
        turn = [np.sum(classes[:row] == each) for row, each in enumerate(classes)]
        pictures = []
        for row in np.lexsort((classes, turn))[:EXAMPLES]:
            sample, label = examples[row].sample, examples[row].label_as(Choice)
            whole = Letterbox.of(sample)
            pair = whole, whole.part(regions[row] and Box(*regions[row]))
            pixels = np.hstack([each.picture(self.design.regime.side) for each in pair])
            pictures.append(picture_of(sample.photo, pixels, self.cohort.name(label.option)))
        caption = Message("Held-out photos, as G (left) and L (right) see them.")
        yield Gallery(pictures, caption, columns=3)

    def _scope(self, scope: Scope) -> Iterator[Part]:
        if not (trials := [trial for trial in self.trials if trial.scope is scope]):
            return
        arms, key = [self.arms[trial.name] for trial in trials], scope.name.lower()
        yield from self._by_class(arms, key)
        rows: list[list[Cell]] = []
        for trial, arm in zip(trials, arms, strict=True):
            cost = Cost(**self.results[trial.unit]["cost"])
            sizes = cost.parameters, round(cost.flops / 1e6), f"{cost.memory / 1e6:.1f}"
            rows.append([arm.name, arm.metrics["accuracy"], *sizes])
        yield Table(
            [
                Message("Method"),
                METRICS["accuracy"],
                Message("Parameters"),
                Message("FLOPs, millions"),
                Message("Memory, MB"),
            ],
            rows,
            Message(
                "The cost of one picture of {side} pixels. Memory holds the parameters and each "
                "layer's output as 32-bit numbers.",
                side=self.design.regime.side,
            ),
            f"{key}-cost",
        )
        yield from _paired(list(combinations(arms, 2)), f"{key}-paired")

    def _fusion(self) -> Iterator[Part]:
        if not (fused := [self.arms[_fused(head)] for head in self.heads]):
            return
        alone = [self.arms[each.name] for each in self.trials if each.family is Family.TONGUENET]
        yield from self._by_class(fused, "fused")
        yield from _paired(list(combinations(fused, 2)), "fused-paired")
        caption = Message("What joining adds to G alone, and to L alone.")
        yield paired_table(list(product(fused, alone)), "accuracy", caption, "fused-against-alone")

    def _by_class(self, arms: Sequence[Arm], key: str) -> Iterator[Part]:
        options, name = self.cohort.target.options, self.cohort.name
        panels = [(name(option), _roc(arms, option)) for option in options]
        caption = Message("ROC curves of each class against the rest.")
        yield Figure(Panels(panels), caption, f"{key}-roc")
        yield Table(
            [Message("Class"), Message("Method"), *(METRICS[metric] for metric in BY_CLASS)],
            [
                [name(option), arm.name, *(arm.metrics.get(f"{m}:{option}") for m in BY_CLASS)]
                for option, arm in product(options, arms)
            ],
            Message("Each class against the rest."),
            f"{key}-by-class",
        )

    def _search(self) -> Iterator[Part]:
        rows: list[list[Cell]] = []
        for scope in Scope:
            for trial in self.design.trials(scope, Family.TONGUENET):
                values = self.results.get(trial.unit)
                merit = self.design.merit(values["probabilities"]) if values else None
                rows.append(_tried(trial.name, asdict(trial.cell), merit, trial in self.trials))
        for head in self.heads:
            settings, merits, best = self._search_of(head)
            for number, (setting, merit) in enumerate(zip(settings, merits, strict=True)):
                rows.append(_tried(_fused(head), setting, merit, number == best))
        yield Table(
            [
                Message("Method"),
                Message("Settings"),
                METRICS["accuracy"],
                Message("Log loss"),
                Message("Chosen"),
            ],
            rows,
            Message(
                "Every setting, on the {count} validation photos of the training side. Accuracy "
                "decides, and then log loss.",
                count=len(self.design.examples[self.design.checked]),
            ),
            "grid",
        )
        panels: list[tuple[Text, Lines]] = []
        for scope in Scope:
            series = [
                Series(trial.family.value, *np.transpose(self.results.curves(trial.unit)[LOSS]))
                for trial in self.trials
                if trial.scope is scope
            ]
            if series:
                panels.append(
                    (HEADINGS[scope], Lines(series, Message("Training step"), Message("Loss")))
                )
        if panels:
            yield Figure(Panels(panels), Message("Training loss of the chosen networks."), "loss")

    def _search_of(self, head: Head) -> tuple[list[dict[str, Any]], list[Merit], int]:
        tried = self.results[fusion_unit(head)]["tried"]
        merits = [Merit(*figures) for _, *figures in tried]
        return [setting for setting, *_ in tried], merits, best_of(merits)

    def _settings(self) -> dict[str, Any]:
        settings: dict[str, Any] = {"side": self.design.regime.side}
        if found := self.results.get(REGIONS):
            settings["SSD300"] = found["settings"]
        photos = self.design.learned.stop
        for trial in self.trials:
            settings[trial.name] = {
                "weights": self.results[trial.unit]["weights"],
                "frozen_copies": trial.course.freezing.copies(photos),
                "dropout": trial.cell.dropout,
                **asdict(trial.course.schedule(trial.cell, photos)),
            }
        for head in self.heads:
            tried, _, best = self._search_of(head)
            settings[_fused(head)] = tried[best]
        return settings

    def _methods(self) -> Iterator[Message]:
        design, regime = self.design, self.design.regime
        if found := self.results.get(REGIONS):
            yield from detector_methods(found["settings"])
            yield Message(
                "The detector learned from {count} photos, none of a held-out or test patient. Its "
                "surest box was the fissured region; with none, the whole tongue stood in.",
                count=len(design.boxes),
            )
        yield Message(
            "TongueNet, ResNet-18 and InceptionV3 were each trained with AdamW on {count} photos "
            "at {side} pixels, on the whole tongue (G) and on the region (L). TongueNet had "
            "{whole} blocks for G and {local} for L, and started from random weights; the others "
            "started from ImageNet weights.",
            count=design.learned.stop,
            side=regime.side,
            whole=BLOCKS[Scope.GLOBAL],
            local=BLOCKS[Scope.LOCAL],
        )
        if regime.stock.freezing.kept:
            yield Message("Of those two, only the last stage was trained.")
        yield Message(
            "The {features} features of each TongueNet were joined, and classified by "
            "gradient-boosted trees (GBDT), a linear SVM and a network with one hidden layer (BP). "
            "Their settings and TongueNet's came from grid searches on {count} further photos.",
            features=FEATURES,
            count=len(design.examples[design.checked]),
        )
        yield Message(
            "Accuracies were compared by {count} paired permutations within patients. The same "
            "models answered for the held-out and the test patients.",
            count=PERMUTATIONS,
        )


def _fused(head: Head) -> str:
    return f"G+L {head}"


def _roc(arms: Sequence[Arm], option: str) -> Lines:
    """Panels share one legend, so a curve is named without its area."""
    chart = roc_curves([(arm.name, arm, option) for arm in arms])
    *curves, chance = chart.series
    named = [replace(curve, name=arm.name) for curve, arm in zip(curves, arms, strict=False)]
    return replace(chart, series=[*named, chance])


def _paired(pairs: Sequence[tuple[Arm, Arm]], key: str) -> Iterator[Table]:
    if pairs:
        caption = Message("Each against the others, on the same patients.")
        yield paired_table(pairs, "accuracy", caption, key)


def _tried(name: str, setting: Mapping[str, Any], merit: Merit | None, chosen: bool) -> list[Cell]:
    words = ", ".join(f"{key} {value:g}" for key, value in setting.items())
    figures = (merit.accuracy, -merit.log_likelihood) if merit else (None, None)
    return [name, words, *figures, "✓" if chosen else ""]
