"""The answers of models and segmenters, offered to readers as a start."""

from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from ml import answers
from ml.answers import Answer, CannotAssess
from ml.dataset.manifest import Split
from ml.messages import Refusal
from server.labeling.checks import check_answer
from server.labeling.models import Case, CaseQuerySet, Proposal, Status
from server.studies.models import Question, Segmenter

TIME_TO_PROPOSE = timedelta(minutes=1)


def proposable() -> Q:
    # Test patients get no proposal: an accepted one would score the model against itself.
    return ~Q(photo__patient__split=Split.TEST)


def awaiting_proposal(question: Question, model_id: int) -> CaseQuerySet:
    """The cases that want readers and lack this model's answer. Callers apply consent."""
    return question.cases.filter(proposable(), wanted__gt=0).exclude(proposal__model_id=model_id)


def waits_for_mask(question: Question) -> bool:
    """A coating is found inside its tongue's mask. Asked together, both would be drawn by hand."""
    return question.segmenter == Segmenter.COATING and question.show_proposals


def about_to_be_proposed(question: int, mask: int, now: datetime) -> Q:
    """The condition that a case of this question gets a proposal soon after its mask is final."""
    unsettled = Q(status__in=[Status.PENDING, Status.DISPUTED, Status.IN_REVIEW])
    tongue = Case.objects.filter(
        unsettled | Q(label__created_at__gt=now - TIME_TO_PROPOSE),
        photo=OuterRef("photo"),
        question=mask,
        question__retired=False,
    )
    return Q(question=question, proposal=None, sampled=False) & proposable() & Q(Exists(tongue))


@transaction.atomic
def propose(
    case_id: int,
    answer: Answer,
    confidence: float | None,
    model_id: int | None,
    segmenter: str = "",
) -> bool:
    """Make this the case's proposal. False when it is that already, or the case may have none."""
    cases = Case.objects.filter(proposable(), pk=case_id).locked()
    case = cases.select_related("question", "photo").first()
    if case is None:
        return False
    if isinstance(answer, CannotAssess):
        raise Refusal('{key}: "cannot assess" cannot be proposed.', key=case.question.key)
    check_answer(case.question, case.photo, answer)
    old, stored = case.proposal, answers.to_json(answer)
    if old and (old.model_id, old.segmenter, old.answer) == (model_id, segmenter, stored):
        return False
    case.proposal = case.proposals.create(
        model_id=model_id, segmenter=segmenter, confidence=confidence, answer=stored
    )
    case.save(update_fields=["proposal"])
    case.proposals.filter(seats=None).exclude(pk=case.proposal.pk).delete()
    return True


def withdraw_proposals(question: Question) -> None:
    """Stop offering what models proposed for a question."""
    withdraw(Proposal.objects.filter(case__question=question, model_id__isnull=False))


@transaction.atomic
def withdraw(proposals: QuerySet[Proposal]) -> None:
    """Those that a reader saw stay on record."""
    proposed = Case.objects.filter(proposal__in=proposals)
    proposed.lock()
    proposed.update(proposal=None)
    proposals.filter(seats=None).only("pk").delete()
    proposals.filter(withdrawn=False).update(withdrawn=True)
