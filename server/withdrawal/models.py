from dataclasses import asdict, dataclass, replace
from typing import Any, Self

from django.db import models

from ml.messages import Message
from server.accounts.models import User
from server.jobs.models import Job
from server.studies.models import Study


@dataclass(frozen=True, slots=True)
class Descendant:
    """A model that has learned from the patients, itself or through another."""

    id: int
    target: str
    version: int
    live: bool


@dataclass(frozen=True, slots=True)
class Impact:
    """Counts, and lists of ids. `lookalikes` are other patients' photos that may be copies."""

    photos: int
    forms: int
    readings: int
    labels: int
    datasets: list[int]
    models: list[Descendant]
    pretrainings: list[int]
    runs: list[int]
    jobs: list[int]
    lookalikes: list[int]

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        return replace(cls(**stored), models=[Descendant(**model) for model in stored["models"]])


class Erasure(models.Model):
    """That a patient was erased. It holds ids, times and counts, and is all that stays of them."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="erasures")
    patient_id = models.BigIntegerField(unique=True)
    # Those of the patients who had been merged into this one.
    former_ids = models.JSONField()
    # A database restored from a backup hands out ids again. This tells two such patients apart.
    enrolled_at = models.DateTimeField()
    photo_ids = models.JSONField()
    case_ids = models.JSONField()
    stored_impact = models.JSONField()
    by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    # The rows are gone from the start. This job deals with what deleting them leaves behind.
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    finished_at = models.DateTimeField(null=True)

    @property
    def impact(self) -> Impact:
        return Impact.from_json(self.stored_impact)

    @property
    def obstacle(self) -> Message | None:
        """Why the last try did not finish it."""
        failed = self.finished_at is None and self.job and self.job.error
        return Message.from_json(failed) if failed else None
