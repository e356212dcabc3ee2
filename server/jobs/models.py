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
    title = models.JSONField()
    started_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+"
    )

    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    attempt = models.PositiveIntegerField(default=0)
    crashes = models.PositiveIntegerField(default=0)
    progress = models.FloatField(default=0)
    step = models.JSONField(null=True)
    result = models.JSONField(null=True)
    error = models.JSONField(null=True)

    created_at = models.DateTimeField(auto_now_add=True)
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
            )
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
    attempt = models.PositiveIntegerField()
    name = models.TextField()


class WorkerQuerySet(models.QuerySet["Worker"]):
    def alive(self) -> Self:
        return self.filter(seen_at__gte=one_lease_ago())


class Worker(models.Model):
    """A worker's sign of life. No job depends on it: it tells people and commands who is there."""

    name = models.TextField(unique=True)
    queue = models.CharField(max_length=10, choices=Queue)
    device = models.CharField(max_length=20)
    seen_at = models.DateTimeField()

    objects = WorkerQuerySet.as_manager()
