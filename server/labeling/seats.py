"""Handing out and taking back the `n` votes of a round. Callers hold the case's lock."""

from collections.abc import Iterable, Sequence
from datetime import timedelta

from django.db.models import Exists, OuterRef, Q, QuerySet

from server.config.prepared import Update, prepared_update
from server.labeling.models import Case, Seat

LEASE = timedelta(minutes=5)


def release(seats: QuerySet[Seat]) -> None:
    """Take back those of `seats` that are only leased. Their readers' late answers are kept."""
    _release(seats).run()


def _release(seats: QuerySet[Seat]) -> Update:
    return Update(seats.filter(lease_until__isnull=False), {"lease_until": None, "number": None})


def call_off(decided: Sequence[Case]) -> None:
    """Take back the votes that are leased at cases which want no more readers."""
    _call_off([case.pk for case in decided], [case.pk for case in decided if case.adjudication_id])


@prepared_update
def _call_off(cases: list[int], adjudicated: list[int]) -> Update:
    # Calling off a reader who was asked regardless would bias the agreement statistics.
    spare = Q(unconditional=False) | Q(case__in=adjudicated)
    return _release(Seat.objects.filter(spare, case__in=cases, number__isnull=False))


def asked_again() -> Exists:
    """The condition that a seat's reader has since been given its case in a later round.

    They know by then why it was sent back, so their earlier answer must stay as they gave it blind.
    """
    later = Seat.objects.filter(
        case=OuterRef("case"),
        reader=OuterRef("reader"),
        round__gt=OuterRef("round"),
        kind=Seat.Kind.REGULAR,
    )
    return Exists(later)


def free_number(capacity: int, seats: Iterable[Seat]) -> int | None:
    taken = {seat.number for seat in seats}
    return next((number for number in range(capacity) if number not in taken), None)


def give_vote(seat: Seat, case: Case) -> None:
    """Number an answered seat, unless `n` answers vote already. An answer outranks a lease."""
    seat.capacity = case.question.seats
    numbered = list(case.seats.filter(round=case.round, number__isnull=False))
    seat.number = free_number(seat.capacity, numbered)
    if seat.number is None and (leases := [other for other in numbered if not other.revision]):
        oldest = min(leases, key=lambda lease: lease.pk)
        release(case.seats.filter(pk=oldest.pk))
        seat.number = oldest.number
    seat.save(update_fields=["number", "capacity"])
