"""An adjudicator's rulings on a case."""

from dataclasses import dataclass

from django.db import transaction

from ml import answers
from ml.answers import Answer
from ml.messages import Refusal
from server.audit.models import audit
from server.labeling.blinding import check_visible, give_up
from server.labeling.checks import check_answer
from server.labeling.conflicts import Conflict
from server.labeling.consensus import consensus_of, settle
from server.labeling.models import Adjudication, Case, Reading, Seat, Status
from server.studies.models import Member

Action = Adjudication.Action


@dataclass(frozen=True, slots=True)
class Ruling:
    """`reading` goes with a pick, `answer` with an edit. `version` is the case's when seen."""

    action: Action
    reading: int | None = None
    answer: Answer | None = None
    comment: str = ""
    version: int | None = None


def version_of(case: Case) -> int:
    """Grows with each reading and each ruling."""
    return Reading.objects.filter(seat__case=case).count() + case.adjudications.count()


@transaction.atomic
def adjudicate(member: Member, case_id: int, ruling: Ruling) -> None:
    case = Case.objects.locked().select_related("photo").get(pk=case_id)
    check_visible(member, case)
    if ruling.version not in (None, version_of(case)):
        raise Conflict("This case has changed since you opened it. Look at it again.")
    if ruling.action in (Action.SEND_BACK, Action.EXCLUDE) and not ruling.comment:
        raise Refusal("Say why in a comment.")
    picked = _picked(case, ruling) if ruling.action == Action.PICK else None
    answer = answers.from_json(picked.answer) if picked else _answer(case, ruling)
    case.adjudication = case.adjudications.create(
        round=case.round,
        action=ruling.action,
        by=member.user,
        picked=picked,
        comment=ruling.comment,
        answer=answers.to_json(answer) if answer else None,
    )
    # Having seen the readings, an adjudicator who later becomes a reader is not blind here.
    give_up(member, [case.pk])
    if ruling.action == Action.SEND_BACK:
        _open_round(case)
    settle(case)
    if case.example and case.status != Status.FINAL:
        raise Refusal("Readers see this photo as an example. Only a final label can be one.")
    audit(case.study_id, member.user, "case.adjudicate", case=case.pk, ruling=ruling.action)


def _picked(case: Case, ruling: Ruling) -> Reading:
    if reading := Reading.objects.filter(seat__case=case, pk=ruling.reading or 0).first():
        return reading
    raise Refusal('Give the id of one of this case\'s readings in "reading".')


def _answer(case: Case, ruling: Ruling) -> Answer | None:
    if ruling.action == Action.EDIT:
        if ruling.answer is None:
            raise Refusal('Give the final label in "answer".')
        check_answer(case.question, case.photo, ruling.answer)
        return ruling.answer
    if ruling.action == Action.APPROVE:
        if case.status not in (Status.IN_REVIEW, Status.FINAL):
            raise Refusal("The readers agree on nothing that could be approved. Pick or edit.")
        return consensus_of(case).answer
    return None


def _open_round(case: Case) -> None:
    unanswered = case.seats.filter(round=case.round, revision=0, kind=Seat.Kind.REGULAR)
    case.round += 1
    case.adjudication = None
    case.save(update_fields=["round"])
    # Whoever is still at work on the photo answers in the new round.
    unanswered.update(
        round=case.round, number=None, lease_until=None, skipped=False, unconditional=False
    )
