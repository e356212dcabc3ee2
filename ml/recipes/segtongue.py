"""SegTongue as a recipe: a ResNet with atrous pyramids outlines the region in the whole photo."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import cv2
import numpy as np
from numpy.typing import NDArray

from ml.dataset.samples import Prediction, Sample
from ml.nn.schedule import Method, Schedule
from ml.nn.weights import RESNET_18, RESNET_50, RESNET_101
from ml.nn.windows import Window
from ml.recipes.contract import Budget, Task
from ml.recipes.labels import drawn_masks
from ml.recipes.network_recipe import Lessons, NetworkRecipe
from ml.recipes.predictions import mask_prediction
from ml.recipes.trust import trust_in

if TYPE_CHECKING:
    from ml.nn.staged import Staged

BATCH = 8
RATE = 1e-3
HASTY_RATE = 1e-2
"""For the layers that are not pretrained, on a schedule much shorter than the paper's."""
FEWEST_STEPS = 50
WIDTHS = (128, 256, 384, 512)
"""Those of 4:3 pictures whose sides every stride divides."""


@dataclass(frozen=True, slots=True)
class Effort:
    backbone: str
    width: int
    epochs: int
    most_steps: int
    rate: float = HASTY_RATE

    def schedule(self, photos: int) -> Schedule:
        steps = min(max(FEWEST_STEPS, math.ceil(self.epochs * photos / BATCH)), self.most_steps)
        return Schedule(steps, BATCH, self.rate, RATE, weight_decay=0, method=Method.ADAM)


EFFORT = {
    Budget.QUICK: Effort(RESNET_18, 256, 10, 300),
    Budget.STANDARD: Effort(RESNET_50, 256, 16, 1500),
    Budget.FULL: Effort(RESNET_101, 512, 100, 100_000, RATE),
}


class SegTongueRecipe(NetworkRecipe):
    @classmethod
    def plan(cls, task: Task) -> dict[str, Any]:
        effort = EFFORT[task.budget]
        most = min(effort.width, np.median([mask.width for mask in drawn_masks(task)]))
        width = max((each for each in WIDTHS if each <= most), default=WIDTHS[0])
        return {
            "backbone": effort.backbone,
            "side": width,
            "height": width * 3 // 4,
            # A region inside another, such as the coating, is told from it by color.
            "recolor": task.target.within is None,
        }

    @classmethod
    def build(cls, task: Task, plan: Mapping[str, Any]) -> "tuple[Staged, Lessons]":
        from ml.nn.segtongue import SegTongue
        from ml.nn.whole_photos import WholePhotos

        size = plan["side"], plan["height"]
        lessons = WholePhotos(len(task.train), size, plan["recolor"], task.device)
        return SegTongue(plan["backbone"]), lessons

    @classmethod
    def schedule(cls, task: Task) -> Schedule:
        return EFFORT[task.budget].schedule(len(task.train))

    def predict(self, samples: Sequence[Sample]) -> list[Prediction]:
        return [self._predict(sample) for sample in samples]

    def _predict(self, sample: Sample) -> Prediction:
        pixels = sample.pixels()
        size = self.settings["side"], self.settings["height"]
        (logits,), strangeness = self.network(Window.whole(pixels).cut(pixels, size))
        inside = enlarged(logits, pixels.shape[1], pixels.shape[0])
        return mask_prediction(sample, pixels, inside, logits, trust_in(float(strangeness)))


def enlarged(logits: NDArray[np.float32], width: int, height: int) -> NDArray[np.bool_]:
    """What is inside, at the photo's size. Stretching before the threshold keeps edges smooth."""
    return np.asarray(cv2.resize(logits, (width, height)) > 0)
