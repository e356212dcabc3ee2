"""SAM's light half, through ONNX Runtime. It needs no torch."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from ml.clicks.embedding import GRID, SIDE, Floats, unpack
from ml.nn.runtime import open_session


class Meaning(IntEnum):
    """SAM's own numbers."""

    OUTSIDE = 0
    INSIDE = 1
    TOP_LEFT = 2
    BOTTOM_RIGHT = 3


class Mark(NamedTuple):
    """A point in cells of the grid, from its top left corner."""

    x: float
    y: float
    meaning: Meaning


class Decoder:
    def __init__(self, onnx: bytes) -> None:
        self._session = open_session(onnx)

    def candidates(
        self, embedding: bytes, marks: Sequence[Mark], hint: Floats
    ) -> tuple[Floats, Floats]:
        """Four readings of a prompt as (4, GRID, GRID) logits, and the IoU expected of each.

        `hint` is the (GRID, GRID) logits of a mask to start from, or all zeros.
        """
        places = np.array([(mark.x, mark.y) for mark in marks], np.float32)
        logits, scores = self._session.run(
            None,
            {
                **unpack(embedding),
                # SAM counts from the center of the first pixel.
                "points": places * (SIDE // GRID) - np.float32(0.5),
                "labels": np.array([mark.meaning for mark in marks], np.int64),
                "hint": hint,
            },
        )
        return logits, scores
