"""Labels that were made elsewhere. Importing the same one again changes nothing."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction
from django.db.models import QuerySet

from ml import answers
from ml.answers import Answer
from ml.messages import Refusal, titled
from server.accounts.models import User
from server.accounts.users import create_user, find_user
from server.config.prepared import prepared
from server.config.statements import insert, save
from server.labeling.checks import check_answer
from server.labeling.consensus import settle
from server.labeling.models import Adjudication, Case, CaseQuerySet, Reading, Seat
from server.labeling.readings import add_reading
from server.labeling.seats import free_number, give_vote


def reader_named(name: str) -> User:
    """An unknown reader gets an account that cannot sign in."""
    return find_user(name) or create_user(name, None)


class Batch:
    """Takes labels for locked `cases`. A refusal comes before any change, so the rest can go on."""

    def __init__(self, cases: list[Case]) -> None:
        self.cases = cases
        self.changed: set[Case] = set()

    def final(self, case: Case, answer: Answer, by: User | None) -> bool:
        """False when the last import said the same, even if it was overruled since."""
        check_answer(case.question, case.photo, answer)
        stored = answers.to_json(answer)
        if stored in _last_import(case.pk):
            return False
        ruling = Adjudication(
            case=case,
            round=case.round,
            action=Adjudication.Action.EDIT,
            by=by,
            imported=True,
            answer=stored,
        )
        insert(ruling)
        case.adjudication = ruling
        self.changed.add(case)
        return True

    def reading(self, case: Case, reader: User, answer: Answer) -> bool:
        """It votes unless `n` do already. False when it is there already."""
        check_answer(case.question, case.photo, answer)
        for latest in _latest_reading(case.pk, reader.pk):
            if latest.answer == answers.to_json(answer):
                return False
            if not latest.imported:
                raise Refusal(
                    "{key}: {reader} gave another answer in Glossa, which only they can correct.",
                    key=titled(case.question.key),
                    reader=reader.username,
                )
        seat = _seat_for(case, reader)
        add_reading(seat, answer, imported=True)
        if seat.number is None:
            give_vote(seat, case)
        self.changed.add(case)
        return True


@contextmanager
def importing(cases: CaseQuerySet) -> Iterator[Batch]:
    """One transaction, at the end of which each case that got a label is settled once."""
    with transaction.atomic():
        locked = cases.locked().select_related("photo").prefetch_related("question")
        yield (batch := Batch(list(locked)))
        settle(*(case for case in batch.cases if case in batch.changed))


def import_final(case_id: int, answer: Answer, by: User | None) -> bool:
    with importing(Case.objects.filter(pk=case_id)) as batch:
        return batch.final(batch.cases[0], answer, by)


def import_reading(case_id: int, reader: User, answer: Answer) -> bool:
    with importing(Case.objects.filter(pk=case_id)) as batch:
        return batch.reading(batch.cases[0], reader, answer)


def _seat_for(case: Case, reader: User) -> Seat:
    """The reader's own in this round, as a regular one, or else a new one."""
    seats, unconditional = _seats(case.pk, case.round), case.round == 1
    for seat in seats:
        if seat.reader_id == reader.pk:
            seat.kind, seat.unconditional = Seat.Kind.REGULAR, unconditional
            save(seat, "kind", "unconditional")
            return seat
    seat = Seat(
        case=case,
        round=case.round,
        reader=reader,
        number=free_number(case.question.seats, seats),
        capacity=case.question.seats,
        unconditional=unconditional,
    )
    insert(seat)
    return seat


@prepared
def _seats(case: int, number_of_round: int) -> QuerySet[Seat]:
    return Seat.objects.filter(case=case, round=number_of_round).exclude(kind=Seat.Kind.REPEAT)


@prepared
def _latest_reading(case: int, reader: int) -> QuerySet[Reading]:
    own = Reading.objects.current().filter(seat__case=case, seat__reader=reader)
    return own.exclude(seat__kind=Seat.Kind.REPEAT).order_by("-seat__round")[:1]


@prepared
def _last_import(case: int) -> QuerySet[Adjudication, object]:
    imports = Adjudication.objects.filter(case=case, imported=True).order_by("-pk")
    return imports.values_list("answer", flat=True)[:1]
