"""What readings are set against: colleagues' readings, final labels and first answers."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ml.agreement.bootstrap import Floats, Ints
from ml.agreement.drawings import Overlap, drawing_agreement
from ml.answers import Kind
from server.labeling.dashboard.comparisons import overlaps
from server.labeling.dashboard.scope import Scope
from server.labeling.dashboard.sources import Flags, Said, repeats_among
from server.labeling.dashboard.statistics import Measured
from server.labeling.models import Label, Reading
from server.studies.models import Question


@dataclass(frozen=True, slots=True)
class Checks:
    """Readings against their standards. Drawings come with an `Overlap` each."""

    said: Said
    overlaps: Floats

    def __getitem__(self, rows: Flags) -> Self:
        return type(self)(self.said[rows], self.overlaps[rows])


@dataclass(frozen=True, slots=True)
class Pairs:
    """Every two counted readings of a case, as rows of `said`. Drawings come with an `Overlap`."""

    said: Said
    first: Ints
    second: Ints
    overlaps: Floats

    def measured(self, among: Ints | slice = slice(None)) -> Measured:
        rows = self.first[among]
        cases, patients = self.said.case[rows], self.said.patient[rows]
        return Measured.of(drawing_agreement(self.overlaps[among], cases, patients))


@dataclass(frozen=True, slots=True)
class Matches:
    colleagues: Pairs
    finals: Checks
    references: Checks
    repeats: Checks


def all_matches(scope: Scope) -> Matches:
    question, said = scope.question, scope.said
    labeled = said.standard > 0
    # A final that is one reading and nothing more would always prove that reading right.
    finals = said[labeled & said.counted & said.regular & said.confirmed]
    return Matches(
        between_colleagues(question, said),
        _checks(question, finals, Label),
        _checks(question, said[labeled & said.reference], Label),
        _checks(question, repeats_among(question, scope.readings), Reading),
    )


def between_colleagues(question: Question, said: Said) -> Pairs:
    panels = said.panels(said.counted)
    first, second = panels.pairs()
    kept, found = _compared(question, panels.id[first], Reading, panels.id[second])
    return Pairs(panels, first[kept], second[kept], found)


def likeness(question: Question, one: Ints, other: Ints, found: Floats) -> Floats:
    """From 0 to 1: whether two options are the same, or else the usual measure of overlap."""
    if question.kind == Kind.CHOICE:
        return np.equal(one, other).astype(float)
    return found[:, Overlap._fields.index("dice" if question.kind == Kind.MASK else "iou")]


def _checks(question: Question, said: Said, table: type[Reading | Label]) -> Checks:
    if question.kind != Kind.CHOICE:
        said = said[~said.cannot_assess]
    kept, found = _compared(question, said.id, table, said.standard)
    return Checks(said[kept], found)


def _compared(
    question: Question, readings: Ints, table: type[Reading | Label], others: Ints
) -> tuple[Flags, Floats]:
    """Which of the pairs still exist, and the overlaps of those. Choices have none."""
    if question.kind == Kind.CHOICE:
        return np.ones(len(readings), bool), np.empty((len(readings), 0))
    found = overlaps(question, readings, table, others)
    kept = ~np.isnan(found[:, 0])
    return kept, found[kept]
