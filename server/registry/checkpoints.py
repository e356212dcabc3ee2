"""Forgetting the checkpoints that no training will go on from, or may."""

from datetime import timedelta

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from server.datasets.models import Dataset
from server.jobs.models import UNFINISHED
from server.jobs.queueing import discard
from server.registry.models import Checkpoint

KEPT_FOR = timedelta(days=7)
"""So long, a canceled or failed job can be started again and go on from where it was."""


@transaction.atomic
def discard_checkpoints(checkpoints: QuerySet[Checkpoint]) -> None:
    stored = dict(checkpoints.select_for_update(of=["self"]).values_list("pk", "stored"))
    discard(stored.values())
    Checkpoint.objects.filter(pk__in=stored).delete()


def discard_stale_checkpoints() -> None:
    """Those that have learned from a patient who no longer consents, and those long left."""
    sources = dict(Checkpoint.objects.values_list("pk", "sources"))
    if not sources:
        return
    datasets = Dataset.objects.filter(pk__in=set().union(*sources.values()))
    lapsed = set(datasets.lapsed().values_list("pk", flat=True))
    spoiled = Q(pk__in=[pk for pk, ids in sources.items() if lapsed.intersection(ids)])
    left = Q(saved_at__lt=timezone.now() - KEPT_FOR) & ~Q(job__state__in=UNFINISHED)
    if stale := list(Checkpoint.objects.filter(spoiled | left).values_list("pk", flat=True)):
        discard_checkpoints(Checkpoint.objects.filter(pk__in=stale))
