from datetime import timedelta
from typing import Self

from django.conf import settings
from django.db import models
from django.db.models.expressions import Combinable
from django.db.models.functions import Now

from server.studies.models import Study


class Queue(models.TextChoices):
    """Two queues, so that training never holds up a reader."""

    QUICK = "quick"
    TRAIN = "train"


class State(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELED = "canceled"


UNFINISHED = (State.QUEUED, State.RUNNING)


def one_lease_ago() -> Combinable:
    """By the database's clock, the only one that all hosts share."""
    return Now() - timedelta(seconds=settings.JOB_LEASE_SECONDS)


class Job(models.Model):
    """`title`, `step` and `error` hold a `Message` as JSON, so each viewer gets their language."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="jobs")
    kind = models.CharField(max_length=40)
    params = models.JSONField()
    params_hash = models.CharField(max_length=64)
    queue = models.CharField(max_length=10, choices=Queue)
    # It trains a network, and so prefers a graphics card.
    heavy = models.BooleanField(default=False)
    title = models.JSONField()
    started_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+"
    )

    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    attempt = models.PositiveIntegerField(default=0)
    crashes = models.PositiveIntegerField(default=0)
    # Like crashes, these are counted anew each time that the job gets further.
    outages = models.PositiveIntegerField(default=0)
    # The name of the last attempt's worker, and the graphics card that it took.
    worker = models.TextField(blank=True)
    gpu = models.TextField(blank=True)
    progress = models.FloatField(default=0)
    step = models.JSONField(null=True)
    result = models.JSONField(null=True)
    error = models.JSONField(null=True)

    created_at = models.DateTimeField(auto_now_add=True)
    # Since when it waits. During a back-off, this lies ahead.
    due_at = models.DateTimeField(db_default=Now())
    started_at = models.DateTimeField(null=True)
    heartbeat_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [models.Index(fields=["state", "queue"])]
        constraints = [
            # A job that goes back to the queue after a crash may stand beside a newer twin.
            models.UniqueConstraint(
                fields=["study", "kind", "params_hash"],
                condition=models.Q(state=State.QUEUED, attempt=0),
                name="job_is_queued_once",
            ),
            models.UniqueConstraint(
                fields=["gpu"],
                condition=models.Q(state=State.RUNNING) & ~models.Q(gpu=""),
                name="gpu_runs_one_job",
            ),
        ]


class LogLine(models.Model):
    job = models.ForeignKey(Job, models.CASCADE, related_name="log")
    at = models.DateTimeField(auto_now_add=True)
    message = models.JSONField()

    class Meta:
        ordering = ["id"]


class PendingFile(models.Model):
    """A stored file whose attempt has not finished. If the attempt never does, the file goes."""

    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    attempt = models.PositiveIntegerField(default=0)
    name = models.TextField()
    # A store may finish a write after its sender has died, and so bring a deleted file back.
    delete_twice = models.BooleanField(default=True)
    # An upload has no job to hold its files, so it has until then.
    due_at = models.DateTimeField(db_default=Now())


class WorkerQuerySet(models.QuerySet["Worker"]):
    def alive(self) -> Self:
        return self.filter(seen_at__gte=one_lease_ago())


class Worker(models.Model):
    """A worker's sign of life, and what it has to work with. Sizes are in bytes."""

    name = models.TextField(unique=True)
    queue = models.CharField(max_length=10, choices=Queue)
    device = models.CharField(max_length=20)
    # The card's UUID, which two workers may share. Empty on a CPU.
    gpu = models.TextField(blank=True)
    gpu_name = models.TextField(blank=True)
    gpu_memory = models.BigIntegerField(default=0)
    cores = models.PositiveIntegerField(default=0)
    memory = models.BigIntegerField(default=0)
    # By the worker and its training process.
    memory_used = models.BigIntegerField(default=0)
    disk_free = models.BigIntegerField(default=0)

    started_at = models.DateTimeField(db_default=Now())
    seen_at = models.DateTimeField()
    # Its disk holds nothing of a patient who was erased before this time.
    cleared_at = models.DateTimeField(null=True)

    objects = WorkerQuerySet.as_manager()
