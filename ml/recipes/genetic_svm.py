"""Body and coating measures with sex, age and BMI, into an SVM that a genetic search tunes."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ml.classical.genetic_svm import GeneticSvm, Inputs, Search
from ml.classical.personal import Personal
from ml.classical.rows import Answers, Floats
from ml.classical.svm import Svm
from ml.dataset.samples import Sample
from ml.features.coating import separate
from ml.features.specimen import Specimen
from ml.features.subject import with_mask
from ml.features.vectors import tongue_vector
from ml.messages import Message
from ml.progress import Progress
from ml.recipes.contract import Budget
from ml.recipes.measured import Lesson, MeasuredRecipe

SEARCHES = {
    Budget.QUICK: Search(population=10, generations=8, folds=3),
    Budget.STANDARD: Search(generations=30, folds=5),
    Budget.FULL: Search(),
}


class GeneticSvmRecipe(MeasuredRecipe):
    @staticmethod
    def measure(sample: Sample) -> Floats:
        specimen = Specimen.of(with_mask(sample))
        return tongue_vector(specimen, separate(specimen))

    @classmethod
    def learn(cls, lesson: Lesson) -> tuple[Svm, dict[str, Any]]:
        task, search = lesson.task, SEARCHES[lesson.task.budget]
        personal = Personal.found_in(example.sample.attributes for example in task.train)
        known = personal.rows(task.train)
        if personal.absent:
            task.progress.log(absent_attributes(personal))
        if gaps := int(np.isnan(known).any(axis=1).sum()):
            task.progress.log(
                Message(
                    "Photos whose patient lacks sex, age or BMI: {count}. The median of the "
                    "training patients stands in for what is missing.",
                    count=gaps,
                )
            )

        advance = counting_generations(task.progress, search)
        rows = lesson.rows.described_by(np.hstack([known, lesson.rows.values]))
        found = GeneticSvm.fit(rows, Inputs.REDUCED, search, task.seed, advance)
        return found.svm, {
            "attributes": personal.levels,
            "components": found.svm.vectors.shape[1],
            "C": found.setting.penalty,
            "gamma": found.setting.kernel.gamma,
            "fitness": found.evolution.best[-1],
        }

    def classify(self, measures: Floats, sample: Sample) -> tuple[Answers, float]:
        known = Personal(self.settings["attributes"]).row(sample.attributes)
        share = float(np.isfinite(known).mean()) if len(known) else 1.0
        return self.svm.answer(np.hstack([known[None], measures])), share


def absent_attributes(personal: Personal) -> Message:
    return Message(
        "These inputs are left out, because no patient has a value for them: {names}.",
        names=", ".join(personal.absent),
    )


def counting_generations(progress: Progress, search: Search) -> Callable[[int], None]:
    def advance(number: int) -> None:
        step = Message("Generation {number} of {count}", number=number, count=search.generations)
        progress.advance(number / search.generations, step)

    return advance
