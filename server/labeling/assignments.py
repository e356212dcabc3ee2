"""All that a reader is told about an assignment. Nothing here comes from another reader."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.db.models import Exists, OuterRef, QuerySet

from ml import answers
from ml.answers import Mask
from server.labeling.blinding import revealed_to
from server.labeling.models import Adjudication, Assignment, Case, Proposal, Reading, Seat
from server.labeling.seats import asked_again
from server.patients.models import Purpose
from server.photos.models import usable
from server.photos.pictures import Size, picture
from server.studies.models import Member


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


def own_assignment(member: Member, key: UUID) -> Assignment:
    """Raises DoesNotExist for another reader's, and once the patient's consent has ended."""
    return _own(member).select_related("photo").get(key=key)


def history(member: Member) -> QuerySet[Assignment]:
    return _own(member).filter(submitted_at__isnull=False).order_by("-submitted_at")


def _own(member: Member) -> QuerySet[Assignment]:
    own = Assignment.objects.filter(study_id=member.study_id, reader_id=member.user_id)
    return own.filter(usable(Purpose.LABEL, "photo__"))


def sheets(member: Member, assignment_ids: Sequence[int]) -> list[Sheet]:
    given_up = Case.objects.filter(revealed_to(member), pk=OuterRef("case"))
    seats = list(
        Seat.objects.filter(assignment__in=assignment_ids)
        .select_related("case__question", "proposal")
        .annotate(given_up=Exists(given_up), asked_again=asked_again())
        .order_by("case__question")
    )
    answered = Reading.objects.current().filter(seat__in=[s.pk for s in seats if s.revision])
    own = dict(answered.values_list("seat", "answer"))
    asks = defaultdict(list)
    for seat in seats:
        question = seat.case.question
        outdated = seat.asked_again and seat.revision > 0
        closed = seat.given_up or outdated or question.answered_by not in member.roles
        if seat.revision or not (closed or question.retired):
            comment, earlier = _sent_back(seat)
            answer = own.get(seat.pk)
            proposal = None if seat.proposal and seat.proposal.withdrawn else seat.proposal
            asks[seat.assignment_id].append(
                Ask(question.key, seat.revision, answer, proposal, comment, earlier, closed)
            )
    assignments = Assignment.objects.select_related("photo").in_bulk(assignment_ids)
    return [Sheet(assignments[pk], asks[pk]) for pk in assignment_ids]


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
