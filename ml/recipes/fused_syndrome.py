"""The syndrome paper's winner: boosted trees on the features of the tongue and of its fissures."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from safetensors.numpy import load, save

from ml.answers import Boxes, Choice
from ml.dataset.manifest import Target
from ml.dataset.samples import Prediction, Sample
from ml.features.subject import masked, with_mask
from ml.fissures.suppression import fissured_region
from ml.fissures.trees import Trees
from ml.messages import Refusal
from ml.nn.letterbox import Letterbox
from ml.nn.runtime import Network
from ml.recipes.contract import Recipe, Task
from ml.recipes.labels import count_options, report_gaps
from ml.recipes.predictions import Classes
from ml.recipes.ssd300 import Ssd300

NETWORKS = ("detector.onnx", "global.onnx", "local.onnx")
TREES = "trees.safetensors"


@dataclass
class FusedSyndrome(Recipe):
    """It carries its own detector, so it does not change with the study's live box model."""

    target: Target
    settings: Mapping[str, Any]
    detector: Ssd300
    whole: Network
    local: Network
    trees: Trees

    @classmethod
    def fit(cls, task: Task) -> Self:
        used = [each for each in task.train if not each.sample.within or each.sample.within.area]
        counts = count_options(task.target, used)
        if not any(each.label_as(Boxes).boxes for each in task.boxes):
            raise Refusal(
                "This recipe first learns to find the fissured region, and no training photo has "
                "a box around one. Label some photos for a boxes question, or use the default "
                "recipe."
            )
        report_gaps(task, used, counts)

        from ml.fissures.fused import train_fused

        checked = [each for each in task.validation if each.label_as(Choice).option in counts]
        lesson = replace(
            task, train=masked(used), validation=masked(checked), boxes=masked(task.boxes)
        )
        fused = train_fused(lesson, list(counts))
        settings = fused.settings | Classes.to_settings(counts)
        return cls._of(task.target, settings, fused.networks, fused.trees)

    @classmethod
    def _of(
        cls, target: Target, settings: Mapping[str, Any], networks: Sequence[bytes], trees: Trees
    ) -> Self:
        detector, whole, local = map(Network, networks)
        return cls(target, settings, Ssd300(settings["detector"], detector), whole, local, trees)

    def predict(self, samples: Sequence[Sample]) -> list[Prediction]:
        return [self._predict(sample) for sample in samples]

    def _predict(self, sample: Sample) -> Prediction:
        tongue, side = Letterbox.of(with_mask(sample)), self.settings["side"]
        detections, trust = self.detector.look(tongue)
        _, whole = self.whole(tongue.picture(side))
        _, local = self.local(tongue.part(fissured_region(detections)).picture(side))
        (beliefs,) = self.trees.answer(np.hstack([whole, local], dtype=float)[None]).probabilities
        classes = Classes.from_settings(self.settings)
        return classes.prediction(self.target, beliefs, beliefs.argmax(), trust)

    def save(self, folder: Path) -> None:
        networks = self.detector.network, self.whole, self.local
        for name, network in zip(NETWORKS, networks, strict=True):
            (folder / name).write_bytes(network.onnx)
        (folder / TREES).write_bytes(save(asdict(self.trees)))

    @classmethod
    def load(cls, folder: Path, target: Target, settings: Mapping[str, Any], device: str) -> Self:
        networks = [(folder / name).read_bytes() for name in NETWORKS]
        return cls._of(target, settings, networks, Trees(**load((folder / TREES).read_bytes())))
