"""From what a model believes to the prediction that it gives."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ml.answers import Choice, Mask
from ml.dataset.manifest import Target
from ml.dataset.samples import Pixels, Prediction, Sample
from ml.nn.windows import mask_on
from ml.recipes.trust import expected_dice

LEAST_TRUST = 0.25
"""With less, a mask is left empty."""


@dataclass(frozen=True, slots=True)
class Classes:
    """The options that a model has learned, in the order of its outputs, and each one's labels."""

    options: Sequence[str]
    counts: Sequence[int]

    @staticmethod
    def to_settings(counts: Mapping[str, int]) -> dict[str, Any]:
        return {"labels": [list(each) for each in counts.items()]}

    @classmethod
    def from_settings(cls, settings: Mapping[str, Any]) -> Self:
        return cls(*zip(*settings["labels"], strict=True))

    def prediction(
        self, target: Target, beliefs: NDArray[np.floating], best: int | np.intp, trust: float
    ) -> Prediction:
        """An option that was never learned has a probability of 0."""
        probabilities = dict.fromkeys(target.options, 0.0)
        probabilities.update(zip(self.options, beliefs.tolist(), strict=True))
        confidence = trust * float(beliefs[best])
        return Prediction(Choice(self.options[int(best)]), confidence, (), probabilities)


def mask_prediction(
    sample: Sample,
    pixels: Pixels,
    inside: NDArray[np.bool_],
    logits: NDArray[np.float32],
    trust: float,
) -> Prediction:
    """`inside` is what the `logits` mark, at the photo's size. The `within` mask cuts it off."""
    inside = inside & (trust >= LEAST_TRUST)
    if sample.within:
        inside &= mask_on(pixels, sample.within, sample.photo)
    confidence = expected_dice(logits) * trust if inside.any() else 0.0
    return Prediction(Mask.from_array(inside), confidence)
