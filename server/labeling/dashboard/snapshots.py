"""A large study's last figures, to look at while the present ones are worked out.

A snapshot lacks the work that was done since. It never outlasts a change to whose data may be
used, to who may see them, or to what the figures mean.
"""

from collections.abc import Callable
from datetime import date
from functools import cache
from importlib.metadata import version

from django.db import transaction
from django.db.models import Min
from django.utils import timezone

from server.audit.models import Event
from server.labeling.models import Snapshot
from server.patients.models import Purpose
from server.patients.releases import TRANSFERS
from server.photos.flags import ACTIONS
from server.studies.models import Member

# Up to so many photos, the figures take a fraction of a second, and none are kept.
SMALL_STUDY = 2000

VOIDING = (
    *("consent.withdraw", "consent.shorten", "patient.erase", *TRANSFERS, *ACTIONS.values()),
    *("member.roles", "question.add", "question.change", "question.sample"),
)


def last_snapshot(viewer: Member, name: str) -> Snapshot | None:
    today = timezone.localdate()
    found = viewer.study.snapshots.filter(name=_for(viewer, name), last_day__gte=today).first()
    return found if found and found.voidings == _voidings(viewer) else None


def work_out(viewer: Member, name: str, figures: Callable[[], str]) -> str:
    """The present figures, which a large study keeps as its snapshot of that name."""
    study = viewer.study
    if not study.photos.all()[SMALL_STUDY:].exists():
        return figures()
    began, voidings = timezone.now(), _voidings(viewer)
    consenting = study.patients.consented_to(Purpose.LABEL)
    last_day = consenting.aggregate(first=Min("label_until", default=date.max))["first"]
    present = figures()
    made = {"made_at": began, "voidings": voidings, "last_day": last_day, "figures": present}
    with transaction.atomic():
        # An erasure deletes the snapshots under this lock, and none may come back after it.
        study.lock()
        if _voidings(viewer) == voidings:
            study.snapshots.update_or_create(name=_for(viewer, name), defaults=made)
    return present


def _for(viewer: Member, name: str) -> str:
    """Those from whom nothing is hidden share their snapshots. Another release's may not fit."""
    eyes = f"{viewer.user_id} as {viewer.blind_as}" if viewer.blind_as else "all"
    return f"{name} for {eyes}, by {_release()}"


@cache
def _release() -> str:
    return version("glossa")


def _voidings(viewer: Member) -> int:
    """A count, and not the last id: an event may commit after one with a higher id."""
    events = Event.objects.filter(study_id=viewer.study_id)
    count = events.filter(action__in=VOIDING).count()
    if viewer.blind_as:
        count += events.filter(action="case.reveal", actor=viewer.user_id).count()
    return count
