"""A photo as a model meets it, and what the model says of it."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from ml.answers import Boxes, Choice, Mask

Pixels = NDArray[np.uint8]
"""(height, width, 3), upright sRGB."""

Label = Mask | Boxes | Choice
"""An answer that a model can learn from, and give."""

L = TypeVar("L", Mask, Boxes, Choice)


Description = dict[str, NDArray[np.float32]]
"""A photo as a row of numbers for each kind of evidence."""


class Shelf(Protocol):
    def fetch(
        self, sample: "Sample", maker: str, make: Callable[[], Description | None]
    ) -> Description | None:
        """What `make` gives, worked out once for each photo, `within` mask and maker."""


@dataclass(frozen=True, slots=True)
class Sample:
    """`read` fetches the photo's file only when it is needed, so samples are cheap to list.

    `within` is the mask that bounds the question, at the photo's size, where one is known.
    `correction` is the color correction of the photo's device, where it has been calibrated.
    `group` is shared by patients who must stay in one fold, since their photos look alike.
    """

    photo: str
    read: Callable[[], bytes]
    patient: str = ""
    within: Mask | None = None
    attributes: Mapping[str, str | float] = field(default_factory=dict)
    shelf: Shelf | None = None
    site: str = ""
    correction: tuple[float, ...] | None = None
    group: str = ""

    @classmethod
    def from_file(cls, path: Path) -> Self:
        return cls(path.stem, path.read_bytes, patient=path.stem)

    def pixels(self) -> Pixels:
        from ml.imaging.decode import decode_photo

        return decode_photo(self.read())


@dataclass(frozen=True, slots=True)
class Example:
    sample: Sample
    label: Label

    def label_as(self, kind: type[L]) -> L:
        if not isinstance(self.label, kind):
            raise TypeError(f"Expected a {kind.__name__} label, got {type(self.label).__name__}.")
        return self.label


@dataclass(frozen=True, slots=True)
class Prediction:
    """A model's answer, with its confidence from 0 to 1.

    `box_confidences` follows the order of the boxes. `probabilities` is by option key.
    """

    answer: Label
    confidence: float
    box_confidences: tuple[float, ...] = ()
    probabilities: Mapping[str, float] = field(default_factory=dict)


def count_patients(examples: Iterable[Example]) -> int:
    return len({example.sample.patient for example in examples})
