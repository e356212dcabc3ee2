"""Repeats and reference photos, slipped into a reader's queue. Neither ever votes."""

import random

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from server.labeling import seats
from server.labeling.assigning import assign
from server.labeling.eligibility import Desk, Eligibility, prepared_for_readers
from server.labeling.models import Assignment, Case, CaseQuerySet, Seat
from server.studies.models import Question

# A photo comes back only after this many others, so that the reader judges and does not recall.
REPEAT_GAP = 10


def offer_hidden_check(desk: Desk, due: Question) -> Assignment | None:
    """Now and then, a check on one of the questions that are answered along with `due`."""
    questions = [q for q in desk.questions.values() if q.answered_by == due.answered_by]
    for question in random.sample(questions, len(questions)):
        luck = random.random()
        if luck < question.repeat_share:
            kind = Seat.Kind.REPEAT
        elif luck < question.repeat_share + question.reference_share:
            kind = Seat.Kind.REFERENCE
        else:
            continue
        for drawn in _draw(desk, kind, question.pk):
            if assignment := _lease(desk, question, kind, drawn):
                return assignment
    return None


def _candidates(desk: Eligibility, kind: Seat.Kind, question: int) -> CaseQuerySet:
    cases = _repeatable(desk) if kind is Seat.Kind.REPEAT else _unseen_references(desk)
    return cases.filter(desk.showable(), question=question)


@prepared_for_readers
def _draw(desk: Eligibility, kind: Seat.Kind, question: int) -> QuerySet[Case, int]:
    return _candidates(desk, kind, question).order_by("?").values_list("pk", flat=True)[:1]


def _repeatable(desk: Eligibility) -> CaseQuerySet:
    done = Assignment.objects.filter(
        study=desk.remit.study, reader=desk.reader, submitted_at__isnull=False
    )
    cutoff = done.order_by("-submitted_at").values("submitted_at")[REPEAT_GAP : REPEAT_GAP + 1]
    own = Seat.objects.filter(reader=desk.reader)
    read = own.filter(
        kind=Seat.Kind.REGULAR, revision__gt=0, assignment__submitted_at__lte=cutoff
    ).values("case")
    repeated = own.filter(case=OuterRef("pk"), kind=Seat.Kind.REPEAT)
    return desk.consented().filter(pk__in=read).exclude(Exists(repeated))


def _unseen_references(desk: Eligibility) -> CaseQuerySet:
    seen = Seat.objects.filter(case=OuterRef("pk"), reader=desk.reader)
    references = desk.consented().filter(reference=True, label__isnull=False, wanted=0)
    return references.exclude(Exists(seen))


@transaction.atomic
def _lease(desk: Desk, question: Question, kind: Seat.Kind, drawn: int) -> Assignment | None:
    case = Case.objects.locked().get(pk=drawn)
    if not _candidates(desk, kind, question.pk).filter(pk=drawn).exists():
        return None
    assignment = assign(desk, case.photo_id, desk.bound(question))
    assignment.seats.create(
        case=case,
        round=case.round,
        reader_id=desk.reader,
        kind=kind,
        capacity=question.seats,
        lease_until=desk.now + seats.LEASE,
    )
    return assignment
