"""How much a reader has done and has left, and why they get nothing when they do."""

from dataclasses import dataclass
from enum import StrEnum

from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone

from server.labeling.blinding import given_up_by
from server.labeling.eligibility import Desk
from server.labeling.models import Assignment, Case, Seat
from server.patients.models import Purpose
from server.photos.models import usable

# Counting on would take time that grows with the study.
MOST_LEFT = 1000


class Idle(StrEnum):
    NO_QUESTIONS = "no_questions"
    NO_PHOTOS = "no_photos"
    HELD_BY_OTHERS = "held_by_others"
    WAITING_FOR_MASKS = "waiting_for_masks"
    SKIPPED = "skipped"
    NO_CONSENT = "no_consent"
    DONE = "done"


@dataclass(frozen=True, slots=True)
class Workload:
    """Counts of photos. `left` stops at `MOST_LEFT`."""

    today: int
    total: int
    left: int
    skipped: int


def why_idle(desk: Desk) -> Idle:
    if not desk.questions:
        return Idle.NO_QUESTIONS
    cases = Case.objects.filter(question__in=desk.questions)
    unusable = cases.exclude(given_up_by(desk.reader)).exclude(usable(Purpose.LABEL, "photo__"))
    reasons = (
        (Idle.HELD_BY_OTHERS, desk.askable().filter(_in_queue(desk))),
        (Idle.WAITING_FOR_MASKS, desk.unread().filter(_in_queue(desk))),
        (Idle.WAITING_FOR_MASKS, desk.unread().filter(sampled=True)),
        (Idle.SKIPPED, _skipped(desk)),
        (Idle.NO_CONSENT, unusable.filter(_in_queue(desk))),
    )
    for reason, found in reasons:
        if found.exists():
            return reason
    return Idle.DONE if cases.exists() else Idle.NO_PHOTOS


def workload(desk: Desk) -> Workload:
    midnight = timezone.localtime(desk.now).replace(hour=0, minute=0, second=0, microsecond=0)
    own = Assignment.objects.filter(study=desk.member.study_id, reader=desk.reader)
    return Workload(
        today=own.filter(submitted_at__gte=midnight).count(),
        total=own.filter(submitted_at__isnull=False).count(),
        left=_left(desk),
        skipped=_skipped(desk).values("case__photo").distinct().count(),
    )


def _left(desk: Desk) -> int:
    held = Seat.objects.filter(reader=desk.reader, lease_until__gt=desk.now)
    photos = set(_of_cases(held, desk.consented()).values_list("case__photo", flat=True))
    # From the far end of the queue: a reader who is ahead has read all of its near end.
    queued = desk.unread().filter(_in_queue(desk)).order_by("-role", "-priority", "-rank")
    for cases in queued, desk.unread().filter(sampled=True):
        photos.update(cases.values_list("photo", flat=True)[: MOST_LEFT * len(desk.questions)])
    return min(len(photos), MOST_LEFT)


def _in_queue(desk: Desk) -> Q:
    """The condition that a case wants readers, in the terms of the queue's index."""
    roles = {question.answered_by for question in desk.questions.values()}
    return Q(study=desk.member.study_id, role__in=roles, wanted__gt=0)


def _skipped(desk: Desk) -> QuerySet[Seat]:
    skips = Seat.objects.filter(reader=desk.reader, skipped=True, round=F("case__round"))
    wanting = desk.consented().filter(Q(wanted__gt=0) | Q(sampled=True))
    return _of_cases(skips.exclude(kind=Seat.Kind.REPEAT), wanting)


def _of_cases(seats: QuerySet[Seat], cases: QuerySet[Case]) -> QuerySet[Seat]:
    return seats.filter(Exists(cases.filter(pk=OuterRef("case"))))
