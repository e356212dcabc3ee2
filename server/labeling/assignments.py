"""All that a reader is told about an assignment. Nothing here comes from another reader."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeAlias, TypedDict
from uuid import UUID

from django.db.models import F, QuerySet

from ml import answers
from ml.answers import Mask
from server.config.prepared import prepared
from server.labeling.blinding import given_up_by
from server.labeling.models import Adjudication, Assignment, Case, Proposal, Reading, Seat
from server.labeling.seats import asked_again
from server.patients.models import Purpose
from server.photos.models import usable
from server.photos.pictures import Size, picture
from server.studies.models import Member

if TYPE_CHECKING:
    from django_stubs_ext import WithAnnotations


@dataclass(frozen=True, slots=True)
class Ask:
    """One question of an assignment."""

    question: str
    revision: int
    answer: dict[str, Any] | None
    proposal: Proposal | None
    # For a case that was sent back: why, and what this reader said in the round before.
    comment: str
    earlier: dict[str, Any] | None
    closed: bool


@dataclass(frozen=True, slots=True)
class Sheet:
    assignment: Assignment
    asks: list[Ask]


class _Standing(TypedDict):
    given_up: bool
    asked_again: bool
    key: str
    answered_by: str
    retired: bool


OwnSeat: TypeAlias = "WithAnnotations[Seat, _Standing]"


def own_assignment(member: Member, key: UUID) -> Assignment:
    """Raises DoesNotExist for another reader's, and once the patient's consent has ended."""
    for assignment in _by_key(member.study_id, member.user_id, key):
        return assignment
    raise Assignment.DoesNotExist


@prepared
def _by_key(study: int, reader: int, key: UUID) -> QuerySet[Assignment]:
    return _own(study, reader).select_related("photo").filter(key=key)


def history(member: Member) -> QuerySet[Assignment]:
    own = _own(member.study_id, member.user_id)
    return own.filter(submitted_at__isnull=False).order_by("-submitted_at")


def _own(study: int, reader: int) -> QuerySet[Assignment]:
    return Assignment.objects.filter(usable(Purpose.LABEL, "photo__"), study=study, reader=reader)


def own_seats(member: Member, assignment_ids: Sequence[int]) -> list[OwnSeat]:
    return _seats(member.user_id, list(assignment_ids))


@prepared
def _seats(reader: int, assignments: list[int]) -> "QuerySet[OwnSeat]":
    seats = Seat.objects.filter(assignment__in=assignments).select_related("proposal")
    return seats.order_by("case__question").annotate(
        given_up=given_up_by(reader, "case__"),
        asked_again=asked_again(),
        key=F("case__question__key"),
        answered_by=F("case__question__answered_by"),
        retired=F("case__question__retired"),
    )


def sheets(member: Member, assignment_ids: Sequence[int]) -> list[Sheet]:
    seats = own_seats(member, assignment_ids)
    own = {}
    if answered := [seat.pk for seat in seats if seat.revision]:
        own = dict(
            Reading.objects.current().filter(seat__in=answered).values_list("seat", "answer")
        )
    asks = defaultdict(list)
    for seat in seats:
        outdated = seat.asked_again and seat.revision > 0
        closed = seat.given_up or outdated or seat.answered_by not in member.roles
        if seat.revision or not (closed or seat.retired):
            comment, earlier = _sent_back(seat)
            answer = own.get(seat.pk)
            proposal = None if seat.proposal and seat.proposal.withdrawn else seat.proposal
            asks[seat.assignment_id].append(
                Ask(seat.key, seat.revision, answer, proposal, comment, earlier, closed)
            )
    assignments = {one.pk: one for one in _with_photos(list(assignment_ids))}
    return [Sheet(assignments[pk], asks[pk]) for pk in assignment_ids]


@prepared
def _with_photos(assignments: list[int]) -> QuerySet[Assignment]:
    return Assignment.objects.filter(pk__in=assignments).select_related("photo")


def _sent_back(seat: Seat) -> tuple[str, dict[str, Any] | None]:
    if seat.round == 1 or seat.kind != Seat.Kind.REGULAR:
        return "", None
    ruling = seat.case.adjudications.get(round=seat.round - 1, action=Adjudication.Action.SEND_BACK)
    earlier = Reading.objects.current().filter(
        seat__case=seat.case_id, seat__reader=seat.reader_id, seat__round__lt=seat.round
    )
    return ruling.comment, earlier.order_by("pk").values_list("answer", flat=True).last()


def assignment_picture(assignment: Assignment, size: Size) -> bytes:
    return picture(
        assignment.photo, size, bounding_mask(assignment.photo_id, assignment.bounded_by_id)
    )


def bounding_mask(photo_id: int, question_id: int | None) -> Mask | None:
    """The final mask, else the proposed one. Raises DoesNotExist when there is neither."""
    if question_id is None:
        return None
    known = Case.objects.final_or_proposed().select_related("label", "proposal")
    case = known.get(photo=photo_id, question=question_id)
    source = case.label or case.proposal
    assert source is not None
    mask = answers.from_json(source.answer)
    assert isinstance(mask, Mask)
    return mask
