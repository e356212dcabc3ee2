"""The re-read list: final labels that a learner, fitted without their patient, holds wrong."""

from collections.abc import Mapping

from django.db.models import Exists, OuterRef, QuerySet

from ml.dataset.manifest import Split
from server.labeling import browsing
from server.labeling.models import CaseQuerySet
from server.patients.models import Purpose
from server.selection.models import Check, Doubt
from server.studies.models import Member, Question

MOST_CHECKED = 2000


def checkable(question: Question) -> CaseQuerySet:
    """Never test patients: mending only the labels that a model disputes would flatter it."""
    return _learned_from(question.cases.filter(label__isnull=False))


def record_check(question: Question, labels: int, found: Mapping[int, Doubt | None]) -> None:
    """Replace what was thought of these labels, by id, in the caller's transaction."""
    Doubt.objects.filter(label__in=found).delete()
    standing = set(checkable(question).filter(label__in=found).values_list("label", flat=True))
    Doubt.objects.bulk_create(doubt for pk, doubt in found.items() if doubt and pk in standing)
    Check.objects.update_or_create(question=question, defaults={"labels": labels})


def reread_list(viewer: Member) -> QuerySet[Doubt]:
    """Strongest first. A case leaves it with any ruling by a person, and does not come back."""
    cases = _learned_from(browsing.cases(viewer)).filter(question__retired=False, round=1)
    unruled = cases.exclude(adjudication__imported=False)
    current = Doubt.objects.filter(
        Exists(unruled.filter(pk=OuterRef("label__case"), label=OuterRef("label")))
    )
    loaded = current.select_related("label__case__question", "label__case__photo")
    return loaded.defer("label__answer").order_by("-strength", "pk")


def _learned_from(cases: CaseQuerySet) -> CaseQuerySet:
    return cases.exclude(photo__patient__split=Split.TEST).consented_to(Purpose.TRAIN)
