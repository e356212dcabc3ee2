"""Labels that were made elsewhere. Importing the same one again changes nothing."""

from django.db import transaction

from ml import answers
from ml.answers import Answer
from ml.messages import Refusal
from server.accounts.models import User
from server.accounts.users import create_user, find_user
from server.labeling.checks import check_answer
from server.labeling.consensus import settle
from server.labeling.models import Adjudication, Case, Seat
from server.labeling.readings import add_reading
from server.labeling.seats import give_vote


def reader_named(name: str) -> User:
    """An unknown reader gets an account that cannot sign in."""
    return find_user(name) or create_user(name, None)


@transaction.atomic
def import_final(case_id: int, answer: Answer, by: User | None) -> bool:
    """Settle a case. False when the last import said the same, even if it was overruled since."""
    case = _checked(case_id, answer)
    stored = answers.to_json(answer)
    last = case.adjudications.filter(imported=True).order_by("pk").last()
    if last and last.answer == stored:
        return False
    case.adjudication = case.adjudications.create(
        round=case.round, action=Adjudication.Action.EDIT, by=by, imported=True, answer=stored
    )
    settle(case)
    return True


@transaction.atomic
def import_reading(case_id: int, reader: User, answer: Answer) -> bool:
    """Add a reading, which votes unless `n` do already. False when it is there already."""
    case = _checked(case_id, answer)
    own = case.seats.filter(reader=reader).exclude(kind=Seat.Kind.REPEAT)
    seat = own.filter(revision__gt=0).order_by("round").last()
    if seat:
        latest = seat.readings.get(revision=seat.revision)
        if latest.answer == answers.to_json(answer):
            return False
        if not latest.imported:
            raise Refusal(
                "{key}: {reader} gave another answer in Glossa, which only they can correct.",
                key=case.question.key,
                reader=reader.username,
            )
    seat, _ = own.update_or_create(
        case=case,
        reader=reader,
        round=case.round,
        defaults={"kind": Seat.Kind.REGULAR, "unconditional": case.round == 1},
        create_defaults={"capacity": case.question.seats, "unconditional": case.round == 1},
    )
    add_reading(seat, answer, imported=True)
    if seat.number is None:
        give_vote(seat, case)
    settle(case)
    return True


def _checked(case_id: int, answer: Answer) -> Case:
    case = Case.objects.locked().select_related("photo").get(pk=case_id)
    check_answer(case.question, case.photo, answer)
    return case
