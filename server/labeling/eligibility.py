"""Which cases a reader may be asked."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

from django.db.models import Exists, F, Func, OuterRef, Q, QuerySet, Subquery, TextField, Value
from django.db.models.functions import Concat, StrIndex
from django.db.models.lookups import GreaterThan
from django.utils import timezone

from server.config.prepared import prepared
from server.labeling.blinding import given_up_by
from server.labeling.models import Case, CaseQuerySet, Seat
from server.labeling.proposals import about_to_be_proposed, waits_for_mask
from server.patients.models import Purpose
from server.studies.models import Member, Question
from server.studies.questions import questions_of

_Arguments = ParamSpec("_Arguments")
_Row = TypeVar("_Row")


@dataclass(frozen=True, slots=True)
class Remit:
    """What eligibility needs of a reader's questions. Pairs are ids of a question and its mask."""

    study: int
    questions: tuple[int, ...]
    # The picture is blanked outside the mask.
    bounded: tuple[tuple[int, int], ...]
    # The proposal is found inside the mask.
    waiting: tuple[tuple[int, int], ...]


@dataclass
class Eligibility:
    """The cases that are open to a reader at one moment."""

    remit: Remit
    reader: int
    now: datetime

    def consented(self) -> CaseQuerySet:
        """The cases of the reader's questions that they have not given up."""
        cases = Case.objects.filter(question__in=self.remit.questions)
        return cases.consented_to(Purpose.LABEL).exclude(given_up_by(self.reader))

    def unread(self) -> CaseQuerySet:
        """Those that the reader has not answered or skipped in this round, and does not hold."""
        dealt_with = (
            Seat.objects.filter(case=OuterRef("pk"), round=OuterRef("round"), reader_id=self.reader)
            .exclude(kind=Seat.Kind.REPEAT)
            .filter(Q(revision__gt=0) | Q(skipped=True) | Q(lease_until__gt=self.now))
        )
        # The votes say nothing that the seats do not, but cost far less to look at, which counts
        # for a reader who is thousands of photos ahead of the others.
        own_vote = Concat(Value(","), self.reader, Value(","), output_field=TextField())
        unvoted = self.consented().exclude(GreaterThan(StrIndex("voters", own_vote), 0))
        return unvoted.exclude(Exists(dealt_with))

    def showable(self) -> Q:
        """The condition that a case's picture can be made: any mask that bounds it exists.

        A case whose proposal waits for a mask waits with it.
        """
        condition = Q()
        for question, mask in self.remit.waiting:
            condition &= ~about_to_be_proposed(question, mask, self.now)
        for question, mask in self.remit.bounded:
            known = Case.objects.filter(photo=OuterRef("photo"), question=mask).final_or_proposed()
            condition &= ~Q(question=question) | Q(Exists(known))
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


class Desk(Eligibility):
    """A member's eligibility now, with the questions that they answer."""

    def __init__(self, member: Member) -> None:
        self.member = member
        self.questions: dict[int, Question] = {
            question.pk: question
            for question in questions_of(member.study_id)
            if question.answered_by in member.roles and not question.retired
        }
        within = [(one, mask) for one in self.questions.values() if (mask := one.within_id)]
        # Whoever draws the mask sees the whole photo anyway, and must not be shown its consensus.
        bounds = {mask for one, mask in within if one.hide_outside and mask not in self.questions}
        remit = Remit(
            member.study_id,
            tuple(self.questions),
            bounded=tuple((one.pk, mask) for one, mask in within if mask in bounds),
            waiting=tuple((one.pk, mask) for one, mask in within if waits_for_mask(one)),
        )
        super().__init__(remit, member.user_id, timezone.now())

    def bound(self, question: Question) -> int | None:
        """The mask question outside of which the reader sees nothing while answering this one."""
        bounds = {mask for _, mask in self.remit.bounded}
        return question.within_id if question.within_id in bounds else None


def prepared_for_readers(
    build: Callable[Concatenate[Eligibility, _Arguments], QuerySet[Any, _Row]],
) -> Callable[Concatenate[Eligibility, _Arguments], list[_Row]]:
    """As `prepared`. All readers of the same questions share the compiled query."""
    run: Any = prepared(
        lambda remit, reader, now, *rest: build(Eligibility(remit, reader, now), *rest)  # type: ignore[call-arg]
    )
    return wraps(build)(lambda desk, *rest: run(desk.remit, desk.reader, desk.now, *rest))  # type: ignore[return-value]
