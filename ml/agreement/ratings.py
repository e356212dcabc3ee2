"""Answers to a choice question as arrays. Any reader may have read any item, or not."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ml.agreement.bootstrap import Floats, Ints
from ml.messages import Refusal

MAX_OPTIONS = 200


@dataclass(frozen=True, slots=True)
class Ratings:
    """`item`, `reader` and `option` hold an index per reading, in the order of reading."""

    items: tuple[str, ...]
    readers: tuple[str, ...]
    options: tuple[str, ...]
    item: Ints
    reader: Ints
    option: Ints
    patient: Ints
    """A number per item. Items that share one are resampled together."""
    ordered: bool = False

    @classmethod
    def from_rows(
        cls,
        rows: Iterable[tuple[str, str, str]],
        options: Sequence[str] | None = None,
        *,
        patients: Mapping[str, Hashable] | None = None,
        ordered: bool = False,
    ) -> Self:
        """From (item, reader, answer). Without `patients`, each item is a patient of its own."""
        rows = list(rows)
        items, readers, answers = ([row[column] for row in rows] for column in range(3))
        options = sorted(set(answers)) if options is None else options
        if len(options) > MAX_OPTIONS:
            raise Refusal(
                "There are {count} different answers, and agreement is measured on up to {most}."
                " Check that the answers are options, not measurements or free text.",
                count=len(options),
                most=MAX_OPTIONS,
            )
        index = {option: number for number, option in enumerate(options)}
        if unknown := set(answers) - set(options):
            raise Refusal(
                'The answer "{answer}" is not among the options: {options}.',
                answer=min(unknown),
                options=", ".join(options),
            )
        names = tuple(dict.fromkeys(items))
        return cls(
            names,
            tuple(dict.fromkeys(readers)),
            tuple(options),
            numbered(items),
            numbered(readers),
            np.array([index[answer] for answer in answers], dtype=np.int64),
            numbered([patients[name] if patients else name for name in names]),
            ordered,
        )

    def where(self, keep: NDArray[np.bool_]) -> Self:
        return replace(
            self, item=self.item[keep], reader=self.reader[keep], option=self.option[keep]
        )

    def first_readings(self) -> Ints:
        """For each reading, the index of the first one by the same reader on the same item."""
        seat = self.item * len(self.readers) + self.reader
        _, first, seat_of = np.unique(seat, return_index=True, return_inverse=True)
        return first[seat_of]

    def without_repeats(self) -> Self:
        """A reader who reads an item again is not a second reader."""
        return self.where(self.first_readings() == np.arange(len(self.item)))

    def counts(self) -> Floats:
        """How often each item got each option, as (items, options)."""
        shape = len(self.items), len(self.options)
        cells = np.bincount(self.item * shape[1] + self.option, minlength=shape[0] * shape[1])
        return cells.reshape(shape).astype(np.float64)


def numbered(keys: Iterable[Hashable]) -> Ints:
    """Number the distinct keys from 0, in order of first appearance."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], dtype=np.int64)
