"""Readings as light rows, streamed so that a study's masks are never all in memory."""

import json
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from django.db.models import Count, F, QuerySet, Subquery, TextField, Value
from django.db.models.functions import Cast

from ml.agreement.ratings import Ratings
from ml.answers import Answer, CannotAssess, Choice, from_json
from server.labeling.models import Reading
from server.studies.models import Question


class Said(NamedTuple):
    """A reading. Answers stay JSON text until needed, since most choices are the same few."""

    case: int
    patient: int
    id: int
    reader: str
    text: str
    other_text: str

    @property
    def answer(self) -> Answer:
        return _parse(self.text)

    @property
    def other(self) -> Answer:
        """The answer that `stream` was asked to set against this one."""
        return _parse(self.other_text)


def stream(readings: QuerySet[Reading], against: F | Subquery | None = None) -> Iterator[Said]:
    rows = readings.order_by("seat__case", "seat").values_list(
        "seat__case",
        "seat__case__photo__patient",
        "pk",
        "seat__reader__username",
        Cast("answer", TextField()),
        Cast(against, TextField()) if against else Value(""),
    )
    return map(Said._make, rows.iterator(chunk_size=500))


def panels(readings: QuerySet[Reading], fewest: int = 2) -> Iterator[list[Said]]:
    """The readings of each case that at least `fewest` readers could assess."""
    shared = readings.values("seat__case").annotate(count=Count("pk")).filter(count__gte=fewest)
    rows = stream(readings.filter(seat__case__in=shared.values("seat__case")))
    for _, of_case in groupby(rows, attrgetter("case")):
        panel = [said for said in of_case if not isinstance(said.answer, CannotAssess)]
        if len(panel) >= fewest:
            yield panel


def ratings_of(question: Question, readings: QuerySet[Reading], fewest: int = 2) -> Ratings:
    """The choices of `panels`. An item is a case's id."""
    rows, patients = [], {}
    for panel in panels(readings, fewest):
        case = str(panel[0].case)
        patients[case] = panel[0].patient
        for said in panel:
            if isinstance(answer := said.answer, Choice):
                rows.append((case, said.reader, answer.option))
    options = option_keys(question, used={option for _, _, option in rows})
    return Ratings.from_rows(rows, options, patients=patients, ordered=question.ordered)


def option_keys(question: Question, used: set[str]) -> list[str]:
    """AC1 and the weights depend on how many options there are, so a retired one needs a use."""
    return [option.key for option in question.options if not option.retired or option.key in used]


@lru_cache(maxsize=32)
def _parse(text: str) -> Answer:
    return from_json(json.loads(text))
