"""What SAM makes of a photo, as bytes. It takes seconds once, and then serves every prompt."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load, save

# Raise it when embeddings or the decoder change, so that stored ones are made anew.
FORMAT = 1
# SAM stretches each photo to a square of SIDE pixels, and draws masks on a square of GRID cells.
SIDE = 1024
GRID = 256
LEVELS = {"fine": (32, 256, 256), "middle": (64, 128, 128), "coarse": (256, 64, 64)}

Floats = NDArray[np.float32]


def pack(levels: Sequence[Floats]) -> bytes:
    """Features in the shapes of LEVELS, in 8 bits with a scale for each channel: 4 MB."""
    arrays = {}
    for name, level in zip(LEVELS, levels, strict=True):
        scale = np.abs(level).max(axis=(1, 2), keepdims=True, initial=1e-6) / np.float32(127)
        arrays[name] = np.rint(level / scale).astype(np.int8, order="C")
        arrays[f"{name}_scale"] = np.ascontiguousarray(scale)
    return save(arrays)


def unpack(embedding: bytes) -> dict[str, Floats]:
    arrays = load(embedding)
    return {name: arrays[name] * arrays[f"{name}_scale"] for name in LEVELS}
