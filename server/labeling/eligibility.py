"""Which cases a reader may be asked."""

from datetime import datetime

from django.db.models import Exists, F, Func, OuterRef, Q, Subquery
from django.utils import timezone

from server.labeling.blinding import revealed_to
from server.labeling.models import Case, CaseQuerySet, Seat
from server.labeling.proposals import ready_for_readers
from server.patients.models import Purpose
from server.studies.models import Member, Question


class Desk:
    """A reader's view of a study at one moment: their questions, and the cases open to them."""

    def __init__(self, member: Member) -> None:
        self.member = member
        self.now: datetime = timezone.now()
        asked = member.study.questions.filter(answered_by__in=member.roles, retired=False)
        self.questions: dict[int, Question] = {question.pk: question for question in asked}
        # Whoever draws the mask sees the whole photo anyway, and must not be shown its consensus.
        self._bounds = {
            question.within_id
            for question in self.questions.values()
            if question.hide_outside and question.within_id not in self.questions
        }

    def bound(self, question: Question) -> int | None:
        """The mask question outside of which the reader sees nothing while answering this one."""
        return question.within_id if question.within_id in self._bounds else None

    def consented(self) -> CaseQuerySet:
        """The cases of the reader's questions that they have not given up."""
        cases = Case.objects.filter(question__in=self.questions).consented_to(Purpose.LABEL)
        return cases.exclude(revealed_to(self.member))

    def unread(self) -> CaseQuerySet:
        """Those that the reader has not answered or skipped in this round, and does not hold."""
        dealt_with = (
            Seat.objects.filter(
                case=OuterRef("pk"), round=OuterRef("round"), reader_id=self.member.user_id
            )
            .exclude(kind=Seat.Kind.REPEAT)
            .filter(Q(revision__gt=0) | Q(skipped=True) | Q(lease_until__gt=self.now))
        )
        return self.consented().exclude(Exists(dealt_with))

    def showable(self) -> Q:
        """The condition that a case's picture can be made: any mask that bounds it exists.

        A case whose proposal waits for a mask waits with it.
        """
        condition = ready_for_readers(self.questions.values(), self.now)
        for mask in self._bounds:
            known = Case.objects.filter(photo=OuterRef("photo"), question=mask).final_or_proposed()
            bounded = [pk for pk, question in self.questions.items() if question.within_id == mask]
            condition &= ~Q(question__in=bounded) | Q(Exists(known))
        return condition

    def vacant(self) -> Q:
        """The condition that a case wants more readers than hold it now."""
        leases = Seat.objects.filter(
            case=OuterRef("pk"), number__isnull=False, lease_until__gt=self.now
        )
        held = Subquery(leases.values(count=Func(F("pk"), function="COUNT")))
        return Q(wanted__gt=0) & Q(wanted__gt=held)

    def askable(self) -> CaseQuerySet:
        return self.unread().filter(self.showable())
