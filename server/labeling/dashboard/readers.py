"""Each reader against the final labels, the hidden checks, their colleagues and the clock."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import chain, combinations
from typing import NamedTuple

import numpy as np
from django.db.models import Count, F, OuterRef, Q, QuerySet, Subquery

from ml.agreement.bootstrap import Figure
from ml.agreement.drawings import Overlap
from ml.agreement.habits import drift, pace
from ml.agreement.pairs import pair_agreement
from ml.agreement.ratings import numbered
from ml.answers import Kind
from server.labeling.dashboard.agreement import Compared, measure_drawings
from server.labeling.dashboard.comparisons import Pair, against_labels, between_readings
from server.labeling.dashboard.scope import Scope
from server.labeling.dashboard.sources import SAID, Said, drawn_pairs, option_keys, panels
from server.labeling.dashboard.statistics import Measured
from server.labeling.models import Reading, Seat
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


class _Score(NamedTuple):
    reading: int
    patient: int
    agreement: float


class _Check(NamedTuple):
    """A reading, and the final label or earlier reading that it is set against."""

    said: Said
    other: int
    other_choice: str
    overlap: Overlap | None = None


def reader_quality(scope: Scope) -> list[ReaderQuality]:
    question = scope.question
    # A final that is one reading and nothing more would always prove that reading right.
    confirmed = Q(seat__case__votes__gt=1) | Q(seat__case__adjudication__isnull=False)
    finals = _against_labels(
        question, scope.counted.filter(confirmed, seat__kind=Seat.Kind.REGULAR)
    )
    references = _against_labels(question, scope.readings.filter(seat__kind=Seat.Kind.REFERENCE))
    repeats, times = _repeats(scope), _times(scope)
    scores = _scores(question, panels(scope.counted), references)
    tallies = scope.readings.values_list("seat__reader__username").annotate(
        count=Count("pk"),
        unable=Count("pk", filter=Q(cannot_assess=True)),
        aided=Count("proposal"),
        unchanged=Count("pk", filter=Q(accepted=True)),
    )
    return [
        ReaderQuality(
            name,
            count,
            unable,
            aided,
            unchanged,
            pace(np.array([s for s, _ in times[name]]), numbered(p for _, p in times[name])),
            _measured(question, finals[name]),
            _confusion(question, finals[name]) if question.kind == Kind.CHOICE else None,
            _measured(question, repeats[name]),
            _measured(question, references[name]),
            *_drift(sorted(scores[name])),
        )
        for name, count, unable, aided, unchanged in sorted(tallies)
    ]


def _against_labels(question: Question, readings: QuerySet[Reading]) -> dict[str, list[_Check]]:
    labeled = readings.filter(seat__case__label__isnull=False)
    return _checks(
        question, labeled, F("seat__case__label"), F("seat__case__label__choice"), against_labels
    )


def _repeats(scope: Scope) -> dict[str, list[_Check]]:
    original = Reading.objects.current().filter(
        seat__case=OuterRef("seat__case"),
        seat__reader=OuterRef("seat__reader"),
        seat__kind=Seat.Kind.REGULAR,
    )
    first = original.order_by("seat__round")[:1]
    repeats = scope.readings.filter(seat__kind=Seat.Kind.REPEAT)
    assessed = repeats.alias(unable=Subquery(first.values("cannot_assess"))).filter(unable=False)
    other, choice = Subquery(first.values("pk")), Subquery(first.values("choice"))
    return _checks(scope.question, assessed, other, choice, between_readings)


def _checks(
    question: Question,
    readings: QuerySet[Reading],
    other: F | Subquery,
    other_choice: F | Subquery,
    compare: Callable[[Question, list[Pair]], dict[Pair, Overlap]],
) -> dict[str, list[_Check]]:
    """By reader."""
    rows = readings.order_by("seat__case", "seat").values_list(*SAID, other, other_choice)
    checks = [_Check(Said._make(row[:-2]), *row[-2:]) for row in rows]
    if question.kind != Kind.CHOICE:
        drawn = {(c.said.id, c.other): c.said for c in checks if not c.said.cannot_assess}
        overlaps = compare(question, list(drawn))
        checks = [_Check(said, pair[1], "", overlaps.get(pair)) for pair, said in drawn.items()]
    by_reader = defaultdict(list)
    for check in checks:
        by_reader[check.said.reader].append(check)
    return by_reader


def _measured(question: Question, checks: list[_Check]) -> Measured:
    if question.kind != Kind.CHOICE:
        return measure_drawings(
            [Compared(c.said.case, c.said.patient, c.overlap) for c in checks if c.overlap]
        )
    index = {option: number for number, option in enumerate(_options(question, checks))}
    rows = [
        (index[check.other_choice], index[check.said.choice], check.said.patient)
        for check in checks
        if not check.said.cannot_assess
    ]
    others, given, patients = np.array(rows, dtype=np.int64).reshape(-1, 3).T
    return Measured.of(
        pair_agreement(others, given, patients, len(index), ordered=question.ordered)
    )


def _confusion(question: Question, checks: list[_Check]) -> Confusion:
    options = _options(question, checks)
    cells = Counter((check.other_choice, check.said.choice) for check in checks)
    counts = [[cells[final, given] for given in options] for final in options]
    return Confusion(options, counts, cannot_assess=[cells[final, ""] for final in options])


def _options(question: Question, checks: list[_Check]) -> list[str]:
    used = {check.other_choice for check in checks} | {check.said.choice for check in checks}
    return option_keys(question, used)


def _times(scope: Scope) -> dict[str, list[tuple[float, int]]]:
    """Seconds and patient of each first revision: a correction takes less than a reading does."""
    timed = Reading.objects.filter(seat__in=scope.readings.values("seat"), revision=1)
    times = defaultdict(list)
    for name, seconds, patient in timed.order_by("pk").values_list(
        "seat__reader__username", "seconds", "seat__case__photo__patient"
    ):
        if seconds is not None:
            times[name].append((seconds, patient))
    return times


def _scores(
    question: Question, shared: list[list[Said]], references: dict[str, list[_Check]]
) -> dict[str, list[_Score]]:
    """How well each reading agrees with the colleagues on its case, or with a reference's label."""
    alike: dict[Said, list[float]] = defaultdict(list)
    for a, b, score in _alike_in_pairs(question, shared):
        alike[a].append(score)
        alike[b].append(score)
    by_reader = defaultdict(list)
    for said, scores in alike.items():
        by_reader[said.reader].append(_Score(said.id, said.patient, sum(scores) / len(scores)))
    for said, _, final, overlap in chain.from_iterable(references.values()):
        if overlap or said.choice:
            score = _headline(question, overlap) if overlap else float(said.choice == final)
            by_reader[said.reader].append(_Score(said.id, said.patient, score))
    return by_reader


def _alike_in_pairs(
    question: Question, shared: list[list[Said]]
) -> Iterator[tuple[Said, Said, float]]:
    if question.kind == Kind.CHOICE:
        pairs = (pair for panel in shared for pair in combinations(panel, 2))
        return ((a, b, float(a.choice == b.choice)) for a, b in pairs)
    return ((a, b, _headline(question, overlap)) for a, b, overlap in drawn_pairs(question, shared))


def _headline(question: Question, overlap: Overlap) -> float:
    return overlap.dice if question.kind == Kind.MASK else overlap.iou


def _drift(scores: Sequence[_Score]) -> tuple[Figure, list[Period]]:
    """Readings are numbered in the order in which they were made."""
    result = drift(np.array([s.agreement for s in scores]), numbered(s.patient for s in scores))
    spans = [
        (scores[period.first].reading, scores[period.last].reading) for period in result.periods
    ]
    ends = Reading.objects.filter(pk__in=[reading for span in spans for reading in span])
    made = dict(ends.values_list("pk", "created_at"))
    return result.change, [
        Period(made[first], made[last], period.last - period.first + 1, period.agreement)
        for period, (first, last) in zip(result.periods, spans, strict=True)
    ]
