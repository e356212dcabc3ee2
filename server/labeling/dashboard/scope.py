"""Which cases and readings a dashboard may speak of."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from django.db.models import Exists, Min, OuterRef, Q

from server.labeling.blinding import hidden_from, visible
from server.labeling.dashboard.sources import Said, against_finals
from server.labeling.models import Case, CaseQuerySet, Reading, Reveal, Seat
from server.labeling.models.readings import ReadingQuerySet
from server.patients.models import Purpose
from server.studies.models import Member, Question

# On readings that were asked for regardless of other answers.
ASKED_ANYWAY = (Q(seat__unconditional=True) | Q(seat__case__sampled=True)) & ~Q(
    seat__kind=Seat.Kind.REPEAT
)


class Subset(StrEnum):
    ALL = "all"
    SAMPLE = "sample"
    UNAIDED = "unaided"


@dataclass(frozen=True)
class Scope:
    """One question as one person may see it. The command line has no viewer, and sees all."""

    question: Question
    viewer: Member | None
    subset: Subset = Subset.ALL

    @property
    def consented(self) -> CaseQuerySet:
        return Case.objects.filter(question=self.question).consented_to(Purpose.LABEL)

    @property
    def cases(self) -> CaseQuerySet:
        """Every figure comes from these alone: even a total can give away a colleague's answer."""
        cases = visible(self.consented, self.viewer)
        return cases.filter(sampled=True) if self.subset == Subset.SAMPLE else cases

    def hidden(self) -> int:
        """How many cases are left out because the viewer may still read them."""
        return self.consented.filter(hidden_from(self.viewer)).count()

    @property
    def readings(self) -> ReadingQuerySet:
        """The latest revision from every seat."""
        readings = Reading.objects.current().filter(seat__case__in=self.cases)
        return readings.filter(proposal=None) if self.subset == Subset.UNAIDED else readings

    @cached_property
    def said(self) -> Said:
        """`readings`, loaded."""
        return against_finals(self.question, self.readings, self._counted())

    def _counted(self) -> Q:
        """The condition that a reading counts toward agreement.

        A later round exists only because of the first one's answers, so it never does.
        """
        counts = ASKED_ANYWAY & Q(seat__round=1)
        # In the sample, a tie-breaker's reading counts only once that reader has worked through the
        # sample as far as it. Until then they have read its hard photos and not its easy ones.
        extra = Seat.objects.filter(
            case__in=self.cases.filter(sampled=True), unconditional=False, revision__gt=0
        )
        for reader in extra.values_list("reader", flat=True).distinct():
            unread = self.cases.filter(~done_with(reader), sampled=True, example=False)
            if (reached := unread.aggregate(rank=Min("rank"))["rank"]) is not None:
                counts &= ~Q(
                    seat__reader=reader, seat__unconditional=False, seat__case__rank__gte=reached
                )
        return counts


def done_with(reader_id: int) -> Q:
    """The condition that a reader has answered or skipped a case in this round, or given it up."""
    seats = Seat.objects.filter(
        Q(revision__gt=0) | Q(skipped=True),
        ~Q(kind=Seat.Kind.REPEAT),
        case=OuterRef("pk"),
        round=OuterRef("round"),
        reader_id=reader_id,
    )
    return Exists(seats) | Exists(Reveal.objects.filter(case=OuterRef("pk"), user_id=reader_id))
