"""Adding and changing questions while a study runs."""

import copy
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet

from ml import answers
from ml.messages import Refusal, titled
from server.accounts.models import User
from server.audit.models import audit
from server.labeling import seats
from server.labeling.blinding import hidden_from, visible
from server.labeling.cases import open_cases
from server.labeling.consensus import Consensus, conclude, concluded, store
from server.labeling.models import Adjudication, Case, CaseQuerySet, Proposal, Reading, Seat, Status
from server.studies.models import Member, Question, Study
from server.studies.studies import assign_settings, define_question

BATCH = 500


@dataclass(frozen=True, slots=True)
class Move:
    """So many cases go from one status to another. From final to final, their label changes."""

    before: Status
    after: Status
    cases: int


@dataclass(frozen=True, slots=True)
class Effect:
    moves: list[Move]
    unchanged: int
    hidden: int


@transaction.atomic
def add_question(study: Study, values: dict[str, Any], by: User | None) -> Question:
    question = define_question(study, values)
    open_cases(list(study.photos.values_list("pk", flat=True)), [question])
    audit(study.pk, by, "question.add", question=question.key)
    return question


def preview(question: Question, values: dict[str, Any], viewer: Member) -> Effect:
    """What `revise` would do to the cases that the viewer may see."""
    shown, revised = visible(question.cases.all(), viewer), _revised(question, values, viewer)
    affected = shown if _judging(revised) != _judging(question) else shown.none()
    moves = Counter(
        (Status(case.status), consensus.status)
        for outcomes in _reconsidered(affected, revised)
        for case, consensus in outcomes
        if _outcome_differs(case, consensus)
    )
    seen = shown.count()
    return Effect(
        [Move(before, after, count) for (before, after), count in sorted(moves.items())],
        unchanged=seen - moves.total(),
        hidden=question.cases.count() - seen,
    )


@transaction.atomic
def revise(question: Question, values: dict[str, Any], by: Member) -> Question:
    """Apply a `QuestionSerializer`'s values. Adjudications and frozen datasets stay as they are."""
    question.study.lock()
    # Another change may have come in during the wait for the lock.
    question.refresh_from_db()
    revised = _revised(question, values, by)
    rule_changes = _judging(revised) != _judging(question)
    revised.save()
    own_seats = Seat.objects.filter(case__question=question)
    if rule_changes or _presentation(revised) != _presentation(question):
        question.cases.lock()
        question.cases.exclude(role=revised.answered_by).update(role=revised.answered_by)
        seats.release(own_seats)
    if rule_changes:
        own_seats.filter(number__gte=revised.seats).update(number=None)
        own_seats.update(capacity=revised.seats)
        regardless = revised.rule.unconditional
        unswayed = Q(votes__lt=2) | Q(unconditional__gt=regardless)
        question.cases.filter(unswayed).update(unconditional=regardless)
        _settle_all(revised)
    audit(
        question.study_id, by.user, "question.change", question=question.key, rule=str(revised.rule)
    )
    return revised


def _judging(question: Question) -> tuple[object, ...]:
    """The settings on which a consensus depends."""
    return question.rule, question.review


def _presentation(question: Question) -> tuple[object, ...]:
    """The settings by which the photos that readers hold now were handed out."""
    return question.answered_by, question.retired, question.hide_outside, question.within_id


def _revised(question: Question, values: dict[str, Any], viewer: Member) -> Question:
    if (values["key"], values["kind"]) != (question.key, question.kind):
        raise Refusal("A question keeps its key and kind. Retire it, and add another.")
    revised = copy.copy(question)
    assign_settings(revised, values)
    if revised.answered_by != question.answered_by and _readings(question.cases.all()).exists():
        raise Refusal("{key} has readings, so it keeps who answers it.", key=titled(question.key))
    if removed := {o.key for o in question.options} - {o.key for o in revised.options}:
        _check_unused(question, removed, viewer)
    return revised


def _check_unused(question: Question, options: set[str], viewer: Member) -> None:
    if any(rows.exists() for rows in _answers(question.cases.filter(hidden_from(viewer)))):
        # Trying one option after another would tell which ones the other readers chose.
        raise Refusal(
            "You may still read {key}, so you cannot remove its options. Retire them instead.",
            key=titled(question.key),
        )
    uses = _answers(question.cases.all())
    for option in sorted(options):
        if any(rows.filter(answer={"choice": option}).exists() for rows in uses):
            raise Refusal(
                '"{option}" is in use. Retire it instead.', option=titled(question.key, option)
            )


def _answers(cases: CaseQuerySet) -> list[QuerySet[Any]]:
    return [
        _readings(cases),
        Adjudication.objects.filter(case__in=cases),
        Proposal.objects.filter(case__in=cases),
    ]


def _readings(cases: CaseQuerySet) -> QuerySet[Reading]:
    return Reading.objects.filter(seat__case__in=cases)


def _settle_all(question: Question) -> None:
    start = conclude(question, [], None)
    untouched = question.cases.filter(adjudication=None, votes=0, status=Status.PENDING)
    untouched.update(wanted=start.wanted)
    untouched.filter(round=1).update(priority=start.priority)
    for outcomes in _reconsidered(question.cases.all(), question):
        store([outcome for outcome in outcomes if not _is_stored(*outcome)])


def _reconsidered(
    cases: CaseQuerySet, question: Question
) -> Iterator[list[tuple[Case, Consensus]]]:
    """The cases that have been read, in batches, each with its consensus under `question`."""
    ids = list(cases.filter(votes__gt=0).values_list("pk", flat=True))
    for start in range(0, len(ids), BATCH):
        found = Case.objects.filter(pk__in=ids[start : start + BATCH])
        batch = list(found.select_related("label", "adjudication"))
        for case in batch:
            case.question = question
        yield concluded(batch)


def _is_stored(case: Case, consensus: Consensus) -> bool:
    seated = all(reading.seat.number is not None for reading in consensus.voters)
    in_step = seated and (case.wanted, case.votes) == (consensus.wanted, len(consensus.voters))
    return in_step and not _outcome_differs(case, consensus)


def _outcome_differs(case: Case, consensus: Consensus) -> bool:
    if case.label and consensus.status == Status.FINAL:
        return answers.from_json(case.label.answer) != consensus.answer
    return case.status != consensus.status
