"""How much a reader has done and has left, and why they get nothing when they do."""

from dataclasses import dataclass
from enum import StrEnum

from django.db.models import Count, Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from server.labeling.assignments import history
from server.labeling.blinding import revealed_to
from server.labeling.eligibility import Desk
from server.labeling.models import Case, Seat

_WANTS_READERS = Q(wanted__gt=0) | Q(sampled=True)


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
    """Counts of photos."""

    today: int
    total: int
    left: int
    skipped: int


def why_idle(desk: Desk) -> Idle:
    if not desk.questions:
        return Idle.NO_QUESTIONS
    cases = Case.objects.filter(question__in=desk.questions)
    not_given_up = cases.exclude(revealed_to(desk.member))
    reasons = (
        (Idle.HELD_BY_OTHERS, desk.askable().filter(wanted__gt=0)),
        (Idle.WAITING_FOR_MASKS, desk.unread().filter(_WANTS_READERS)),
        (Idle.SKIPPED, _skipped(desk)),
        (Idle.NO_CONSENT, not_given_up.filter(wanted__gt=0).exclude(pk__in=desk.consented())),
    )
    for reason, found in reasons:
        if found.exists():
            return reason
    return Idle.DONE if cases.exists() else Idle.NO_PHOTOS


def workload(desk: Desk) -> Workload:
    midnight = timezone.localtime(desk.now).replace(hour=0, minute=0, second=0, microsecond=0)
    done = history(desk.member).aggregate(
        total=Count("pk"), today=Count("pk", filter=Q(submitted_at__gte=midnight))
    )
    held = desk.consented().filter(
        seats__reader_id=desk.member.user_id, seats__lease_until__gt=desk.now
    )
    left = desk.unread().filter(_WANTS_READERS).values("photo").union(held.values("photo"))
    skipped = _skipped(desk).values("photo").distinct()
    return Workload(done["today"], done["total"], left.count(), skipped.count())


def _skipped(desk: Desk) -> QuerySet[Case]:
    skips = Seat.objects.filter(
        case=OuterRef("pk"),
        round=OuterRef("round"),
        reader_id=desk.member.user_id,
        skipped=True,
    ).exclude(kind=Seat.Kind.REPEAT)
    return desk.consented().filter(_WANTS_READERS, Exists(skips))
