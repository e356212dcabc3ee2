"""What the classical recipes share: a photo becomes a row of measures, and an SVM answers."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from safetensors.numpy import load, save

from ml.classical.projection import Projection
from ml.classical.rows import Answers, Floats, Rows, refuse_too_many
from ml.classical.svm import Svm
from ml.dataset.manifest import Target
from ml.dataset.samples import Prediction, Sample
from ml.messages import Message, Refusal, titled
from ml.nn.windows import bounds
from ml.progress import Stage
from ml.recipes.contract import Recipe, Task
from ml.recipes.labels import count_options, report_gaps
from ml.recipes.predictions import Classes
from ml.recipes.trust import trust_in

FILE = "svm.safetensors"
FEWEST_PATIENTS = 3
MEASURING = 0.6


@dataclass(frozen=True, slots=True)
class Lesson:
    """The task holds the photos that have a row, in order. `options` names the classes."""

    task: Task
    rows: Rows
    options: Sequence[str]


@dataclass
class MeasuredRecipe(Recipe):
    """`usual` gives the z-scores of a photo's measures among the training photos."""

    target: Target
    settings: Mapping[str, Any]
    svm: Svm
    usual: Projection

    @staticmethod
    @abstractmethod
    def measure(sample: Sample) -> Floats:
        """Raises a Refusal where there is nothing to measure."""

    @classmethod
    @abstractmethod
    def learn(cls, lesson: Lesson) -> tuple[Svm, dict[str, Any]]:
        """The SVM, and what else was decided."""

    def classify(self, measures: Floats, sample: Sample) -> tuple[Answers, float]:
        """The answer for one row, and the share of the model's other inputs that it had."""
        return self.svm.answer(measures), 1.0

    @classmethod
    def fit(cls, task: Task) -> Self:
        refuse_too_many(len(task.train))
        count_options(task.target, task.train)
        used, values = [], []
        for _, example in task.reading(task.train, share=MEASURING):
            if isinstance(measures := cls._measured(example.sample), Message):
                photo = example.sample.photo
                task.progress.log(
                    Message("Photo {photo} is left out. {why}", photo=photo, why=measures)
                )
            else:
                used.append(example)
                values.append(measures)
        counts = count_options(task.target, used)
        rest = replace(task, train=used, progress=Stage(task.progress, MEASURING, 1))
        report_gaps(rest, used, counts)
        rows = Rows.of_examples(values, used, list(counts))
        _require_patients(task.target, rows)
        svm, decided = cls.learn(Lesson(rest, rows, list(counts)))
        settings = {"weights": "", **Classes.to_settings(counts), **decided}
        return cls(task.target, settings, svm, Projection.standardizing(rows.values))

    def predict(self, samples: Sequence[Sample]) -> list[Prediction]:
        return [self._answer(sample) for sample in samples]

    def _answer(self, sample: Sample) -> Prediction:
        classes = Classes.from_settings(self.settings)
        beliefs = np.full(len(classes.options), 1 / len(classes.options))
        best, trust = np.argmax(classes.counts), 0.0
        if not isinstance(measures := self._measured(sample), Message):
            answers, known = self.classify(measures[None], sample)
            best, beliefs = answers.classes[0], answers.probabilities[0]
            trust = known * trust_in(np.square(self.usual(measures)).mean())
        return classes.prediction(self.target, beliefs, best, trust)

    @classmethod
    def _measured(cls, sample: Sample) -> Floats | Message:
        """The measures, or why there are none."""
        try:
            return cls.measure(sample)
        except Refusal as refusal:
            # A broken file and a mask of another size are faults, and are raised again here.
            bounds(sample, sample.pixels())
            return refusal.message

    def save(self, folder: Path) -> None:
        usual = {"usual_center": self.usual.center, "usual_scale": self.usual.scale}
        (folder / FILE).write_bytes(save(self.svm.to_arrays() | usual))

    @classmethod
    def load(cls, folder: Path, target: Target, settings: Mapping[str, Any], device: str) -> Self:
        arrays = load((folder / FILE).read_bytes())
        usual = Projection(arrays["usual_center"], arrays["usual_center"], arrays["usual_scale"])
        return cls(target, settings, Svm.from_arrays(arrays), usual)


def _require_patients(target: Target, rows: Rows) -> None:
    if sorted(rows.patients_by_class)[-2] < FEWEST_PATIENTS:
        raise Refusal(
            'This recipe tunes itself on folds of patients, so two options of "{key}" need '
            "{needed} patients each. Label more photos, or use the default recipe.",
            key=titled(target.key),
            needed=FEWEST_PATIENTS,
        )
