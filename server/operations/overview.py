"""What the operations page shows.

It is for administrators, who look after the machines and may have no part in a study. So a job's
study, title and cause show only to one who may see that study's jobs anyway.
"""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import Count, F, Max, Q
from django.db.models.functions import Now
from django.utils import timezone

from ml.messages import Message
from server.backups.history import last_backup, ledger_warnings
from server.backups.models import Backup
from server.jobs.models import UNFINISHED, Job, Queue, State, Worker
from server.operations.disks import Disk, database_bytes, disks
from server.operations.health import Service, what_is_down

FAILURES_SINCE = timedelta(days=7)
MOST_FAILURES = 50


@dataclass(frozen=True, slots=True)
class JobBrief:
    id: int
    kind: str
    progress: float
    attempts: int
    finished_at: datetime | None
    study: str | None = None
    title: Message | None = None
    error: Message | None = None


@dataclass(frozen=True, slots=True)
class Post:
    worker: Worker
    job: JobBrief | None


@dataclass(frozen=True, slots=True)
class Backlog:
    queue: Queue
    workers: int
    running: int
    waiting: int
    longest_wait: float
    """In seconds. A job that pauses before its next try is not waiting yet."""


@dataclass(frozen=True, slots=True)
class Overview:
    down: list[Service]
    workers: list[Post]
    queues: list[Backlog]
    failed: int
    failures: list[JobBrief]
    disks: list[Disk]
    database_bytes: int
    backup: Backup | None
    ledger_warnings: list[Message]


def overview(studies: Collection[int] | None) -> Overview:
    """`studies` are those whose jobs the viewer may see, or None for the command line."""

    def brief(job: Job) -> JobBrief:
        bare = job.pk, job.kind, job.progress, job.attempt, job.finished_at
        if studies is not None and job.study_id not in studies:
            return JobBrief(*bare)
        error = job.error and Message.from_json(job.error)
        return JobBrief(*bare, job.study.key, Message.from_json(job.title), error)

    jobs = Job.objects.select_related("study")
    running = {job.worker: brief(job) for job in jobs.filter(state=State.RUNNING)}
    failed = jobs.filter(state=State.FAILED, finished_at__gte=timezone.now() - FAILURES_SINCE)
    backup = last_backup()
    return Overview(
        what_is_down(),
        [Post(each, running.get(each.name)) for each in Worker.objects.alive().order_by("name")],
        backlogs(),
        failed.count(),
        [brief(job) for job in failed.order_by("-finished_at", "-pk")[:MOST_FAILURES]],
        disks(backup.path if backup else None),
        database_bytes(),
        backup,
        ledger_warnings(),
    )


def backlogs() -> list[Backlog]:
    return list(map(_backlog, Queue))


def _backlog(queue: Queue) -> Backlog:
    queued = Q(state=State.QUEUED)
    found = Job.objects.filter(queue=queue, state__in=UNFINISHED).aggregate(
        running=Count("pk", filter=~queued),
        waiting=Count("pk", filter=queued),
        longest=Max(Now() - F("due_at"), filter=queued),
    )
    longest = max(found["longest"] or timedelta(), timedelta()).total_seconds()
    workers = Worker.objects.alive().filter(queue=queue).count()
    return Backlog(queue, workers, found["running"], found["waiting"], longest)
