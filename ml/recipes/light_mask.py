"""The default for masks: one light network finds the region, then outlines it from close by."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import cv2
import numpy as np
from numpy.typing import NDArray

from ml.answers import Mask
from ml.dataset.samples import Pixels, Prediction, Sample
from ml.features.shape import one_piece
from ml.nn.windows import Window
from ml.recipes.contract import Budget, Task
from ml.recipes.labels import drawn_masks
from ml.recipes.network_recipe import Lessons, NetworkRecipe, fitting_side, largest_side
from ml.recipes.predictions import mask_prediction
from ml.recipes.trust import trust_in

if TYPE_CHECKING:
    from ml.nn.pyramid import Pyramid

LARGEST_SIDE = {Budget.QUICK: 160, Budget.STANDARD: 224, Budget.FULL: 320}
PIXELS_TO_FIND = 12
"""How wide a region must be, in the small picture of the whole photo."""
MARGIN = 1.25
MOST_LOOKS = 3
SETTLED = 0.85
SAME_PLACE = 0.6


@dataclass(frozen=True, slots=True)
class Look:
    window: Window
    logits: NDArray[np.float32]
    strangeness: float

    @property
    def region(self) -> Window | None:
        found = Window.around(self.logits > 0)
        return found and self.window.from_square(found, len(self.logits))


class LightMask(NetworkRecipe):
    @classmethod
    def plan(cls, task: Task) -> dict[str, Any]:
        masks = drawn_masks(task)
        span = float(np.median([mask.area**0.5 for mask in masks]))
        share = float(np.median([mask.area / (mask.width * mask.height) for mask in masks]))
        some = masks[:: len(masks) // 20 + 1]
        return {
            "side": fitting_side(span, 128, largest_side(task, LARGEST_SIDE)),
            "far_side": fitting_side(PIXELS_TO_FIND / share**0.5, 96, 320),
            "one_piece": bool(
                np.quantile([_share_in_one_piece(each) for each in some], 0.1) > 0.98
            ),
            # A region inside another, such as the coating, is told from it by color.
            "recolor": task.target.within is None,
        }

    @classmethod
    def build(cls, task: Task, plan: Mapping[str, Any]) -> "tuple[Pyramid, Lessons]":
        from ml.nn.segmenter import MaskLessons, Segmenter

        return Segmenter(task.backbone), MaskLessons(
            len(task.train), plan["far_side"], plan["side"], MARGIN, plan["recolor"], task.device
        )

    def predict(self, samples: Sequence[Sample]) -> list[Prediction]:
        return [self._predict(sample) for sample in samples]

    def _predict(self, sample: Sample) -> Prediction:
        pixels = sample.pixels()
        inside = np.zeros(pixels.shape[:2], dtype=bool)
        look, trust = self._find(pixels)
        size = (int(look.window.width), int(look.window.height))
        inside[look.window.slices] = cv2.resize(look.logits, size) > 0
        return mask_prediction(sample, pixels, inside, look.logits, trust)

    def _find(self, pixels: Pixels) -> tuple[Look, float]:
        """Look closer until the region sits well in the window. Also says how far to trust it."""
        whole = Window.whole(pixels)
        look = self._look(pixels, whole, self.settings["far_side"])
        if not (first := look.region):
            return look, 0.0
        region = first
        for _ in range(MOST_LOOKS):
            look = self._look(pixels, region.grown(MARGIN, whole), self.settings["side"])
            if not (found := look.region):
                return look, 0.0
            region = found
            if region.grown(MARGIN, whole).overlap(look.window) > SETTLED:
                break
        # What is really there is in the same place from near and from far.
        return look, trust_in(look.strangeness) * min(1.0, region.overlap(first) / SAME_PLACE)

    def _look(self, pixels: Pixels, window: Window, side: int) -> Look:
        (logits,), strangeness = self.network(window.cut(pixels, side))
        if self.settings["one_piece"]:
            logits[one_piece(logits > 0) != (logits > 0)] *= -1
        return Look(window, logits, float(strangeness))


def _share_in_one_piece(mask: Mask) -> float:
    inside = mask.to_array()
    return 1 - np.count_nonzero(one_piece(inside) != inside) / mask.area
