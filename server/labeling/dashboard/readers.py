"""Each reader against the final labels, the hidden checks, their colleagues and the clock."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import combinations
from statistics import fmean
from typing import NamedTuple

import numpy as np
from django.db.models import Count, Exists, F, OuterRef, Q, Subquery

from ml.agreement.bootstrap import Figure
from ml.agreement.drawings import compare
from ml.agreement.habits import drift, pace
from ml.agreement.overlap import similarity
from ml.agreement.pairs import pair_agreement
from ml.agreement.ratings import numbered
from ml.answers import CannotAssess, Choice, Kind
from server.labeling.dashboard.agreement import Compared, measure_drawings
from server.labeling.dashboard.scope import Scope
from server.labeling.dashboard.sources import Said, option_keys, panels, stream
from server.labeling.dashboard.statistics import Measured
from server.labeling.models import Reading, Seat
from server.studies.models import Question

_FINAL = F("seat__case__label__answer")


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


class _Record:
    """One reader's answers, each set against another answer and reduced to what is kept of that."""

    def __init__(self, question: Question) -> None:
        self._question, self._rule = question, question.rule
        self._choices: list[tuple[int, str, str]] = []
        self._drawings: list[Compared] = []
        self._unable: Counter[str] = Counter()

    def add(self, said: Said) -> None:
        match said.other, said.answer:
            case Choice(other), Choice(given):
                self._choices.append((said.patient, other, given))
            case Choice(other), CannotAssess():
                self._unable[other] += 1
            case (CannotAssess(), _) | (_, CannotAssess()):
                pass
            case drawn:
                self._drawings.append(
                    Compared(said.case, said.patient, compare(self._rule, *drawn))
                )

    def measured(self) -> Measured:
        if self._question.kind != Kind.CHOICE:
            return measure_drawings(self._drawings)
        index = {option: number for number, option in enumerate(self._options())}
        rows = [(index[other], index[given], patient) for patient, other, given in self._choices]
        others, given, patients = np.array(rows, dtype=np.int64).reshape(-1, 3).T
        return Measured.of(
            pair_agreement(others, given, patients, len(index), ordered=self._question.ordered)
        )

    def confusion(self) -> Confusion | None:
        if self._question.kind != Kind.CHOICE:
            return None
        options, cells = self._options(), Counter(choice[1:] for choice in self._choices)
        counts = [[cells[final, given] for given in options] for final in options]
        return Confusion(options, counts, [self._unable[final] for final in options])

    def _options(self) -> list[str]:
        used = {option for choice in self._choices for option in choice[1:]}
        return option_keys(self._question, used | set(self._unable))


def reader_quality(scope: Scope) -> list[ReaderQuality]:
    with_final = Q(seat__case__label__isnull=False)
    # A final that is one reading and nothing more would always prove that reading right.
    confirmed = Q(seat__case__votes__gt=1) | Q(seat__case__adjudication__isnull=False)
    regular = scope.counted.filter(with_final, confirmed, seat__kind=Seat.Kind.REGULAR)
    finals = _records(scope, stream(regular, _FINAL))
    slipped = scope.readings.filter(with_final, seat__kind=Seat.Kind.REFERENCE)
    references = _records(scope, stream(slipped, _FINAL))
    repeats = _records(scope, _repeats(scope))
    scores = _scores(panels(scope.counted), stream(slipped, _FINAL))
    times = _times(scope)
    tallies = scope.readings.values_list("seat__reader__username").annotate(
        count=Count("pk"),
        unable=Count("pk", filter=Q(answer__has_key="cannot_assess")),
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
            finals[name].measured(),
            finals[name].confusion(),
            repeats[name].measured(),
            references[name].measured(),
            *_drift(sorted(scores[name])),
        )
        for name, count, unable, aided, unchanged in sorted(tallies)
    ]


def _records(scope: Scope, rows: Iterable[Said]) -> dict[str, _Record]:
    records: dict[str, _Record] = defaultdict(lambda: _Record(scope.question))
    for said in rows:
        records[said.reader].add(said)
    return records


def _repeats(scope: Scope) -> Iterable[Said]:
    originals = Reading.objects.current().filter(
        seat__case=OuterRef("seat__case"),
        seat__reader=OuterRef("seat__reader"),
        seat__kind=Seat.Kind.REGULAR,
    )
    repeats = scope.readings.filter(Exists(originals), seat__kind=Seat.Kind.REPEAT)
    return stream(repeats, Subquery(originals.order_by("seat__round").values("answer")[:1]))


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


def _scores(shared: Iterable[list[Said]], references: Iterable[Said]) -> dict[str, list[_Score]]:
    """How well each reading agrees with the colleagues on its case, or with a reference's label."""
    scores = defaultdict(list)
    for panel in shared:
        alike = defaultdict(list)
        for a, b in combinations(panel, 2):
            score = similarity(a.answer, b.answer)
            alike[a.id].append(score)
            alike[b.id].append(score)
        for said in panel:
            scores[said.reader].append(_Score(said.id, said.patient, fmean(alike[said.id])))
    for said in references:
        if not isinstance(said.answer, CannotAssess):
            score = similarity(said.answer, said.other)
            scores[said.reader].append(_Score(said.id, said.patient, score))
    return scores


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
