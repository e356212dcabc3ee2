"""A large study's last figures: the present ones if nothing has changed, else a first look.

A snapshot may lack the work that was done since. It never outlasts a change to whose data may be
used, to who may see them, or to what the figures mean.
"""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import cache
from hashlib import sha256
from importlib.metadata import version

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, Min, OuterRef, Sum
from django.utils import timezone
from filelock import FileLock

from server.audit.models import Event
from server.labeling.dashboard.progress import this_hour
from server.labeling.models import Case, Seat, Snapshot
from server.patients.models import Purpose
from server.patients.releases import TRANSFERS
from server.photos.flags import ACTIONS
from server.studies.models import Member, Study
from server.studies.questions import questions_of

# Up to so many photos, the figures take a fraction of a second, and none are kept.
SMALL_STUDY = 2000

VOIDING = (
    *("consent.withdraw", "consent.shorten", "patient.erase", *TRANSFERS, *ACTIONS.values()),
    *("member.roles", "question.add", "question.change", "question.sample"),
)
LOOKS = ("case.view", "list.view", "patient.view", "photo.view")
# Events older than this have all committed, and need no counting.
LONGEST_TRANSACTION = timedelta(hours=1)


@dataclass(frozen=True, slots=True)
class Board:
    """Some figures of a study, as one person may see them. The command line has no viewer."""

    study: Study
    viewer: Member | None
    title: str

    def last(self) -> Snapshot | None:
        today = timezone.localdate()
        found = self.study.snapshots.filter(name=self._name, last_day__gte=today).first()
        return found if found and found.voidings == self._voidings() else None

    def present(self, work_out: Callable[[], str]) -> str:
        """The figures as they are now. Of those who ask at once, one works them out for all."""
        if not self.study.photos.all()[SMALL_STUDY:].exists():
            return work_out()
        asked, voidings = timezone.now(), self._voidings()
        turn = sha256(f"{self.study.pk} {self._name}".encode()).hexdigest()
        with FileLock(settings.DATA_DIR / "locks" / turn):
            began, stamp, last = timezone.now(), _stamp(self.study), self.last()
            if last and (last.stamp == stamp or asked < last.made_at < began):
                return last.figures
            consenting = self.study.patients.consented_to(Purpose.LABEL)
            last_day = consenting.aggregate(first=Min("label_until", default=date.max))["first"]
            figures = work_out()
            self._keep(figures, voidings, made_at=began, stamp=stamp, last_day=last_day)
        return figures

    @transaction.atomic
    def _keep(self, figures: str, voidings: int, **facts: datetime | date | str) -> None:
        # An erasure deletes the snapshots under this lock, and none may come back after it.
        self.study.lock()
        if self._voidings() == voidings:
            made = {"figures": figures, "voidings": voidings, **facts}
            self.study.snapshots.update_or_create(name=self._name, defaults=made)

    @property
    def _name(self) -> str:
        """Those from whom nothing is hidden share a snapshot. Another release's may not fit."""
        viewer = self.viewer
        eyes = f"{viewer.user_id} as {viewer.blind_as}" if viewer and viewer.blind_as else "all"
        return f"{self.title} for {eyes}, by {_release()}"

    def _voidings(self) -> int:
        """A count, and not the last id: an event may commit after one with a higher id."""
        events = Event.objects.filter(study_id=self.study.pk)
        count = events.filter(action__in=VOIDING).count()
        if self.viewer and self.viewer.blind_as:
            count += events.filter(action="case.reveal", actor=self.viewer.user_id).count()
        return count


@cache
def _release() -> str:
    return version("glossa")


def _stamp(study: Study) -> str:
    """It differs after anything that bears on a figure.

    All of that leaves an event in its transaction, but for the clock, skips that a reader takes
    back, and the proposals of workers, which decide whether a photo waits for its mask in vain.
    """
    hour, events = this_hour(), Event.objects.filter(study_id=study.pk)
    old = events.filter(created_at__lt=hour - LONGEST_TRANSACTION).order_by("-pk")
    settled = old.values_list("pk", flat=True).first() or 0
    since = events.filter(pk__gt=settled).exclude(action__in=LOOKS)
    skips = Seat.objects.filter(
        Exists(study.cases.filter(pk=OuterRef("case"))),
        reader__in=study.members.values("user"),
        skipped=True,
    )
    marks: list[object] = [hour.isoformat(), settled, since.count(), skips.count()]
    if masks := {one.within_id for one in questions_of(study.pk) if one.hide_outside}:
        lacking = Case.objects.filter(question__in=masks, label=None, proposal=None)
        marks.append(lacking.aggregate(ids=Sum("pk"))["ids"])
    return " ".join(map(str, marks))
