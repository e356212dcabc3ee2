"""Sex, age and BMI as inputs. No other attribute is ever one: glucose would be the answer."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from ml.classical.rows import Floats
from ml.dataset.samples import Example
from ml.features.vectors import PERSONAL_FEATURES

Attributes = Mapping[str, str | float]


@dataclass(frozen=True, slots=True)
class Personal:
    """The attributes in use. One that is not a number goes by its place among its levels."""

    levels: Mapping[str, Sequence[str]]

    @classmethod
    def found_in(cls, patients: Iterable[Attributes]) -> Self:
        values: dict[str, set[str]] = {name: set() for name in PERSONAL_FEATURES}
        for attributes in patients:
            for name in values.keys() & attributes.keys():
                values[name].add(str(attributes[name]))
        return cls(
            {
                name: [] if all(math.isfinite(_number(each)) for each in seen) else sorted(seen)
                for name, seen in values.items()
                if seen
            }
        )

    @property
    def absent(self) -> list[str]:
        return [name for name in PERSONAL_FEATURES if name not in self.levels]

    def rows(self, examples: Sequence[Example]) -> Floats:
        return np.array([self.row(example.sample.attributes) for example in examples])

    def row(self, attributes: Attributes) -> Floats:
        """NaN where the patient has no value, or one that was not seen before."""
        # The order of a JSON object's keys does not survive every store.
        names = filter(self.levels.__contains__, PERSONAL_FEATURES)
        given = ((str(attributes.get(name)), self.levels[name]) for name in names)
        return np.array(
            [
                (levels.index(value) if value in levels else math.nan) if levels else _number(value)
                for value, levels in given
            ],
            np.float64,
        )


def _number(text: str) -> float:
    try:
        return number if math.isfinite(number := float(text)) else math.nan
    except ValueError:
        return math.nan
