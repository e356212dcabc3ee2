"""Tongue color from k-means identifiers: a linear SVM, then lightness between the two reds."""

from dataclasses import asdict
from typing import Any

import numpy as np

from ml.classical.kernels import Shape
from ml.classical.projection import standardized
from ml.classical.red_ranges import RedRanges
from ml.classical.rows import Answers, Floats
from ml.classical.svm import Svm
from ml.classical.two_stage import Reds, SecondStage, lab_of, tune
from ml.dataset.samples import Sample
from ml.features.clusters import cluster
from ml.features.coating import separate
from ml.features.specimen import Specimen
from ml.features.subject import with_mask
from ml.messages import Refusal, titled
from ml.recipes.measured import Lesson, MeasuredRecipe

REDS = ("red", "light_red")


class TwoStageColor(MeasuredRecipe):
    """Any option but the two reds is a class of stage 1, as deep red is in the paper."""

    @staticmethod
    def measure(sample: Sample) -> Floats:
        specimen = Specimen.of(with_mask(sample))
        return cluster(specimen, separate(specimen).body).vector()

    @classmethod
    def learn(cls, lesson: Lesson) -> tuple[Svm, dict[str, Any]]:
        reds = _find_reds(lesson)
        joined = reds.joined(lesson.rows)
        ((setting, slope),) = tune(joined, [Shape.LINEAR], lesson.task.seed)
        svm = Svm.fit(*standardized(joined), setting, slope)
        second = SecondStage.fit(lesson.rows, reds)
        return svm, {"C": setting.penalty, "second_stage": asdict(second)}

    def classify(self, measures: Floats, sample: Sample) -> tuple[Answers, float]:
        stored = self.settings["second_stage"]
        ranges = RedRanges.from_json(stored["ranges"])
        second = SecondStage(Reds(**stored["reds"]), ranges, stored["slope"])
        return second.complete(self.svm.answer(measures), measures), 1.0


def _find_reds(lesson: Lesson) -> Reds:
    """The options of those names, or else the two whose photos are lightest."""
    rows = lesson.rows
    if rows.count < 3:
        raise Refusal(
            'The two-stage recipe needs labels of three colors, and "{key}" has those of two. '
            "Label photos of a third, or use the default recipe.",
            key=titled(lesson.task.target.key),
        )
    if set(REDS) <= set(lesson.options):
        red, light_red = map(lesson.options.index, REDS)
    else:
        lightness = np.bincount(rows.classes, lab_of(rows.values)[:, 0]) / rows.sizes
        red, light_red = lightness.argsort()[-2:].tolist()
    return Reds(red, light_red, rows.count)
