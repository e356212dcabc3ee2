"""Models' answers, offered to readers as a start."""

from django.db import transaction
from django.db.models import Q

from ml import answers
from ml.answers import Answer, CannotAssess
from ml.messages import Refusal
from server.labeling.checks import check_answer
from server.labeling.models import Case, CaseQuerySet, Proposal
from server.patients.models import Split
from server.studies.models import Question


def proposable() -> Q:
    # Test patients get no proposal: an accepted one would score the model against itself.
    return ~Q(photo__patient__split=Split.TEST)


def awaiting_proposal(question: Question, model_id: int) -> CaseQuerySet:
    """The cases that want readers and lack this model's answer. Callers apply consent."""
    return question.cases.filter(proposable(), wanted__gt=0).exclude(proposal__model_id=model_id)


@transaction.atomic
def propose(case_id: int, answer: Answer, confidence: float | None, model_id: int | None) -> bool:
    """Make this the case's proposal. False when it is that already, or the case may have none."""
    cases = Case.objects.filter(proposable(), pk=case_id).locked()
    case = cases.select_related("question", "photo").first()
    if case is None:
        return False
    if isinstance(answer, CannotAssess):
        raise Refusal('{key}: "cannot assess" cannot be proposed.', key=case.question.key)
    check_answer(case.question, case.photo, answer)
    old, stored = case.proposal, answers.to_json(answer)
    if old and (old.model_id, old.answer) == (model_id, stored):
        return False
    case.proposal = case.proposals.create(model_id=model_id, confidence=confidence, answer=stored)
    case.save(update_fields=["proposal"])
    case.proposals.filter(seats=None).exclude(pk=case.proposal.pk).delete()
    return True


@transaction.atomic
def withdraw_proposals(question: Question) -> None:
    """Stop offering what models proposed for a question. Those that a reader saw stay on record."""
    proposed = question.cases.filter(proposal__model_id__isnull=False)
    proposed.lock()
    proposed.update(proposal=None)
    made = Proposal.objects.filter(case__question=question, model_id__isnull=False)
    made.filter(seats=None).only("pk").delete()
    made.filter(withdrawn=False).update(withdrawn=True)
