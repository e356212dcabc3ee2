"""The default for choices: regional color and pretrained features, weighted by what validates."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import compress
from pathlib import Path
from typing import Any, Self

import numpy as np
from safetensors.numpy import load, save

from ml.answers import Choice
from ml.dataset.manifest import Target
from ml.dataset.samples import Description, Prediction, Sample
from ml.evaluation.folds import whose
from ml.features.description import describe
from ml.nn.runtime import Network
from ml.recipes.committee import Committee
from ml.recipes.contract import Budget, Recipe, Task
from ml.recipes.kernel_ridge import Floats
from ml.recipes.labels import count_options, report_gaps
from ml.recipes.predictions import Classes
from ml.recipes.trust import trust_in

EMBEDDER = "embedder.onnx"
COMMITTEE = "committee.safetensors"
SIDE = {Budget.QUICK: 224, Budget.STANDARD: 336, Budget.FULL: 448}


@dataclass
class ColorAndTexture(Recipe):
    target: Target
    settings: Mapping[str, Any]
    embedder: Network
    committee: Committee

    @classmethod
    def fit(cls, task: Task) -> Self:
        count_options(task.target, task.train)

        from ml.nn.embedder import export_embedder

        side = SIDE[task.budget]
        onnx, weights = export_embedder(side, task.backbone)
        embedder, settings = Network(onnx), {"weights": weights, "side": side}
        examples = (example for _, example in task.reading(task.train, share=0.95))
        descriptions = [_described(example.sample, embedder, settings) for example in examples]
        return cls.from_descriptions(task, descriptions, embedder, settings)

    @classmethod
    def from_descriptions(
        cls,
        task: Task,
        descriptions: Sequence[Description | None],
        embedder: Network,
        settings: Mapping[str, Any],
    ) -> Self:
        """The quick part of `fit`, for those who fit many times to the same photos."""
        examples = list(compress(task.train, descriptions))
        counts = count_options(task.target, examples)
        report_gaps(task, examples, counts)
        options = list(counts)
        committee = Committee.fit(
            stack([description for description in descriptions if description]),
            np.array([options.index(example.label_as(Choice).option) for example in examples]),
            [whose(example.sample) for example in examples],
            task.target.ordered,
        )
        learned = {**Classes.to_settings(counts), "evidence": committee.influence}
        return cls(task.target, {**settings, **learned}, embedder, committee)

    def predict(self, samples: Sequence[Sample]) -> list[Prediction]:
        return [self.answer(_described(each, self.embedder, self.settings)) for each in samples]

    def answer(self, description: Description | None) -> Prediction:
        classes = Classes.from_settings(self.settings)
        beliefs, trust = np.full(len(classes.options), 1 / len(classes.options)), 0.0
        if description:
            evidence = stack([description])
            strangeness = self.committee.judges["overall"].strangeness(evidence["overall"])
            trust = trust_in(strangeness[0])
            beliefs += trust * (self.committee.probabilities(evidence)[0] - beliefs)
        # A close call goes to the rarer option, which the most probable answer would seldom be.
        best = np.argmax(beliefs / np.array(classes.counts) ** (0.5 * trust))
        return classes.prediction(self.target, beliefs, best, trust)

    def save(self, folder: Path) -> None:
        (folder / EMBEDDER).write_bytes(self.embedder.onnx)
        (folder / COMMITTEE).write_bytes(save(self.committee.to_arrays()))

    @classmethod
    def load(cls, folder: Path, target: Target, settings: Mapping[str, Any], device: str) -> Self:
        committee = Committee.from_arrays(load((folder / COMMITTEE).read_bytes()))
        return cls(target, settings, Network((folder / EMBEDDER).read_bytes()), committee)


def _described(
    sample: Sample, embedder: Network, settings: Mapping[str, Any]
) -> Description | None:
    make = partial(describe, sample, embedder, settings["side"])
    maker = f"{settings['weights']} {settings['side']}"
    return sample.shelf.fetch(sample, maker, make) if sample.shelf else make()


def stack(descriptions: Sequence[Description]) -> dict[str, Floats]:
    return {name: np.stack([each[name] for each in descriptions]) for name in descriptions[0]}
