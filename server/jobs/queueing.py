"""What people do with jobs: start, cancel and retry."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

from django.db import transaction
from django.db.models.functions import Now

from ml.messages import Message, Refusal
from server.accounts.models import User
from server.audit.models import audit
from server.jobs.broker import wake_worker
from server.jobs.models import UNFINISHED, Job, PendingFile, Queue, State
from server.studies.models import Study


@transaction.atomic
def enqueue(
    study: Study,
    kind: str,
    params: Mapping[str, Any],
    *,
    queue: Queue,
    title: Message,
    by: User | None = None,
    heavy: bool = False,
) -> Job:
    """Queue a job for the handler named `kind`, or return its twin that has not yet started.

    A `heavy` job trains a network, and prefers a worker with a graphics card.
    """
    # The lock keeps a twin from starting before the caller's changes, which it must see, commit.
    job, created = Job.objects.select_for_update().get_or_create(
        study=study,
        kind=kind,
        params_hash=hashlib.sha256(json.dumps(params, sort_keys=True).encode()).hexdigest(),
        state=State.QUEUED,
        attempt=0,
        defaults={
            "params": dict(params),
            "queue": queue,
            "heavy": heavy,
            "title": title.to_json(),
            "started_by": by,
        },
    )
    if created:
        if by:
            audit(study.pk, by, "job.start", job=job.pk, kind=kind)
        transaction.on_commit(partial(wake_worker, queue))
    return job


@transaction.atomic
def cancel(job: Job, by: User | None = None) -> None:
    """End the job at once. Its worker can write nothing more, and stops when it notices."""
    unfinished = Job.objects.filter(pk=job.pk, state__in=UNFINISHED)
    if unfinished.update(state=State.CANCELED, finished_at=Now()):
        audit(job.study_id, by, "job.cancel", job=job.pk)
    job.refresh_from_db()
    if job.state != State.CANCELED:
        raise Refusal("Job {job} has already ended, so it cannot be canceled.", job=job.pk)


def retry(job: Job, by: User | None = None) -> Job:
    """Queue the same work as a new job. The old one keeps its log and its error."""
    if job.state not in (State.FAILED, State.CANCELED):
        raise Refusal(
            "Job {job} can be retried only once it has failed or is canceled.", job=job.pk
        )
    title, queue = Message.from_json(job.title), Queue(job.queue)
    return enqueue(
        job.study, job.kind, job.params, queue=queue, title=title, by=by, heavy=job.heavy
    )


def discard(names: Iterable[str]) -> None:
    """Have stored files deleted, once the transaction that forgets them has committed."""
    PendingFile.objects.bulk_create(PendingFile(name=name, delete_twice=False) for name in names)
