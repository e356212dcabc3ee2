"""How well the readers of a question agree: overall, per option and per pair of readers."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from django.db.models import Count, Q

from ml.agreement.coefficients import choice_agreement
from ml.agreement.drawings import Overlap, drawing_agreement
from ml.agreement.pairs import between_readers
from ml.agreement.ratings import Ratings, numbered
from ml.answers import Kind
from ml.messages import Message
from server.labeling.dashboard.scope import Scope
from server.labeling.dashboard.sources import drawn_pairs, panels, ratings_of
from server.labeling.dashboard.statistics import Figures, Measured, Statistic, figures_of
from server.labeling.models import Seat

# A crowd has thousands of pairs, each with too few items in common to say anything.
MOST_PAIRED_READERS = 40


@dataclass(frozen=True, slots=True)
class Agreement:
    overall: Measured
    options: dict[str, Figures]
    pairs: dict[tuple[str, str], Measured]


@dataclass(frozen=True, slots=True)
class Basis:
    """What the figures rest on, and what they leave out."""

    hidden: int
    """Cases, where the rest counts readings."""
    readings: int
    cannot_assess: int
    with_proposal: int
    accepted_proposal: int
    imported: int
    left_out: int
    """Asked for because of other answers."""
    uneven_import: bool
    """Some photos came with more readers than others, which no file says the reason for."""

    def notes(self) -> list[Message]:
        """What a paper has to say beside the figures."""
        counted = (
            (
                self.hidden,
                Message(
                    "Photos left out because you may still read them: {count}.", count=self.hidden
                ),
            ),
            (
                self.left_out,
                Message(
                    "Tie-breaking readings and re-reads, left out: {count}.", count=self.left_out
                ),
            ),
            (
                self.cannot_assess,
                Message(
                    'Readings of "cannot assess", treated as missing: {count}.',
                    count=self.cannot_assess,
                ),
            ),
            (
                self.with_proposal,
                Message(
                    "Readings made with a model's proposal in view: {count} of {readings}.",
                    count=self.with_proposal,
                    readings=self.readings,
                ),
            ),
            (
                self.uneven_import,
                Message(
                    "Some imported photos have more readers than others. If the further readers "
                    "were asked because the first differed, these figures are biased: draw a "
                    "random sample, and report that."
                ),
            ),
        )
        return [note for count, note in counted if count]


class Compared(NamedTuple):
    case: int
    patient: int
    overlap: Overlap


def question_agreement(scope: Scope) -> Agreement:
    if scope.question.kind == Kind.CHOICE:
        return rated_agreement(ratings_of(scope.question, scope.counted))
    by_pair: dict[tuple[str, str], list[Compared]] = defaultdict(list)
    everything = []
    for a, b, overlap in drawn_pairs(scope.question, panels(scope.counted)):
        everything.append(compared := Compared(a.case, a.patient, overlap))
        by_pair[min(a.reader, b.reader), max(a.reader, b.reader)].append(compared)
    return Agreement(
        measure_drawings(everything),
        {},
        {readers: measure_drawings(by_pair[readers]) for readers in sorted(by_pair)},
    )


def rated_agreement(ratings: Ratings) -> Agreement:
    result = choice_agreement(ratings)
    paired = between_readers(ratings) if len(ratings.readers) <= MOST_PAIRED_READERS else {}
    pairs = {readers: Measured.of(pair) for readers, pair in paired.items()}
    figures = figures_of(result)
    if len(pairs) == 1:
        # Cohen's kappa describes a whole study only when the study has two readers.
        (only,) = pairs.values()
        figures = only.figures | figures
    overall = Measured(result.items, {name: figures[name] for name in Statistic if name in figures})
    return Agreement(overall, {one.option: figures_of(one) for one in result.options}, pairs)


def measure_drawings(compared: Sequence[Compared]) -> Measured:
    cases, patients = numbered(c.case for c in compared), numbered(c.patient for c in compared)
    return Measured.of(drawing_agreement([c.overlap for c in compared], cases, patients))


def basis(scope: Scope) -> Basis:
    counts = scope.counted.aggregate(
        counted=Count("pk"),
        unable=Count("pk", filter=Q(cannot_assess=True)),
        aided=Count("proposal"),
        unchanged=Count("pk", filter=Q(accepted=True)),
        brought=Count("pk", filter=Q(imported=True)),
        regular=Count("pk", filter=Q(seat__kind=Seat.Kind.REGULAR)),
    )
    imported = scope.counted.filter(imported=True).values("seat__case").annotate(n=Count("pk"))
    sizes = imported.filter(n__gt=1).values_list("n", flat=True)
    return Basis(
        hidden=scope.hidden(),
        readings=counts["counted"],
        cannot_assess=counts["unable"],
        with_proposal=counts["aided"],
        accepted_proposal=counts["unchanged"],
        imported=counts["brought"],
        left_out=scope.readings.filter(seat__kind=Seat.Kind.REGULAR).count() - counts["regular"],
        uneven_import=counts["brought"] > 0 and len(set(sizes)) > 1,
    )
