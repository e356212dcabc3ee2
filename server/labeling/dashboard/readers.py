"""Each reader against the final labels, the hidden checks, their colleagues and the clock."""

from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

import numpy as np

from ml.agreement.bootstrap import Figure, Floats, Ints
from ml.agreement.drawings import drawing_agreement
from ml.agreement.habits import drift, pace
from ml.agreement.pairs import pair_agreement
from ml.answers import Kind
from server.labeling.dashboard.matches import Checks, Matches, all_matches, likeness
from server.labeling.dashboard.scope import Scope
from server.labeling.dashboard.sources import Said, options_in_use
from server.labeling.dashboard.statistics import Measured
from server.labeling.models import Reading
from server.studies.models import Question


@dataclass(frozen=True, slots=True)
class Confusion:
    """A row per final option. `counts` has a column per option that the reader gave."""

    options: list[str]
    counts: list[list[int]]
    cannot_assess: list[int]


@dataclass(frozen=True, slots=True)
class Period:
    start: datetime
    end: datetime
    readings: int
    agreement: Figure


@dataclass(frozen=True, slots=True)
class ReaderQuality:
    name: str
    readings: int
    cannot_assess: int
    with_proposal: int
    accepted_proposal: int
    seconds: Figure
    against_finals: Measured
    confusion: Confusion | None
    repeats: Measured
    references: Measured
    drift: Figure
    periods: list[Period]


class _Scores(NamedTuple):
    """In the order in which the readings were made."""

    reader: Ints
    reading: Ints
    patient: Ints
    agreement: Floats


def reader_quality(scope: Scope) -> list[ReaderQuality]:
    question, said, matches = scope.question, scope.said, all_matches(scope)
    scores = _scores(question, matches)

    def quality(reader: int, name: str) -> ReaderQuality:
        own = said[said.reader == reader]
        timed = ~np.isnan(own.seconds)
        finals, repeats, references = (
            checks[checks.said.reader == reader]
            for checks in (matches.finals, matches.repeats, matches.references)
        )
        return ReaderQuality(
            name,
            len(own),
            int(own.cannot_assess.sum()),
            int(own.aided.sum()),
            int(own.accepted.sum()),
            pace(own.seconds[timed], own.patient[timed]),
            _measured(question, finals),
            _confusion(question, finals.said) if question.kind == Kind.CHOICE else None,
            _measured(question, repeats),
            _measured(question, references),
            *_drift(scores, reader),
        )

    return [quality(reader, name) for reader, name in said.names().items()]


def _measured(question: Question, checks: Checks) -> Measured:
    said = checks.said
    if question.kind != Kind.CHOICE:
        return Measured.of(drawing_agreement(checks.overlaps, said.case, said.patient))
    options, places = _options(question, said)
    said = said[~said.cannot_assess]
    standards, given = places[said.standard_option], places[said.option]
    return Measured.of(
        pair_agreement(standards, given, said.patient, len(options), ordered=question.ordered)
    )


def _confusion(question: Question, said: Said) -> Confusion:
    options, places = _options(question, said)
    cells = np.zeros((len(options), len(options) + 1), int)
    given = np.where(said.cannot_assess, len(options), places[said.option])
    np.add.at(cells, (places[said.standard_option], given), 1)
    return Confusion(options, cells[:, :-1].tolist(), cannot_assess=cells[:, -1].tolist())


def _options(question: Question, said: Said) -> tuple[list[str], Ints]:
    return options_in_use(question, np.concatenate([said.option, said.standard_option]))


def _scores(question: Question, matches: Matches) -> _Scores:
    """How well each reading agrees with the colleagues on its case, or with a reference's label."""
    pairs, shared = matches.colleagues, matches.colleagues.said
    alike = likeness(
        question, shared.option[pairs.first], shared.option[pairs.second], pairs.overlaps
    )
    rows, row_of, partners = np.unique(
        np.concatenate([pairs.first, pairs.second]), return_inverse=True, return_counts=True
    )
    checks = matches.references[~matches.references.said.cannot_assess]
    right = likeness(question, checks.said.option, checks.said.standard_option, checks.overlaps)
    agreement = np.concatenate([np.bincount(row_of, np.tile(alike, 2)) / partners, right])
    reader, reading, patient = np.hstack(
        [np.stack([said.reader, said.id, said.patient]) for said in (shared[rows], checks.said)]
    )
    order = np.argsort(reading, kind="stable")
    return _Scores(reader[order], reading[order], patient[order], agreement[order])


def _drift(scores: _Scores, reader: int) -> tuple[Figure, list[Period]]:
    own = scores.reader == reader
    readings, result = scores.reading[own], drift(scores.agreement[own], scores.patient[own])
    spans = [readings[[period.first, period.last]].tolist() for period in result.periods]
    ends = Reading.objects.filter(pk__in=[reading for span in spans for reading in span])
    made = dict(ends.values_list("pk", "created_at"))
    return result.change, [
        Period(made[first], made[last], period.last - period.first + 1, period.agreement)
        for period, (first, last) in zip(result.periods, spans, strict=True)
        # A reading may have been erased since it was loaded.
        if first in made and last in made
    ]
