"""Readings as arrays, without their masks and boxes. One query serves a whole dashboard."""

from dataclasses import dataclass
from itertools import chain
from typing import Any, Self

import numpy as np
from django.db.models import Case, F, OuterRef, Q, QuerySet, Subquery, Value, When
from django.db.models.functions import Coalesce
from numpy.typing import NDArray

from ml.agreement.bootstrap import Floats, Ints
from ml.agreement.ratings import Ratings
from ml.answers import Kind
from server.accounts.models import User
from server.labeling.models import Reading, Seat
from server.studies.models import Question

Flags = NDArray[np.bool_]


@dataclass(frozen=True)
class Said:
    """Readings, in the order of their cases and seats. Each field has a value per reading."""

    id: Ints
    seat: Ints
    case: Ints
    patient: Ints
    reader: Ints
    option: Ints
    """The place among the question's options, or -1."""
    seconds: Floats
    """Of the first revision, since a correction takes less than a reading does. May be NaN."""
    cannot_assess: Flags
    imported: Flags
    aided: Flags
    accepted: Flags
    regular: Flags
    reference: Flags
    counted: Flags
    this_round: Flags
    confirmed: Flags
    """The case has more to go by than one reading."""
    standard: Ints
    """The id of what it is set against, or 0: the final label, or a repeat's first reading."""
    standard_option: Ints

    def __len__(self) -> int:
        return len(self.id)

    def __getitem__(self, rows: Flags | Ints) -> Self:
        return type(self)(**{name: column[rows] for name, column in vars(self).items()})

    def panels(self, among: Flags, fewest: int = 2) -> Self:
        """The marked readings, of the cases that at least `fewest` of them could assess."""
        rows = np.flatnonzero(among & ~self.cannot_assess)
        _, case_of, sizes = np.unique(self.case[rows], return_inverse=True, return_counts=True)
        return self[rows[sizes[case_of] >= fewest]]

    def pairs(self) -> tuple[Ints, Ints]:
        """The rows of every two readings of one case, the earlier seat first."""
        pairs, apart = [np.empty((2, 0), np.int64)], 1
        while len(first := np.flatnonzero(self.case[:-apart] == self.case[apart:])):
            pairs.append(np.stack([first, first + apart]))
            apart += 1
        first, second = np.hstack(pairs)
        return first, second

    def names(self) -> dict[int, str]:
        """The readers' names by their ids, in the order of the names."""
        users = User.objects.filter(pk__in=np.unique(self.reader).tolist())
        return dict(sorted(users.values_list("pk", "username"), key=lambda user: user[1]))


def against_finals(question: Question, readings: QuerySet[Reading], counted: Q) -> Said:
    """Each with its case's final label as the standard."""
    label = "seat__case__label"
    final = _option(question, f"{label}__choice")
    return _said(question, readings, counted, Coalesce(label, 0), final)


def repeats_among(question: Question, readings: QuerySet[Reading]) -> Said:
    """Each with the reader's first answer as the standard, if they could assess the photo then."""
    original = Reading.objects.current().filter(
        seat__case=OuterRef("seat__case"),
        seat__reader=OuterRef("seat__reader"),
        seat__kind=Seat.Kind.REGULAR,
    )
    first = original.annotate(option=_option(question, "choice")).order_by("seat__round")[:1]
    repeats = readings.filter(seat__kind=Seat.Kind.REPEAT)
    assessed = repeats.alias(unable=Subquery(first.values("cannot_assess"))).filter(unable=False)
    standard, option = Subquery(first.values("pk")), Subquery(first.values("option"))
    return _said(question, assessed, Q(Value(False)), standard, option)


def _said(
    question: Question, readings: QuerySet[Reading], counted: Q, standard: Any, standard_option: Any
) -> Said:
    first = Reading.objects.filter(seat=OuterRef("seat"), revision=1)
    seconds = Case(When(revision=1, then="seconds"), default=Subquery(first.values("seconds")))
    numbers = {
        "id": "pk",
        "seat": "seat",
        "case": "seat__case",
        "patient": "seat__case__photo__patient",
        "reader": "seat__reader",
        "option": _option(question, "choice"),
        "standard": standard,
        "standard_option": standard_option,
    }
    flags: dict[str, Any] = {
        "cannot_assess": Q(cannot_assess=True),
        "imported": Q(imported=True),
        "aided": Q(proposal__isnull=False),
        "accepted": Q(accepted=True),
        "regular": Q(seat__kind=Seat.Kind.REGULAR),
        "reference": Q(seat__kind=Seat.Kind.REFERENCE),
        "counted": counted,
        "this_round": Q(seat__round=F("seat__case__round")),
        "confirmed": Q(seat__case__votes__gt=1) | Q(seat__case__adjudication__isnull=False),
    }
    layout = [*((name, int) for name in numbers), *((name, bool) for name in flags)]
    rows = readings.values_list(*numbers.values(), *flags.values(), seconds)
    table = as_array(rows, np.dtype([*layout, ("seconds", float)]))
    order = np.lexsort((table["seat"], table["case"]))
    return Said(**{name: table[name][order] for name in (*numbers, *flags, "seconds")})


def as_array(rows: QuerySet[Any, Any], layout: np.dtype[Any]) -> NDArray[Any]:
    """Rows of numbers as the database gives them: Django's conversions cost as much as it does."""
    return np.fromiter(chain.from_iterable(rows.query.get_compiler(rows.db).execute_sql()), layout)


def _option(question: Question, column: str) -> Case | Value:
    if question.kind != Kind.CHOICE:
        return Value(-1)
    keys = enumerate(option.key for option in question.options)
    return Case(*(When(Q(**{column: key}), then=place) for place, key in keys), default=-1)


def ratings_of(question: Question, panels: Said) -> Ratings:
    """An item is a case's id."""
    cases, starts, item = np.unique(panels.case, return_index=True, return_inverse=True)
    readers, reader = np.unique(panels.reader, return_inverse=True)
    names, (options, places) = panels.names(), options_in_use(question, panels.option)
    return Ratings(
        items=tuple(map(str, cases.tolist())),
        readers=tuple(names[pk] for pk in readers.tolist()),
        options=tuple(options),
        item=item,
        reader=reader,
        option=places[panels.option],
        patient=panels.patient[starts],
        ordered=question.ordered,
    )


def options_in_use(question: Question, used: Ints) -> tuple[list[str], Ints]:
    """AC1 and the weights depend on how many options there are, so a retired one needs a use.

    Gives their keys, and for each of the question's options its place among those, or -1.
    """
    keys = [
        option.key
        for place, option in enumerate(question.options)
        if not option.retired or place in used
    ]
    return keys, np.array([keys.index(o.key) if o.key in keys else -1 for o in question.options])
