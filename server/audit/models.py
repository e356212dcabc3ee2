from django.db import models

from server.accounts.models import User
from server.config.records import Record


class Event(Record):
    """One act in a study. It names things by id or key alone, so it holds no patient data."""

    study_id = models.BigIntegerField()
    actor = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    action = models.CharField(max_length=40)
    subject = models.JSONField()

    class Meta:
        indexes = [models.Index(fields=["study_id", "id"], name="events_of_study")]


def audit(study_id: int, actor: User | None, action: str, **subject: object) -> None:
    """Record an act. It has no actor when the machine's owner did it on the command line."""
    Event.objects.create(study_id=study_id, actor=actor, action=action, subject=subject)
