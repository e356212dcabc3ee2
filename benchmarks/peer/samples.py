"""The photos and readings that both products get."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from benchmarks.scale.photos import DISPUTED_EVERY, LARGE, Opinion, Specimen, block_photos
from ml.imaging.decode import decode_photo
from ml.imaging.encode import encode_jpeg

READ_SHARE = 0.8
_LARGE_BLOCK = 8
_GRAIN = 4


@dataclass(frozen=True, slots=True)
class Study:
    """Its photos are the block, over and over. Three people have read the share `read`."""

    key: str
    block: list[Specimen]
    photos: int
    read: float


@dataclass(frozen=True, slots=True)
class Samples:
    small: Study
    large: Study

    @property
    def fresh(self) -> tuple[Opinion, ...]:
        """What the timed readers answer: an undisputed tongue of the most usual size."""
        block = self.small.block
        usual = np.median([len(one.opinions[0].mask.runs) for one in block])
        undisputed = (one.opinions for one in block[::DISPUTED_EVERY])
        return min(undisputed, key=lambda opinions: abs(len(opinions[0].mask.runs) - usual))

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256(repr(self).encode()).hexdigest()


def prepare(source: Path | None, photos: int) -> Samples:
    block = block_photos(source)
    if photos % len(block):
        raise SystemExit(f"The number of photos must be a multiple of {len(block)}.")
    large = [_enlarged(specimen) for specimen in block[:_LARGE_BLOCK]]
    return Samples(Study("small", block, photos, READ_SHARE), Study("large", large, photos, 0))


def _enlarged(specimen: Specimen) -> Specimen:
    """With grain: smooth pixels would compress, and decode, far better than a camera's."""
    pixels = cv2.resize(decode_photo(specimen.content), LARGE, interpolation=cv2.INTER_CUBIC)
    noise = np.random.default_rng(0).standard_normal((*pixels.shape[:2], 1), np.float32)
    grainy = (pixels + _GRAIN * noise).clip(0, 255).astype(np.uint8)
    return Specimen(specimen.name, encode_jpeg(grainy, None, 90), *LARGE, opinions=())
