"""What a reader or a model can say about a photo, and its one JSON form.

All coordinates are pixels of the upright photo, from its top left corner.
"""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray


class Kind(StrEnum):
    MASK = "mask"
    BOXES = "boxes"
    CHOICE = "choice"


@dataclass(frozen=True, slots=True)
class Mask:
    """A binary picture as run lengths, row by row.

    Runs alternate between outside and inside and start outside, so only the first may be zero.
    """

    width: int
    height: int
    runs: tuple[int, ...]

    @classmethod
    def from_array(cls, inside: NDArray[np.bool_]) -> Self:
        """Encode a (height, width) array."""
        height, width = inside.shape
        flat = np.concatenate([[False], inside.astype(bool, copy=False).ravel()])
        changes = np.flatnonzero(flat[1:] != flat[:-1])
        return cls(width, height, tuple(np.diff(changes, prepend=0, append=inside.size).tolist()))

    def to_array(self) -> NDArray[np.bool_]:
        """Decode to a (height, width) array."""
        inside = np.arange(len(self.runs)) % 2 == 1
        return np.repeat(inside, self.runs).reshape(self.height, self.width)

    @property
    def area(self) -> int:
        return sum(self.runs[1::2])


@dataclass(frozen=True, slots=True, order=True)
class Box:
    x: float
    y: float
    width: float
    height: float


@dataclass(frozen=True, slots=True)
class Boxes:
    """Any number of boxes. None at all means that the photo was read and holds nothing."""

    boxes: tuple[Box, ...]


@dataclass(frozen=True, slots=True)
class Choice:
    option: str


@dataclass(frozen=True, slots=True)
class CannotAssess:
    """Two of these are the same answer, whatever their reasons."""

    reason: str = field(default="", compare=False)


Answer = Mask | Boxes | Choice | CannotAssess


def chosen(answer: Answer | None) -> str:
    """A choice's option. Empty for any other answer."""
    return answer.option if isinstance(answer, Choice) else ""


def to_json(answer: Answer) -> dict[str, Any]:
    match answer:
        case Mask(width, height, runs):
            return {"mask": {"width": width, "height": height, "runs": list(runs)}}
        case Boxes(boxes):
            return {"boxes": [_box_json(box) for box in boxes]}
        case Choice(option):
            return {"choice": option}
        case CannotAssess(reason):
            return {"cannot_assess": reason}


def _box_json(box: Box) -> dict[str, float]:
    return {"x": box.x, "y": box.y, "width": box.width, "height": box.height}


def from_json(stored: dict[str, Any]) -> Answer:
    match stored:
        case {"mask": mask}:
            return Mask(mask["width"], mask["height"], tuple(mask["runs"]))
        case {"boxes": boxes}:
            return Boxes(tuple(Box(**box) for box in boxes))
        case {"choice": option}:
            return Choice(option)
        case _:
            return CannotAssess(stored["cannot_assess"])
