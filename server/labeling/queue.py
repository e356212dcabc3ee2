"""Giving each reader their next photos, under short leases."""

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.utils import timezone

from server.audit.models import audit
from server.labeling import seats
from server.labeling.consensus import URGENT
from server.labeling.eligibility import Desk
from server.labeling.hidden_checks import offer_hidden_check
from server.labeling.models import Assignment, Case, Seat
from server.labeling.proposals import proposable
from server.studies.models import Member, Question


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
    Case.objects.filter(pk__in=_leases(member).values("case")).lock()
    _leases(member).update(lease_until=timezone.now())


def _leases(member: Member) -> QuerySet[Seat]:
    return Seat.objects.filter(
        reader_id=member.user_id, case__study_id=member.study_id, lease_until__isnull=False
    )


def _renew(desk: Desk) -> list[int]:
    still_open = desk.consented().filter(desk.showable(), pk=OuterRef("case"))
    held = list(_leases(desk.member).filter(Exists(still_open)).order_by("assignment"))
    # Renewing only what is half spent spares most requests a write.
    due = [s.pk for s in held if s.lease_until and s.lease_until < desk.now + seats.LEASE / 2]
    if due:
        _extend(desk, due)
        held = list(_leases(desk.member).filter(pk__in=[s.pk for s in held]).order_by("assignment"))
    return list(dict.fromkeys(seat.assignment_id for seat in held if seat.assignment_id))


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
    askable = desk.askable().only("photo_id", "question_id", "priority", "rank")
    vacant = askable.filter(desk.vacant(), study_id=desk.member.study_id)
    roles = {question.answered_by for question in desk.questions.values()}
    heads = [vacant.filter(role=role).order_by("priority", "rank").first() for role in roles]
    best = min(filter(None, heads), key=lambda case: (case.priority, case.rank), default=None)
    if best and best.priority == URGENT:
        return best
    return askable.filter(sampled=True).order_by("rank").first() or best


@transaction.atomic
def _lease(desk: Desk, first: Case, question: Question) -> Assignment | None:
    """Seat the reader at each open case of the photo that shows the same picture as `first`."""
    bound = desk.bound(question)
    together = [pk for pk, other in desk.questions.items() if desk.bound(other) == bound]
    on_photo = Q(photo_id=first.photo_id, question__in=together)
    Case.objects.filter(on_photo).lock()
    cases = list(desk.askable().filter(on_photo, desk.vacant() | Q(sampled=True)))
    if not cases:
        return None
    seats.release(Seat.objects.filter(case__in=cases, lease_until__lte=desk.now))
    rounds = {case.pk: case.round for case in cases}
    present = [
        seat
        for seat in Seat.objects.filter(case__in=cases).exclude(kind=Seat.Kind.REPEAT)
        if seat.round == rounds[seat.case_id]
    ]
    lost = {seat.case_id: seat for seat in present if seat.reader_id == desk.member.user_id}
    assignment = _assignment(desk, first.photo_id, bound, list(lost.values()))
    # In this transaction it costs no commit, and the request for the picture has nothing to write.
    audit(desk.member.study_id, desk.member.user, "photo.view", photo=first.photo_id)
    proposals = _proposals(cases)
    for case in cases:
        seat = lost.get(case.pk) or Seat(case=case, round=case.round, reader=desk.member.user)
        _take(seat, case, desk.questions[case.question_id], present)
        seat.assignment, seat.lease_until = assignment, desk.now + seats.LEASE
        seat.proposal_id = proposals.get(case.pk) or seat.proposal_id
        seat.save()
    return assignment


def _assignment(desk: Desk, photo_id: int, bound: int | None, lost: list[Seat]) -> Assignment:
    """Seats that were lost come back in their old assignment, for which a draft may be waiting."""
    old = Assignment.objects.filter(seats__in=lost, submitted_at=None, bounded_by=bound)
    return old.first() or Assignment.objects.create(
        study_id=desk.member.study_id,
        reader_id=desk.member.user_id,
        photo_id=photo_id,
        bounded_by_id=bound,
    )


def _proposals(cases: list[Case]) -> dict[int, int | None]:
    proposed = [case.pk for case in cases if case.proposal_id]
    return dict(_with_proposal_to_show().filter(pk__in=proposed).values_list("pk", "proposal"))


def _take(seat: Seat, case: Case, question: Question, present: list[Seat]) -> None:
    voting = [other for other in present if other.case_id == case.pk and other.number is not None]
    vacant = case.wanted > len(voting) - case.votes
    seat.kind, seat.capacity = Seat.Kind.REGULAR, question.seats
    seat.number = seats.free_number(question.seats, voting) if vacant else None
    # Until two have answered, nothing that anyone said bears on who is asked.
    seat.unconditional = case.round == 1 and (
        len(voting) < case.unconditional or (vacant and case.votes < 2)
    )
