"""Comparing new drawings in a worker, so that a dashboard finds nearly all of that done."""

import time
from collections import defaultdict
from dataclasses import dataclass

from django.db.models import Exists, OuterRef, Q, QuerySet

from ml.answers import Kind
from server.labeling.dashboard.matches import all_matches
from server.labeling.dashboard.scope import Scope
from server.labeling.models import Case, CaseQuerySet, Comparison, Label, Reading, Seat
from server.patients.models import Purpose
from server.studies.models import Question

# Readings, and labels, that are looked through at a time.
WINDOW = 500
SECONDS_A_TURN = 1.0


@dataclass(frozen=True)
class _SomeCases(Scope):
    ids: tuple[int, ...] = ()

    @property
    def consented(self) -> CaseQuerySet:
        return Case.objects.filter(pk__in=self.ids).consented_to(Purpose.LABEL)


class Comparer:
    """Goes once through all readings and labels. What it misses, a dashboard compares itself."""

    def __init__(self) -> None:
        self._passed: dict[type[Reading | Label], int] = {Reading: 0, Label: 0}

    def __call__(self) -> None:
        until = time.monotonic() + SECONDS_A_TURN
        while self._compare_next() and time.monotonic() < until:
            pass

    def _compare_next(self) -> bool:
        """False when there was nothing new."""
        before, cases = dict(self._passed), defaultdict(set)
        readings = Reading.objects.current().filter(
            Q(seat__case__votes__gt=1) | ~Q(seat__kind=Seat.Kind.REGULAR),
            ~_compared("reading"),
            ~_compared("other"),
            pk__range=self._next_window(Reading),
        )
        labels = Label.objects.filter(~_compared("label"), pk__range=self._next_window(Label))
        for question, case in (*_drawn(readings, "seat__case"), *_drawn(labels, "case")):
            cases[question].add(case)
        for found in Question.objects.filter(pk__in=cases):
            all_matches(_SomeCases(found, None, ids=tuple(cases[found.pk])))
        return self._passed != before

    def _next_window(self, table: type[Reading | Label]) -> tuple[int, int]:
        passed = self._passed[table]
        ids = table.objects.filter(pk__gt=passed).order_by("pk").values_list("pk", flat=True)
        self._passed[table] = max(ids[:WINDOW], default=passed)
        return passed + 1, self._passed[table]


def _compared(side: str) -> Exists:
    return Exists(Comparison.objects.filter(**{side: OuterRef("pk")}))


def _drawn(rows: QuerySet[Reading] | QuerySet[Label], case: str) -> list[tuple[int, int]]:
    """The question and the case of each."""
    drawings = rows.exclude(**{f"{case}__question__kind": Kind.CHOICE})
    return list(drawings.values_list(f"{case}__question", case))
