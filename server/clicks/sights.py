"""Which pictures a member may click on: just those that they are shown for drawing a mask."""

import hashlib
import json
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from django.db.models import QuerySet

from ml import answers
from ml.answers import Kind, Mask
from ml.clicks.embedding import FORMAT
from ml.messages import Refusal
from server.clicks.models import Scene, SceneQuerySet
from server.labeling.assignments import bounding_mask
from server.labeling.blinding import visible
from server.labeling.models import Assignment, Case, Seat
from server.patients.models import Purpose
from server.photos.models import Photo
from server.studies.models import Member, Question


@dataclass(frozen=True)
class Sight:
    """A photo, blanked outside `within`. An embedding of the whole would give the rest away."""

    question: Question
    photo: Photo
    within: Mask | None = None

    @cached_property
    def key(self) -> str:
        shown = [FORMAT, self.within and answers.to_json(self.within)]
        return hashlib.sha256(json.dumps(shown).encode()).hexdigest()

    @property
    def scene(self) -> SceneQuerySet:
        return Scene.objects.consented().filter(photo=self.photo, key=self.key)


def sight_of_assignment(assignment: Assignment) -> Sight:
    if seat := _mask_seats().filter(assignment=assignment).first():
        return _as_shown(seat)
    raise _no_mask()


def sight_of_case(member: Member, case_id: int) -> Sight:
    """Raises DoesNotExist for a case that is hidden from the member."""
    cases = visible(member.study.cases.consented_to(Purpose.LABEL), member)
    case = cases.select_related("photo", "question").get(pk=case_id)
    if case.question.kind != Kind.MASK:
        raise _no_mask()
    return Sight(case.question, case.photo)


def sights_after(assignment: Assignment) -> list[Sight]:
    """The other photos that its reader holds for a mask, in the order of their queue."""
    held = _mask_seats().filter(
        reader=assignment.reader_id, case__study=assignment.study_id, lease_until__isnull=False
    )
    others = held.exclude(assignment=assignment).order_by("assignment")
    sights = []
    for seat in {seat.assignment_id: seat for seat in others}.values():
        # The proposal that bounded it may have been withdrawn, and then it is not shown either.
        with suppress(Case.DoesNotExist):
            sights.append(_as_shown(seat))
    return sights


def _mask_seats() -> QuerySet[Seat]:
    seats = Seat.objects.filter(case__question__kind=Kind.MASK)
    return seats.select_related("assignment", "case__photo", "case__question")


def _as_shown(seat: Seat) -> Sight:
    assert seat.assignment is not None
    within = bounding_mask(seat.case.photo_id, seat.assignment.bounded_by_id)
    return Sight(seat.case.question, seat.case.photo, within)


def _no_mask() -> Refusal:
    return Refusal("Click to mask works only where a mask is asked for.")
