"""The default for masks: one light network finds the region, then outlines it from close by."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from ml.answers import Mask
from ml.dataset.samples import Pixels, Prediction, Sample
from ml.features.shape import Inside, one_piece
from ml.messages import Refusal
from ml.nn.windows import Window, mask_on
from ml.recipes.contract import Budget, Task
from ml.recipes.network_recipe import Lessons, NetworkRecipe, fitting_side

if TYPE_CHECKING:
    from ml.nn.pyramid import Pyramid

LARGEST_SIDE = {Budget.QUICK: 160, Budget.STANDARD: 224, Budget.FULL: 320}
PIXELS_TO_FIND = 12
"""How wide a region must be, in the small picture of the whole photo."""
MARGIN = 1.25
MOST_LOOKS = 3
SETTLED = 0.85
LEAST_CONFIDENCE = 0.5

Logits = NDArray[np.float32]


class LightMask(NetworkRecipe):
    @classmethod
    def plan(cls, task: Task) -> dict[str, Any]:
        masks = [mask for example in task.train if (mask := example.label_as(Mask)).area]
        if not masks:
            raise Refusal(
                'Every mask of "{key}" is empty, so there is nothing to learn. '
                "Draw the region on some photos first.",
                key=task.target.key,
            )
        span = float(np.median([mask.area**0.5 for mask in masks]))
        share = float(np.median([mask.area / (mask.width * mask.height) for mask in masks]))
        some = masks[:: len(masks) // 20 + 1]
        return {
            "side": fitting_side(2 * span, 96, LARGEST_SIDE[task.budget]),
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
        inside, confidence = self._outline(pixels)
        if sample.within:
            inside &= mask_on(pixels, sample.within, sample.photo)
        if confidence < LEAST_CONFIDENCE or not inside.any():
            return Prediction(Mask(inside.shape[1], inside.shape[0], (inside.size,)), 0.0)
        return Prediction(Mask.from_array(inside), confidence)

    def _outline(self, pixels: Pixels) -> tuple[Inside, float]:
        whole = window = Window.whole(pixels)
        inside = np.zeros(pixels.shape[:2], dtype=bool)
        far = logits = self._look(pixels, whole, self.settings["far_side"])
        for look in range(MOST_LOOKS + 1):
            if not (found := Window.around(logits > 0)):
                return inside, 0.0
            closer = window.from_square(found, len(logits)).grown(MARGIN, whole)
            if look == MOST_LOOKS or (look and closer.overlap(window) > SETTLED):
                break
            window = closer
            logits = self._look(pixels, window, self.settings["side"])
        size = (int(window.width), int(window.height))
        inside[window.slices] = cv2.resize(logits, size, interpolation=cv2.INTER_LINEAR) > 0
        # A true region has a crisp edge, and can be seen from afar too.
        return inside, _certainty(logits) * float(expit(far.max()))

    def _look(self, pixels: Pixels, window: Window, side: int) -> Logits:
        logits: Logits = self.network(window.cut(pixels, side))[0]
        if self.settings["one_piece"]:
            stray = one_piece(logits > 0) != (logits > 0)
            logits[stray] *= -1
        return logits


def _share_in_one_piece(mask: Mask) -> float:
    inside = mask.to_array()
    return 1 - np.count_nonzero(one_piece(inside) != inside) / mask.area


def _certainty(logits: Logits) -> float:
    """The Dice that the network expects of its own mask."""
    belief, inside = expit(logits), logits > 0
    return float(2 * belief[inside].sum() / (belief.sum() + inside.sum()))
