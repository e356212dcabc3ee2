"""The fissure paper's detector: SSD300 on the masked tongue."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from ml.answers import Boxes
from ml.dataset.manifest import Target
from ml.dataset.samples import Prediction, Sample
from ml.evaluation.detection import Detection
from ml.features.subject import masked, with_mask
from ml.fissures.suppression import answer, suppress
from ml.nn.letterbox import Letterbox
from ml.nn.runtime import Network
from ml.recipes.contract import Recipe, Task
from ml.recipes.labels import count_boxes
from ml.recipes.network_recipe import ONNX
from ml.recipes.trust import trust_in


@dataclass
class Ssd300(Recipe):
    settings: Mapping[str, Any]
    network: Network

    @classmethod
    def fit(cls, task: Task) -> Self:
        count_boxes(task.target.key, task.train)

        from ml.fissures.finder import Finder
        from ml.fissures.regimes import DETECTORS

        regime = DETECTORS[task.budget]
        finder = Finder.train(masked(task.train), regime, task.seed, task.device, task.progress)
        return cls(finder.settings, Network(finder.to_onnx()))

    def predict(self, samples: Sequence[Sample]) -> list[Prediction]:
        return [self._predict(sample) for sample in samples]

    def look(self, tongue: Letterbox) -> tuple[list[Detection], float]:
        """The boxes, surest first, and how far to trust any answer for this tongue."""
        # An empty mask leaves a black picture.
        if not tongue.pixels.any():
            return [], 0.0
        candidates, strangeness = self.network(tongue.picture(self.settings["side"]))
        return suppress(candidates, tongue.region), trust_in(float(strangeness))

    def _predict(self, sample: Sample) -> Prediction:
        detections, trust = self.look(Letterbox.of(with_mask(sample)))
        found = answer(detections) if trust else Prediction(Boxes(()), 0.0)
        return replace(found, confidence=trust * found.confidence)

    def save(self, folder: Path) -> None:
        (folder / ONNX).write_bytes(self.network.onnx)

    @classmethod
    def load(cls, folder: Path, target: Target, settings: Mapping[str, Any], device: str) -> Self:
        return cls(settings, Network((folder / ONNX).read_bytes()))
