"""Giving each reader their next photos, under short leases."""

from datetime import datetime

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.utils import timezone

from server.config.prepared import prepared
from server.config.statements import insert
from server.labeling import seats
from server.labeling.assigning import assign
from server.labeling.consensus import URGENT
from server.labeling.eligibility import Desk, Eligibility, prepared_for_readers
from server.labeling.hidden_checks import offer_hidden_check
from server.labeling.models import Assignment, Case, Seat
from server.labeling.proposals import proposable
from server.studies.models import Member, Question, Role


def next_assignments(desk: Desk, count: int) -> list[int]:
    """The ids of the reader's next `count` assignments. Those already held come first, renewed."""
    held = _renew(desk)
    while len(held) < count and (offered := _offer(desk)):
        if offered not in held:
            held.append(offered)
    return held[:count]


@transaction.atomic
def leave(member: Member) -> None:
    """Let others take the reader's photos now. What nobody takes is still theirs on return."""
    leases = _leases(member.user_id).filter(case__study=member.study_id)
    Case.objects.filter(pk__in=leases.values("case")).lock()
    leases.update(lease_until=timezone.now())


def _leases(reader: int) -> QuerySet[Seat]:
    return Seat.objects.filter(reader=reader, lease_until__isnull=False)


def _renew(desk: Desk) -> list[int]:
    held = _held(desk)
    # Renewing only what is half spent spares most requests a write.
    if due := [seat for seat, until, _ in held if until and until < desk.now + seats.LEASE / 2]:
        _extend(desk, due)
        held = _held(desk)
    return sorted({assignment for _, _, assignment in held if assignment})


@prepared_for_readers
def _held(desk: Eligibility) -> QuerySet[Seat, tuple[int, datetime | None, int | None]]:
    still_open = desk.consented().filter(desk.showable(), pk=OuterRef("case"))
    held = _leases(desk.reader).filter(Exists(still_open))
    return held.values_list("pk", "lease_until", "assignment")


@transaction.atomic
def _extend(desk: Desk, seat_ids: list[int]) -> None:
    Case.objects.filter(seats__in=seat_ids).lock()
    leases = Seat.objects.filter(pk__in=seat_ids, lease_until__isnull=False)
    # A reader who comes back gets what a model has proposed in the meantime.
    proposal = _with_proposal_to_show().filter(pk=OuterRef("case")).values("proposal")
    lapsed = leases.filter(kind=Seat.Kind.REGULAR, lease_until__lte=desk.now)
    lapsed.update(proposal=Coalesce(Subquery(proposal), "proposal"))
    leases.update(lease_until=desk.now + seats.LEASE)


def _with_proposal_to_show() -> QuerySet[Case]:
    return Case.objects.filter(proposable(), question__show_proposals=True, sampled=False)


def _offer(desk: Desk) -> int | None:
    while first := _first_in_line(desk):
        question = desk.questions[first.question_id]
        # Another reader may get there first, and then the next case is first in line.
        if assignment := offer_hidden_check(desk, question) or _lease(desk, first, question):
            return assignment.pk
    return None


def _first_in_line(desk: Desk) -> Case | None:
    """Cases one reading from final, then the lead's sample, then the rest."""
    roles = {Role(question.answered_by) for question in desk.questions.values()}
    heads = [head for role in roles for head in _first_vacant(desk, role)]
    best = min(heads, key=lambda case: (case.priority, case.rank), default=None)
    if best and best.priority == URGENT:
        return best
    return next(iter(_first_sampled(desk)), best)


@prepared_for_readers
def _first_vacant(desk: Eligibility, role: Role) -> QuerySet[Case]:
    vacant = desk.askable().filter(desk.vacant(), study=desk.remit.study, role=role)
    return vacant.order_by("priority", "rank")[:1]


@prepared_for_readers
def _first_sampled(desk: Eligibility) -> QuerySet[Case]:
    return desk.askable().filter(sampled=True).order_by("rank")[:1]


@transaction.atomic
def _lease(desk: Desk, first: Case, question: Question) -> Assignment | None:
    """Seat the reader at each open case of the photo that shows the same picture as `first`."""
    bound = desk.bound(question)
    together = tuple(pk for pk, other in desk.questions.items() if desk.bound(other) == bound)
    _lock(first.photo_id, together)
    cases = _open_cases(desk, first.photo_id, together)
    if not cases:
        return None
    present = _present(desk, cases)
    lost = {seat.case_id: seat for seat in present if seat.reader_id == desk.reader}
    assignment = assign(desk, first.photo_id, bound, list(lost.values()))
    proposed = [case.pk for case in cases if case.proposal_id]
    proposals = dict(_proposals_to_show(proposed))
    new = []
    for case in cases:
        seat = lost.get(case.pk) or Seat(case_id=case.pk, round=case.round, reader_id=desk.reader)
        _take(seat, case, desk.questions[case.question_id], present)
        seat.assignment, seat.lease_until = assignment, desk.now + seats.LEASE
        seat.proposal_id = proposals.get(case.pk) or seat.proposal_id
        if seat.pk:
            seat.save()
        else:
            new.append(seat)
    insert(*new)
    return assignment


@prepared
def _lock(photo: int, questions: tuple[int, ...]) -> QuerySet[Case, int]:
    cases = Case.objects.filter(photo=photo, question__in=questions)
    return cases.locked().values_list("pk", flat=True)


@prepared_for_readers
def _open_cases(desk: Eligibility, photo: int, questions: tuple[int, ...]) -> QuerySet[Case]:
    return desk.askable().filter(
        desk.vacant() | Q(sampled=True), photo=photo, question__in=questions
    )


def _present(desk: Desk, cases: list[Case]) -> list[Seat]:
    """The seats of these cases' rounds, once the lapsed leases are taken back."""
    ids = [case.pk for case in cases]
    found = _seats_at(ids)
    if lapsed := [seat.pk for seat in found if seat.lease_until and seat.lease_until <= desk.now]:
        seats.release(Seat.objects.filter(pk__in=lapsed))
        found = _seats_at(ids)
    rounds = {case.pk: case.round for case in cases}
    return [s for s in found if s.round == rounds[s.case_id] and s.kind != Seat.Kind.REPEAT]


@prepared
def _seats_at(cases: list[int]) -> QuerySet[Seat]:
    return Seat.objects.filter(case__in=cases)


@prepared
def _proposals_to_show(cases: list[int]) -> QuerySet[Case, tuple[int, int | None]]:
    return _with_proposal_to_show().filter(pk__in=cases).values_list("pk", "proposal")


def _take(seat: Seat, case: Case, question: Question, present: list[Seat]) -> None:
    voting = [other for other in present if other.case_id == case.pk and other.number is not None]
    vacant = case.wanted > len(voting) - case.votes
    seat.kind, seat.capacity = Seat.Kind.REGULAR, question.seats
    seat.number = seats.free_number(question.seats, voting) if vacant else None
    # Until two have answered, nothing that anyone said bears on who is asked.
    seat.unconditional = case.round == 1 and (
        len(voting) < case.unconditional or (vacant and case.votes < 2)
    )
