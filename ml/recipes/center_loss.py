"""The color paper's winner: a network trained with center loss, and an SVM on its features."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from safetensors.numpy import load, save

from ml.answers import Choice
from ml.classical.kernels import Kernel, Shape
from ml.classical.pairwise import platt_slope, sides
from ml.classical.projection import Projection
from ml.classical.rows import Floats, Numbers, Rows
from ml.classical.svm import Setting, Svm
from ml.dataset.manifest import Target
from ml.dataset.samples import Example, Pixels, Prediction, Sample
from ml.features.subject import with_mask
from ml.nn.letterbox import Letterbox
from ml.nn.runtime import Network
from ml.nn.schedule import Method, Pace, Schedule
from ml.nn.weights import RESNET_18, VGG_16
from ml.progress import Stage
from ml.recipes.contract import Budget, Recipe, Task
from ml.recipes.labels import count_options, report_gaps
from ml.recipes.measured import FILE
from ml.recipes.network_recipe import ONNX
from ml.recipes.predictions import Classes
from ml.recipes.trust import trust_in

WEIGHT_DECAY = 0.0005
WEIGHT = 0.01
"""λ: the middle of the range that the paper tries."""
MOST_OF_A_CLASS = 600
"""As in the paper's largest subset."""
SLOPE = 2.0
"""Turns the SVM's decisions into log odds, where no validation patients are there to fit that."""
FEWEST_STEPS = 60


@dataclass(frozen=True, slots=True)
class Regime:
    """How a classifier trains. Where it is `frozen`, only its dense layers learn."""

    side: int
    frozen: bool
    epochs: int
    rate: float = 0.01
    method: Method = Method.SGD
    pace: Pace = Pace.FALLING
    batch: int = 32
    patience: int | None = None

    def epoch(self, pictures: int) -> int:
        return math.ceil(pictures / self.batch)

    def schedule(self, pictures: int) -> Schedule:
        steps = max(FEWEST_STEPS, self.epochs * self.epoch(pictures))
        return Schedule(
            steps, self.batch, self.rate, self.rate, WEIGHT_DECAY, self.method, self.pace, None
        )


PAPER = Regime(224, frozen=False, epochs=100, rate=0.001, pace=Pace.CONSTANT, patience=15)
# In a few hundred steps SGD hardly moves a pretrained network, and Adam does.
_HASTY = Regime(128, frozen=False, epochs=25, rate=0.001, method=Method.ADAM, batch=16)
EFFORT = {
    Budget.QUICK: (RESNET_18, replace(_HASTY, side=64, epochs=15)),
    Budget.STANDARD: (RESNET_18, _HASTY),
    Budget.FULL: (VGG_16, PAPER),
}


@dataclass
class CenterLossRecipe(Recipe):
    target: Target
    settings: Mapping[str, Any]
    network: Network
    svm: Svm

    @classmethod
    def fit(cls, task: Task) -> Self:
        used = [each for each in task.train if not _is_empty(each.sample)]
        counts = count_options(task.target, used)
        report_gaps(task, used, counts)

        import torch

        from ml.nn.color_network import Describer, Trunk
        from ml.nn.color_training import ColorLessons, Snapshots, Subset, TurnedPictures
        from ml.nn.export import to_onnx
        from ml.nn.staged import Watchful

        name, regime = EFFORT[task.budget]
        examples = used + [each for each in task.validation if _option(each) in counts]
        classes = np.array([list(counts).index(_option(each)) for each in examples])
        learned, checked = np.split(np.arange(len(examples)), [len(used)])
        torch.manual_seed(task.seed)
        trunk = Trunk(name, regime.frozen)
        pictures = TurnedPictures(len(examples), regime.side, task.device)
        for index, example in task.reading(examples, share=0.1):
            pictures[index] = _picture(example.sample, regime.side)

        lessons = ColorLessons(trunk, pictures, classes, task.seed)
        subset = Subset.balanced(learned, classes, max(counts.values()), task.seed)
        schedule = regime.schedule(len(subset.rows))
        snapshots = Snapshots(checked, regime.epoch(len(subset.rows)), regime.patience)
        network = lessons.train(
            subset,
            WEIGHT,
            schedule,
            snapshots if len(checked) else None,
            Stage(task.progress, 0.1, 1),
        )

        if max(counts.values()) > MOST_OF_A_CLASS:
            subset = Subset.balanced(learned, classes, MOST_OF_A_CLASS, task.seed)
        svm = fit_svm(lessons.features(network, subset), classes[subset.rows], len(counts))
        if len(checked):
            svm = _calibrated(svm, lessons.outputs(network, checked)[1], classes[checked])

        typical = torch.randint(len(learned), (16, 8), device=task.device)
        describer = Describer(network).eval()
        watchful = Watchful(describer, (pictures.changed(each)[0] for each in typical))
        onnx = to_onnx(watchful, regime.side, ["features", "strangeness"])
        settings = asdict(schedule) | {
            "weights": trunk.backbone.weights,
            "side": regime.side,
            "lambda": WEIGHT,
            **Classes.to_settings(counts),
        }
        return cls(task.target, settings, Network(onnx), svm)

    def predict(self, samples: Sequence[Sample]) -> list[Prediction]:
        return [self._predict(with_mask(sample)) for sample in samples]

    def _predict(self, sample: Sample) -> Prediction:
        features, strangeness = self.network(_picture(sample, self.settings["side"]))
        (beliefs,) = self.svm.answer(features[None].astype(np.float64)).probabilities
        trust = 0.0 if _is_empty(sample) else trust_in(float(strangeness))
        classes = Classes.from_settings(self.settings)
        return classes.prediction(self.target, beliefs, beliefs.argmax(), trust)

    def save(self, folder: Path) -> None:
        (folder / ONNX).write_bytes(self.network.onnx)
        (folder / FILE).write_bytes(save(self.svm.to_arrays()))

    @classmethod
    def load(cls, folder: Path, target: Target, settings: Mapping[str, Any], device: str) -> Self:
        svm = Svm.from_arrays(load((folder / FILE).read_bytes()))
        return cls(target, settings, Network((folder / ONNX).read_bytes()), svm)


def fit_svm(features: Floats, classes: Numbers, count: int) -> Svm:
    """RBF with C = 1. All features share one scale, which keeps the distances that were learned."""
    center = features.mean(axis=0)
    spread = np.sqrt(features.var(axis=0).sum()) or 1.0
    projection = Projection(center, center, np.full_like(center, spread))
    rows = Rows(projection(features), classes, np.arange(len(classes)).astype(str), count)
    return Svm.fit(projection, rows, Setting(Kernel(Shape.RBF)), SLOPE)


def _calibrated(svm: Svm, features: Floats, classes: Numbers) -> Svm:
    side = sides(classes, svm.count)
    return replace(svm, slope=platt_slope((svm.decisions(features) * side)[side != 0]))


def _picture(sample: Sample, side: int) -> Pixels:
    return Letterbox.of(with_mask(sample)).picture(side)


def _is_empty(sample: Sample) -> bool:
    return sample.within is not None and not sample.within.area


def _option(example: Example) -> str:
    return example.label_as(Choice).option
