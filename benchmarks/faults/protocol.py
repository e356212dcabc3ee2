"""The drill's protocol: ten folds that take time and little processor, so that many runs end."""

import time
from dataclasses import replace
from typing import Any

from ml.evaluation.folds import Fold, Folding
from ml.messages import Message
from ml.protocols.procedure import Findings
from ml.protocols.units import Bench, Results
from tests.ml.protocols.toys import TOY, NearestColor

FOLDS = 10
STEPS = 4
SECONDS_A_STEP = 0.25

PROTOCOL = replace(
    TOY,
    name="paced",
    plans={
        budget: replace(plan, folding=Folding(FOLDS // 2, repeats=2))
        for budget, plan in TOY.plans.items()
    },
    procedure=f"{__name__}:Paced",
)


class Paced(NearestColor):
    def fold(self, fold: Fold, bench: Bench) -> Any:
        for step in range(STEPS):
            bench.progress.advance(step / STEPS, Message("Fold {fold}", fold=fold.number))
            time.sleep(SECONDS_A_STEP)
        return super().fold(fold, bench)

    def findings(self, results: Results) -> Findings:
        return replace(super().findings(results), sections=[])
