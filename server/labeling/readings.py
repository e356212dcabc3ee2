"""What a reader does with an assignment: answer it, correct it, skip it or remark on it."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from ml import answers
from ml.answers import Answer, CannotAssess
from ml.messages import Refusal, titled
from server.audit.models import audit
from server.config.prepared import Update, prepared, prepared_update
from server.config.statements import insert, save
from server.labeling import seats
from server.labeling.assignments import own_seats
from server.labeling.checks import check_answer
from server.labeling.conflicts import Conflict
from server.labeling.consensus import settle
from server.labeling.models import Assignment, Case, Note, Reading, Seat
from server.studies.models import Member
from server.studies.questions import questions_of


@dataclass(frozen=True, slots=True)
class Reply:
    """An answer to one question. `revision` is the one that it corrects, or 0 for a first."""

    question: str
    answer: Answer
    revision: int = 0
    seconds: float | None = None


@transaction.atomic
def submit(member: Member, assignment: Assignment, replies: Sequence[Reply]) -> None:
    """Store all of the replies or none. Questions left out go back to the queue.

    Sending the same replies again changes nothing.
    """
    cases = _lock(assignment)
    asked = {cases[seat.case_id].question.key: seat for seat in own_seats(member, [assignment.pk])}
    fresh = []
    for reply in replies:
        seat = asked.pop(reply.question, None)
        if seat is None:
            raise Refusal('"{key}" was not asked here, or is answered twice.', key=reply.question)
        case = seat.case = cases[seat.case_id]
        check_answer(case.question, assignment.photo, reply.answer)
        if _is_stored(seat, reply):
            continue
        if seat.given_up or case.role not in member.roles:
            raise Refusal(
                "{key} is closed to you on this photo: its readings were revealed, or you no "
                "longer answer it.",
                key=titled(reply.question),
            )
        if seat.revision and seat.asked_again:
            raise Refusal(
                "{key} was sent back to you on this photo. Answer it there: this answer stays as "
                "it is.",
                key=titled(reply.question),
            )
        if reply.revision != seat.revision:
            raise Conflict(
                "You answered {key} on this photo in another window. Look at that answer, then "
                "send this one as a correction if you still want it.",
                key=titled(reply.question),
            )
        fresh.append(_next_reading(seat, reply.answer, seconds=reply.seconds))
    if fresh:
        _store(*fresh)
        settle(*(reading.seat.case for reading in fresh if reading.seat.kind == Seat.Kind.REGULAR))
        read = [reading.seat.case_id for reading in fresh]
        audit(member.study_id, member.user, "case.read", cases=read)
    if asked:
        seats.release(Seat.objects.filter(pk__in=[seat.pk for seat in asked.values()]))
    if assignment.submitted_at is None:
        assignment.submitted_at = timezone.now()
        save(assignment, "submitted_at")


def add_reading(
    seat: Seat, answer: Answer, *, seconds: float | None = None, imported: bool = False
) -> None:
    """Add the next revision to a seat of a locked case. The caller settles the case."""
    _store(_next_reading(seat, answer, seconds=seconds, imported=imported))


def _store(*readings: Reading) -> None:
    _mark_answered([reading.seat_id for reading in readings])
    insert(*readings)


@prepared_update
def _mark_answered(seat_ids: list[int]) -> Update:
    answered = {"revision": F("revision") + 1, "lease_until": None, "skipped": False}
    return Update(Seat.objects.filter(pk__in=seat_ids), answered)


def _next_reading(
    seat: Seat, answer: Answer, *, seconds: float | None, imported: bool = False
) -> Reading:
    seat.revision += 1
    shown = None if imported else seat.proposal
    return Reading(
        seat=seat,
        revision=seat.revision,
        answer=answers.to_json(answer),
        choice=answers.chosen(answer),
        cannot_assess=isinstance(answer, CannotAssess),
        seconds=seconds,
        imported=imported,
        proposal=shown,
        accepted=shown is not None and answers.from_json(shown.answer) == answer,
    )


@transaction.atomic
def skip(assignment: Assignment) -> None:
    """Leave a photo to the others. It comes back only when the reader asks for their skips."""
    _lock(assignment)
    unanswered = assignment.seats.filter(revision=0, skipped=False)
    if unanswered.update(skipped=True, number=None, lease_until=None):
        audit(assignment.study_id, assignment.reader, "photo.skip", photo=assignment.photo_id)


def bring_back_skipped(member: Member) -> None:
    own = Seat.objects.filter(reader_id=member.user_id, case__study_id=member.study_id)
    own.filter(skipped=True).update(skipped=False)


@transaction.atomic
def leave_note(assignment: Assignment, text: str) -> None:
    note = {"photo_id": assignment.photo_id, "author_id": assignment.reader_id, "text": text}
    if not Note.objects.filter(**note).exists():
        Note.objects.create(**note)
        audit(assignment.study_id, assignment.reader, "note.add", photo=assignment.photo_id)


def _lock(assignment: Assignment) -> dict[int, Case]:
    # All of the photo's, since another tab may add a seat to the assignment during the wait.
    cases = _locked_cases(assignment.photo_id)
    questions = {question.pk: question for question in questions_of(assignment.study_id)}
    for case in cases:
        case.question = questions[case.question_id]
    return {case.pk: case for case in cases}


@prepared
def _locked_cases(photo: int) -> QuerySet[Case]:
    return Case.objects.filter(photo=photo).locked()


def _is_stored(seat: Seat, reply: Reply) -> bool:
    """The reply is the seat's latest answer, or was stored when it was first sent."""
    if not seat.revision:
        return False
    stored = seat.readings.filter(revision__in=[seat.revision, reply.revision + 1])
    return answers.to_json(reply.answer) in stored.values_list("answer", flat=True)
