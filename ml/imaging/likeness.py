"""Telling that two files show the same shot, although one was saved again, turned or trimmed.

All tongue photos look alike from afar, so a signature leaves out the coarsest shapes and the
edges, where the device shows, and weighs fine patterns as much as broad ones.
"""

from dataclasses import dataclass
from functools import cache
from itertools import product

import numpy as np
from numpy.typing import NDArray
from PIL import Image

# benchmarks/intake/flags.py shows how far this lies from different photos, and from copies.
LEAST_SIMILARITY = 0.9
BANDS = 12
BAND_BITS = 24

_DOUBTFUL_BITS = 4
_SIDE = 96
_BLUR_RADIUS = 2
_WAVES = 28
_COARSEST = 6
# A picture with less detail than this is blank, and would resemble every other blank one.
_LEAST_DETAIL = 0.3
# Where a trimmed copy's edges may lie along one axis of its original, which runs from 0 to 1.
_TRIMS = ((0.025, 0.975), (0.05, 0.95), (0.075, 0.925), (0.03, 1.0), (0.0, 0.97))
_FRAMES = (
    (0.0, 1.0),
    *_TRIMS,
    *((-start / (end - start), (1 - start) / (end - start)) for start, end in _TRIMS),
)

_DOWN, _ACROSS = np.indices((_WAVES, _WAVES)).reshape(2, -1)
_FINENESS = np.hypot(_DOWN, _ACROSS)
_KEPT = np.argsort(_FINENESS, kind="stable")[np.count_nonzero(_FINENESS < _COARSEST) :]


@dataclass(frozen=True, slots=True)
class Signature:
    """`views` (V, N) are the photo as it is, then as its copies might be: unit vectors."""

    views: NDArray[np.float32]

    def to_bytes(self) -> bytes:
        """What is kept of the photo, for `similarities`."""
        own = self.views[0]
        return bytes(np.round(127 * own / np.abs(own).max()).astype(np.int8))

    @property
    def keys(self) -> list[int]:
        """What the photo is filed under."""
        return [int(key) for key in _keys(self.views[:1])]

    @property
    def search_keys(self) -> list[int]:
        """A near-duplicate is nearly always filed under one of these, and other photos seldom."""
        # A wave of nearly no strength may have the other sign in a copy, so both are tried.
        weakest = np.argsort(np.abs(_banded(self.views[:1])[0]), axis=0)[:_DOUBTFUL_BITS]
        flips = np.array(list(product((0, 1), repeat=_DOUBTFUL_BITS))) @ (1 << weakest)
        near = np.array(self.keys) ^ flips
        return list({*_keys(self.views).tolist(), *near.ravel().tolist()})

    def similarities(self, stored: list[bytes]) -> list[float]:
        """The correlation of each stored photo with the view that fits it best."""
        others = np.frombuffer(b"".join(stored), np.int8).reshape(-1, len(_KEPT)).astype(np.float32)
        best = (others @ self.views.T).max(axis=1) / np.linalg.norm(others, axis=1)
        return [float(value) for value in best]


def sign(small: Image.Image) -> Signature | None:
    """`small` comes from `quality.shrink`. None for a blank picture."""
    gray = np.asarray(small.convert("F").resize((_SIDE, _SIDE), Image.Resampling.BILINEAR))
    detail = gray - _blur() @ gray @ _blur().T
    usual = float(np.median(np.abs(detail)))
    if detail.std() < _LEAST_DETAIL:
        return None
    waves = _waves()
    # Outlines are alike from patient to patient, so they may weigh no more than texture.
    rows = (waves @ np.tanh(detail / (usual + _LEAST_DETAIL))).reshape(-1, _SIDE)
    framed = (rows @ waves.reshape(-1, _SIDE).T).reshape(len(waves), _WAVES, len(waves), _WAVES)
    spectra = framed.swapaxes(1, 2).reshape(-1, _WAVES, _WAVES)
    # Mirroring changes the sign of every other wave, and a quarter turn swaps the axes too.
    flip = (-1) ** np.arange(_WAVES)
    turned = [
        spectrum * np.outer(down, across)
        for spectrum, down, across in product(
            (spectra[0], spectra[0].T), (flip**2, flip), (flip**2, flip)
        )
    ]
    views = np.concatenate([spectra, turned[1:]]).reshape(-1, _WAVES**2)[:, _KEPT]
    views = views * _FINENESS[_KEPT] ** 0.5
    return Signature((views / np.linalg.norm(views, axis=1, keepdims=True)).astype(np.float32))


@cache
def _blur() -> NDArray[np.float32]:
    """(pixels, pixels): a Gaussian blur along one axis."""
    distance = np.subtract.outer(np.arange(_SIDE), np.arange(_SIDE))
    weights = np.exp(-(distance**2) / (2 * _BLUR_RADIUS**2))
    return np.asarray(weights / weights.sum(axis=1, keepdims=True), np.float32)


@cache
def _waves() -> NDArray[np.float32]:
    """(frames, waves, pixels): the cosine transform of each frame, fading out toward its edges."""
    start, end = np.array(_FRAMES).T[:, :, None, None]
    place = ((np.arange(_SIDE) + 0.5) / _SIDE - start) / (end - start)
    fade = np.sin(np.pi * place.clip(0, 1)) ** 2
    waves: NDArray[np.float32] = fade * np.cos(np.pi * np.arange(_WAVES)[:, None] * place)
    return waves.astype(np.float32)


def _banded(views: NDArray[np.float32]) -> NDArray[np.float32]:
    """(views, bits, bands). Neighboring waves move together, so a band takes far-apart ones."""
    return views[:, : BANDS * BAND_BITS].reshape(-1, BAND_BITS, BANDS)


def _keys(views: NDArray[np.float32]) -> NDArray[np.int64]:
    signs = _banded(views) > 0
    bits = (signs << np.arange(BAND_BITS, dtype=np.int64)[:, None]).sum(axis=1)
    keys: NDArray[np.int64] = bits + (np.arange(BANDS, dtype=np.int64) << BAND_BITS)
    return keys.ravel()
