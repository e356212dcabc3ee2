"""Lip color from the few of 84 measures that SVM-RFE keeps, by a polynomial SVM."""

from typing import Any

from ml.classical.ranking import Selector
from ml.classical.rows import Floats
from ml.classical.selection import select
from ml.classical.svm import Svm
from ml.dataset.samples import Sample
from ml.features.specimen import Specimen
from ml.features.vectors import LIP_FEATURES, lip_vector
from ml.recipes.measured import Lesson, MeasuredRecipe


class LipSvm(MeasuredRecipe):
    @staticmethod
    def measure(sample: Sample) -> Floats:
        return lip_vector(Specimen.of_lips(sample))

    @classmethod
    def learn(cls, lesson: Lesson) -> tuple[Svm, dict[str, Any]]:
        (chosen,) = select(lesson.rows, [Selector.SVM_RFE], lesson.task.seed).values()
        features = [LIP_FEATURES[column] for column in chosen.ranking[: chosen.size]]
        return chosen.svm(lesson.rows), {"features": features}
