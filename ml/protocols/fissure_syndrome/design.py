"""Which photos do what in a run, and which networks it trains."""

from dataclasses import dataclass

import numpy as np

from ml.classical.rows import Answers, Floats
from ml.evaluation.folds import Folding, draw_folds, pick, whose
from ml.evaluation.metrics import class_numbers
from ml.fissures.extractors import Family, Scope
from ml.fissures.fusion import Head, Merit, best_of
from ml.fissures.regimes import CLASSIFIERS, Cell, Course
from ml.protocols.cohort import Cohort
from ml.protocols.units import Results

REGIONS = "regions"
LOSS = "loss"
VALIDATION = Folding(share=0.2)


@dataclass(frozen=True, slots=True)
class Trial:
    """One network, trained with the `number`th cell of its grid."""

    scope: Scope
    family: Family
    course: Course
    number: int

    @property
    def name(self) -> str:
        return f"{self.scope}-{self.family}"

    @property
    def unit(self) -> str:
        return f"{self.name}/{self.number}"

    @property
    def cell(self) -> Cell:
        return self.course.grid[self.number]


class Design:
    """Every array of the run has a row for each of `examples`, which the four slices divide.

    Networks learn from `learned`, and settings are chosen on `checked`. Neither they nor the
    detector, which learns from `boxes`, has seen a patient of `scored` or `tested`.
    """

    def __init__(self, cohort: Cohort) -> None:
        self.regime = CLASSIFIERS[cohort.budget]
        (fold,) = cohort.folds
        train, scored = pick(cohort.development, fold.train), pick(cohort.development, fold.scored)
        (inner,) = draw_folds(train, VALIDATION, cohort.seed)
        parts = pick(train, inner.train), pick(train, inner.scored), scored, cohort.test
        self.examples = [example for part in parts for example in part]
        ends = np.cumsum([0, *map(len, parts)]).tolist()
        self.learned, self.checked, self.scored, self.tested = map(slice, ends, ends[1:])
        self.classes = class_numbers(cohort.target.options, [each.label for each in self.examples])

        unseen = {whose(example.sample) for example in (*scored, *cohort.test)}
        self.boxes = [each for each in cohort.others["boxes"] if whose(each.sample) not in unseen]

    def trials(self, scope: Scope, family: Family) -> list[Trial]:
        course = self.regime.tonguenet if family is Family.TONGUENET else self.regime.stock
        return [Trial(scope, family, course, number) for number in range(len(course.grid))]

    def merit(self, probabilities: Floats) -> Merit:
        answers = Answers.most_probable(probabilities[self.checked])
        return Merit.of(answers, self.classes[self.checked])

    def chosen(self, results: Results, scope: Scope, family: Family) -> Trial:
        """The best on the validation patients. It has diverged only if all of them have."""
        trials = self.trials(scope, family)
        finished = [trial for trial in trials if results.get(trial.unit)]
        merits = [self.merit(results[trial.unit]["probabilities"]) for trial in finished]
        return finished[best_of(merits)] if finished else trials[0]


def fusion_unit(head: Head) -> str:
    return f"fused-{head}"
