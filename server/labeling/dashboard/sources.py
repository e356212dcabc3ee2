"""Readings as light rows, without their masks and boxes."""

from collections.abc import Iterable
from itertools import combinations, groupby
from operator import attrgetter
from typing import NamedTuple

from django.db.models import QuerySet

from ml.agreement.drawings import Overlap
from ml.agreement.ratings import Ratings
from server.labeling.dashboard.comparisons import between_readings
from server.labeling.models import Reading
from server.studies.models import Question


class Said(NamedTuple):
    """A reading."""

    case: int
    patient: int
    id: int
    reader: str
    choice: str
    cannot_assess: bool


SAID = (
    *("seat__case", "seat__case__photo__patient", "pk", "seat__reader__username"),
    *("choice", "cannot_assess"),
)


def panels(readings: QuerySet[Reading], fewest: int = 2) -> list[list[Said]]:
    """The readings of each case that at least `fewest` readers could assess."""
    rows = readings.filter(cannot_assess=False).order_by("seat__case", "seat").values_list(*SAID)
    by_case = (list(panel) for _, panel in groupby(map(Said._make, rows), attrgetter("case")))
    return [panel for panel in by_case if len(panel) >= fewest]


def drawn_pairs(
    question: Question, shared: Iterable[list[Said]]
) -> list[tuple[Said, Said, Overlap]]:
    """Every two readings of each panel, with their overlap."""
    pairs = [pair for panel in shared for pair in combinations(panel, 2)]
    overlaps = between_readings(question, [(a.id, b.id) for a, b in pairs])
    return [(a, b, overlap) for a, b in pairs if (overlap := overlaps.get((a.id, b.id)))]


def ratings_of(question: Question, readings: QuerySet[Reading], fewest: int = 2) -> Ratings:
    """The choices of `panels`. An item is a case's id."""
    rows, patients = [], {}
    for panel in panels(readings, fewest):
        case = str(panel[0].case)
        patients[case] = panel[0].patient
        rows += [(case, said.reader, said.choice) for said in panel]
    options = option_keys(question, used={option for _, _, option in rows})
    return Ratings.from_rows(rows, options, patients=patients, ordered=question.ordered)


def option_keys(question: Question, used: set[str]) -> list[str]:
    """AC1 and the weights depend on how many options there are, so a retired one needs a use."""
    return [option.key for option in question.options if not option.retired or option.key in used]
