"""A protocol that costs nothing, and still has all the parts of a real one."""

from dataclasses import replace
from functools import partial

import numpy as np

from ml.answers import Kind
from ml.evaluation.arms import Arm, choices
from ml.evaluation.folds import Folding, pick
from ml.messages import Diverged, Message
from ml.protocols.outline import Input, Plan, Protocol, Setting
from ml.protocols.procedure import Findings, Procedure, Published
from ml.protocols.units import Unit
from ml.recipes.contract import Budget
from ml.reports.charts import Lines, Series
from ml.reports.comparisons import fold_plots
from ml.reports.document import Figure, Section

TOY = Protocol(
    name="toy",
    title=Message("Nearest color"),
    about=Message("Each class is its mean color."),
    paper="A made-up paper.",
    inputs=(
        Input("target", Kind.CHOICE, Message("The class"), "color", attribute=True),
        Input("mask", Kind.MASK, Message("The tongue"), "mask", optional=True),
    ),
    plans={budget: Plan(Folding(3), 1, 0.01, Message("No cuts."), None) for budget in Budget},
    procedure=f"{__name__}:NearestColor",
    settings=(Setting("wild", Message("Adds an arm that diverges"), ("yes", "no")),),
)


def without_default(protocol):
    """A real protocol, less the default recipe's row, which takes minutes to train."""
    plans = {budget: replace(plan, default=None) for budget, plan in protocol.plans.items()}
    return replace(protocol, plans=plans)


class NearestColor(Procedure):
    def units(self):
        folds = [
            Unit(f"fold/{fold.number}", Message("Fold"), partial(self.fold, fold), ("colors",))
            for fold in self.cohort.folds
        ]
        wild = [Unit("wild", Message("The wild arm"), self.diverge)]
        return [
            Unit("colors", Message("Measuring"), self.measure),
            *(wild if self.cohort.binding.settings.get("wild") == "yes" else []),
            *folds,
            Unit("final", Message("Test"), self.final, tuple(unit.name for unit in folds)),
        ]

    def measure(self, bench):
        samples = [example.sample for example in self.cohort.everyone]
        inside = [each.within.to_array() if each.within else ... for each in samples]
        pixels = [each.pixels()[part] for each, part in zip(samples, inside, strict=True)]
        return {"colors": np.array([each.reshape(-1, 3).mean(axis=0) for each in pixels])}

    def diverge(self, bench):
        bench.curve("wild")(1, 1e9)
        raise Diverged("The loss is no number.")

    def fold(self, fold, bench):
        watch = bench.curve("nearest")
        for step in (1, 2, 3):
            watch(step, 1 / step)
        return self.answer(bench, fold.train, fold.scored)

    def final(self, bench):
        return self.answer(bench, self.cohort.final.train, self.cohort.final.scored)

    def answer(self, bench, train, scored):
        colors, options = bench.results["colors"]["colors"], self.cohort.target.options
        labels = np.array([each.label.option for each in pick(self.cohort.everyone, train)])
        means = np.array([colors[train][labels == option].mean(axis=0) for option in options])
        jitter = np.random.default_rng(bench.seed).random((len(scored), len(options)))
        nearness = 1 / (1 + jitter + np.linalg.norm(colors[scored, None] - means, axis=2))
        return {"answers": choices(options, nearness / nearness.sum(axis=1, keepdims=True))}

    def findings(self, results):
        cohort = self.cohort
        arm = partial(Arm.of, "nearest", Message("Nearest mean"), cohort.target)
        held_out = arm(
            (pick(cohort.development, fold.scored), results[f"fold/{fold.number}"]["answers"])
            for fold in cohort.folds
        )
        steps, losses = zip(*results.curves("fold/0")["nearest"], strict=True)
        curve = Lines([Series("nearest", steps, losses)], "Step", "Loss")
        figures = [
            Figure(fold_plots([held_out], "accuracy"), "By fold", "folds"),
            Figure(curve, "Loss", "loss"),
        ]
        return Findings(
            [held_out],
            arm([(cohort.test, results["final"]["answers"])]) if cohort.test else None,
            [Section("Folds", figures)],
            [Message("Each photo went to the nearest mean color.")],
            [Published("Nearest mean", "accuracy", 0.9)],
            {"distance": "euclidean"},
        )
