"""Drawn shapes as different shots."""

import numpy as np
from PIL import Image

GRAIN = 4


def with_grain(picture, seed):
    """Plain shapes are near-duplicates of each other, which intake keeps in one split."""
    coarse = np.random.default_rng(seed).integers(-6, 7, (picture.height, picture.width, 1))
    grain = coarse.repeat(GRAIN, 0).repeat(GRAIN, 1)[: picture.height, : picture.width]
    return Image.fromarray((np.asarray(picture) + grain).clip(0, 255).astype(np.uint8))
