"""Asking for a pretraining, and which one a model may start from."""

from collections.abc import Mapping
from dataclasses import dataclass

from django.db import transaction

from ml.messages import Message, Refusal
from ml.pretraining.plan import check_enough
from ml.recipes.card import Trace
from ml.recipes.contract import Budget
from server.accounts.models import User
from server.audit.models import audit
from server.datasets.contents import check_consent
from server.datasets.models import Dataset
from server.datasets.targets import pretraining_photos
from server.jobs.models import UNFINISHED, Job, Queue
from server.jobs.queueing import enqueue
from server.registry.models import Pretraining
from server.registry.runs import make_way
from server.studies.models import Study

PRETRAIN = "pretrain"


@dataclass(frozen=True, slots=True)
class Readiness:
    """`photos` counts those that a run could learn from, and `obstacle` says why none can start."""

    photos: int
    obstacle: Message | None
    job: Job | None
    latest: Pretraining | None


def readiness(study: Study) -> Readiness:
    photos, obstacle = pretraining_photos(study).count(), None
    try:
        check_enough(photos)
    except Refusal as refusal:
        obstacle = refusal.message
    latest = usable_pretraining(study) or study.pretrainings.last()
    return Readiness(photos, obstacle, _under_way(study), latest)


def request_pretraining(study: Study, budget: Budget, seed: int, by: User | None) -> Job:
    """Queue a run, or give the same one if it is under way. A study has one at a time."""
    check_enough(pretraining_photos(study).count())
    params = {"budget": budget.value, "seed": seed}
    with transaction.atomic():
        study.lock()
        job = _under_way(study) or enqueue_pretraining(study, params, by)
    if job.params != params:
        raise Refusal(
            "Job {job} is already pretraining for this study, with other settings. "
            "Wait for it, or cancel it first.",
            job=job.pk,
        )
    make_way(study, by)
    return job


def enqueue_pretraining(study: Study, params: Mapping[str, object], by: User | None) -> Job:
    title = Message("Pretrain on the study's photos")
    return enqueue(study, PRETRAIN, params, queue=Queue.TRAIN, title=title, by=by, heavy=True)


def register_pretraining(
    dataset: Dataset, stored: str, trace: Trace, curve: list[float], by: User | None
) -> Pretraining:
    """Runs in the transaction that ends the job."""
    dataset.study.lock()
    check_consent(dataset)
    pretraining = dataset.study.pretrainings.create(
        dataset=dataset,
        patients=dataset.items.values("patient_id").distinct().count(),
        stored=stored,
        stored_trace=trace.to_json(),
        curve=curve,
        created_by=by,
    )
    audit(dataset.study_id, by, "pretraining.register", pretraining=pretraining.pk)
    return pretraining


def usable_pretraining(study: Study) -> Pretraining | None:
    """The newest whose patients all still consent to training."""
    return next((each for each in study.pretrainings.order_by("-pk") if not each.has_lapsed), None)


def _under_way(study: Study) -> Job | None:
    return study.jobs.filter(kind=PRETRAIN, state__in=UNFINISHED).first()
