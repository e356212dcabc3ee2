"""What a classifier gets to know about a photo."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from ml.dataset.samples import Description, Pixels, Sample
from ml.features.color import color_statistics
from ml.features.shape import Inside, regions
from ml.features.subject import guess_subject, on_photo
from ml.nn.runtime import Network
from ml.nn.windows import Window, mask_on

MARGIN = 1.08
BACKDROP = np.uint8(124)


def describe(sample: Sample, embedder: Network, side: int) -> Description | None:
    """Color and pretrained features inside the `within` mask. None where there is nothing in it.

    Pretrained features are blind to the small shifts of color that physicians name, and color
    statistics to fissures and tooth marks, so a classifier needs both on offer.
    """
    pixels = sample.pixels()
    whole = Window.whole(pixels)
    if sample.within:
        mask = mask_on(pixels, sample.within, sample.photo)
    else:
        mask = _guessed_mask(pixels, embedder, side)
    if not (region := Window.around(mask)):
        return None
    window = region.grown(MARGIN, whole)
    picture = window.cut(pixels, side)
    inside = window.cut(mask * np.uint8(255), side) > 127
    if not inside.any():
        return None

    parts = regions(inside)
    (features,) = embedder(np.where(inside[..., None], picture, BACKDROP))
    pooled = {name: _pool(features[1:], part) for name, part in parts.items()}
    return {
        "color": color_statistics(picture, parts),
        "overall": features[0],
        "rim": np.concatenate([pooled["sides"], pooled["tip"]]),
        "surface": np.concatenate([pooled["center"], pooled["root"]]),
    }


def _guessed_mask(pixels: Pixels, embedder: Network, side: int) -> Inside:
    picture = Window.whole(pixels).cut(pixels, side)
    return on_photo(guess_subject(picture, embedder(picture)[0][1:]), pixels)


def _pool(patches: NDArray[np.float32], part: Inside) -> NDArray[np.float32]:
    across = math.isqrt(len(patches))
    cover = cv2.resize(part.astype(np.float32), (across, across), interpolation=cv2.INTER_AREA)
    return np.average(patches, axis=0, weights=cover.ravel()).astype(np.float32)
