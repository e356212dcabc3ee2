"""The photos and readings that both products get."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.scale.photos import (
    DISPUTED_EVERY,
    LARGE,
    Opinion,
    Specimen,
    block_photos,
    photo_file,
)
from ml.imaging.decode import decode_photo

READ_SHARE = 0.8
_LARGE_BLOCK = 8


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
    content = photo_file(decode_photo(specimen.content), LARGE)
    return Specimen(specimen.name, content, *LARGE, opinions=())
