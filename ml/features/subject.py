"""A rough stand-in for a mask, where nobody has drawn one and no model can."""

import math
from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np
from numpy.typing import NDArray

from ml.answers import Mask
from ml.dataset.samples import Example, Pixels, Sample
from ml.features.color import to_lab
from ml.features.shape import Inside, one_piece
from ml.nn.windows import Window

SIDE = 112
CENTER = 0.375
STEADINESS = 3.0
COLOR_PATCHES = 14


def with_mask(sample: Sample) -> Sample:
    """With no mask, what has the color of the photo's middle and not of its edge stands in."""
    if sample.within:
        return sample
    pixels = sample.pixels()
    picture = Window.whole(pixels).cut(pixels, SIDE)
    colors = to_lab(Window.whole(picture).cut(picture, COLOR_PATCHES)).reshape(-1, 3)
    return replace(sample, within=Mask.from_array(on_photo(guess_subject(picture, colors), pixels)))


def masked(examples: Sequence[Example]) -> list[Example]:
    return [replace(example, sample=with_mask(example.sample)) for example in examples]


def on_photo(subject: Inside, pixels: Pixels) -> Inside:
    """A guess, stretched to the photo's size."""
    size = pixels.shape[1], pixels.shape[0]
    return np.asarray(cv2.resize(subject * np.uint8(255), size) > 127)


def guess_subject(picture: Pixels, patches: NDArray[np.float32]) -> Inside:
    """What a square picture shows in its middle and not at its edge, as a (112, 112) mask.

    `patches` (N, C) are its pretrained features, row by row. They give the place, and color gives
    the outline. It is good on close-ups, and takes in lips and skin from farther away.
    """
    across = math.isqrt(len(patches))
    y, x = np.abs(np.indices((across, across)).reshape(2, -1) * 2 + 1 - across) / across
    middle, edge = np.hypot(x, y) < CENTER, np.maximum(x, y) == x.max()
    patches = patches - patches.mean(axis=0)
    patches /= np.linalg.norm(patches, axis=1, keepdims=True) + 1e-6
    known = middle | edge
    likeness = patches @ patches[known].T + 1
    ridge = likeness[known] + STEADINESS * np.eye(known.sum())
    scores = likeness @ np.linalg.solve(ridge, np.where(middle, 1.0, -1.0)[known])
    rough = cv2.resize(scores.reshape(across, across), (SIDE, SIDE), interpolation=cv2.INTER_CUBIC)
    return _follow_colors(picture, one_piece(rough > 0))


def _follow_colors(picture: Pixels, rough: Inside) -> Inside:
    seed = rough.view(np.uint8)
    core = cv2.erode(seed, np.ones((11, 11), np.uint8)) > 0
    if not core.any() or rough.mean() > 0.95:
        return rough
    marks = np.full(rough.shape, cv2.GC_BGD, np.uint8)
    marks[cv2.dilate(seed, np.ones((17, 17), np.uint8)) > 0] = cv2.GC_PR_BGD
    marks[rough] = cv2.GC_PR_FGD
    marks[core] = cv2.GC_FGD
    small = cv2.resize(picture, (SIDE, SIDE), interpolation=cv2.INTER_AREA)
    cv2.setRNGSeed(0)
    models = np.zeros((1, 65)), np.zeros((1, 65))
    cv2.grabCut(small, marks, (0, 0, 0, 0), *models, 2, cv2.GC_INIT_WITH_MASK)
    return one_piece(np.isin(marks, (cv2.GC_FGD, cv2.GC_PR_FGD)))
