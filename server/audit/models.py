"""The audit log. It outlives erasure, so it names things by id or key and holds nothing else."""

from collections.abc import Iterator, Mapping
from contextvars import ContextVar

from django.db import models, transaction
from django.dispatch import Signal

from server.accounts.models import User
from server.config.records import Record, RecordQuerySet
from server.config.statements import insert

# Set by each event, so that a request can tell whether it has left one.
audited: ContextVar[bool] = ContextVar("audited", default=False)
# Sent with each event's `action`, inside its transaction, for the apps that lie above this one.
recorded = Signal()


class Thing(models.TextChoices):
    """What the log is searched and blinded by."""

    PATIENT = "patient"
    PHOTO = "photo"
    CASE = "case"


class Event(Record):
    """One act in a study."""

    study_id = models.BigIntegerField()
    actor = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    action = models.CharField(max_length=40)
    subject = models.JSONField()

    class Meta:
        indexes = [
            models.Index(fields=["study_id", "id"], name="events_of_study"),
            models.Index(fields=["study_id", "action"], name="events_by_action"),
        ]


class Mention(models.Model):
    """An id in an event's subject, as an index: SQLite cannot search inside JSON lists."""

    event = models.ForeignKey(Event, models.CASCADE, related_name="mentions")
    thing = models.CharField(max_length=10, choices=Thing)
    number = models.BigIntegerField()

    objects = RecordQuerySet.as_manager()

    class Meta:
        indexes = [models.Index(fields=["thing", "number"], name="mentions_of_thing")]


@transaction.atomic(savepoint=False)
def audit(study_id: int, actor: User | None, action: str, **subject: object) -> None:
    """Record an act. It has no actor when the machine's owner, or Glossa itself, did it.

    `subject` takes ids, keys and counts, and never a code, a file's name or what someone typed.
    """
    event = Event(study_id=study_id, actor=actor, action=action, subject=subject)
    insert(event)
    insert(*(Mention(event=event, thing=thing, number=pk) for thing, pk in mentioned(subject)))
    audited.set(True)
    recorded.send(Event, action=action)


def mentioned(subject: Mapping[str, object]) -> Iterator[tuple[Thing, int]]:
    """The ids under a thing's name, or listed under its plural. A plural's number is a count."""
    for thing in Thing:
        if isinstance(one := subject.get(thing), int):
            yield thing, one
        if isinstance(several := subject.get(f"{thing}s"), list | tuple):
            yield from ((thing, pk) for pk in several)
