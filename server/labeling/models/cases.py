"""What is known about one question on one photo. Answers are stored as in `ml.answers`."""

from functools import reduce
from operator import or_

from django.db import models

from server.accounts.models import User
from server.config.json_text import JSONText
from server.config.records import Record
from server.patients.models import Purpose
from server.photos.models import Photo, usable
from server.studies.models import Question, Role, Study


class Status(models.TextChoices):
    PENDING = "pending"
    DISPUTED = "disputed"
    IN_REVIEW = "in_review"
    FINAL = "final"
    NOT_ASSESSABLE = "not_assessable"
    EXCLUDED = "excluded"


AWAITING_RULING = (Status.DISPUTED, Status.IN_REVIEW)


def with_status(*statuses: str) -> models.Q:
    """A chain of ORs in one order, since SQLite matches no list to a partial index."""
    return reduce(or_, (models.Q(status=status) for status in Status.values if status in statuses))


class CaseQuerySet(models.QuerySet["Case"]):
    def consented_to(self, purpose: Purpose) -> "CaseQuerySet":
        return self.filter(usable(purpose, "photo__"))

    def final_or_proposed(self) -> "CaseQuerySet":
        return self.exclude(label=None, proposal=None)

    def locked(self) -> "CaseQuerySet":
        """Whoever changes a case or its seats holds its lock. One order rules out deadlocks.

        A joined question would be read before the wait, during which its rule may change.
        """
        return self.select_for_update(of=["self"], no_key=True).order_by("pk")

    def lock(self) -> list[int]:
        """Take the locks now, and give the ids."""
        return list(self.locked().values_list("pk", flat=True))


class Case(models.Model):
    """One question on one photo, with its consensus as `settle` last worked it out."""

    photo = models.ForeignKey(Photo, models.CASCADE, related_name="cases", db_index=False)
    question = models.ForeignKey(Question, models.CASCADE, related_name="cases", db_index=False)
    round = models.PositiveSmallIntegerField(default=1)
    status = models.CharField(max_length=20, choices=Status, default=Status.PENDING)
    # Set exactly when the status is final.
    label = models.ForeignKey("Label", models.RESTRICT, null=True, related_name="+")
    adjudication = models.ForeignKey("Adjudication", models.RESTRICT, null=True, related_name="+")
    proposal = models.ForeignKey("Proposal", models.RESTRICT, null=True, related_name="+")
    votes = models.PositiveSmallIntegerField(default=0)
    # Their ids, as ",4,9,". The queue passes over a reader's own cases without looking up seats.
    voters = models.TextField(default="")
    # How many more readers to ask now.
    wanted = models.PositiveSmallIntegerField()
    # How many readers are asked whatever they answer. Fewer than the rule says, where an earlier
    # rule has already let the answers decide who reads.
    unconditional = models.PositiveSmallIntegerField()

    # Every reader reads a sampled case, whatever its status.
    sampled = models.BooleanField(default=False)
    # A reference is slipped to readers unannounced, to compare them with its final label.
    reference = models.BooleanField(default=False)
    # An example is shown to readers with its final label, so nobody reads it any more.
    example = models.BooleanField(default=False)

    # The queue's order. Study and role repeat the question's, so that one index serves a reader.
    study = models.ForeignKey(Study, models.CASCADE, related_name="cases", db_index=False)
    role = models.CharField(max_length=20, choices=Role)
    priority = models.PositiveSmallIntegerField()
    rank = models.FloatField()

    objects = CaseQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["photo", "question"], name="case_once")]
        indexes = [
            models.Index(
                fields=["study", "role", "priority", "rank"],
                condition=models.Q(wanted__gt=0),
                name="queue",
            ),
            models.Index(fields=["question", "status", "photo"], name="cases_by_status"),
            models.Index(fields=["status", "study", "photo"], name="photos_by_status"),
            models.Index(
                fields=["study", "id"], condition=with_status(*AWAITING_RULING), name="disputes"
            ),
            *(
                models.Index(
                    fields=["question", "rank"], condition=models.Q(**{mark: True}), name=mark
                )
                for mark in ("sampled", "reference", "example")
            ),
        ]


class Label(Record):
    """A final answer. A case gets a new one when its consensus changes, so datasets keep theirs."""

    case = models.ForeignKey(Case, models.CASCADE, related_name="labels")
    # Choice and sketch (polygons that outline a mask or boxes) let lists leave the answer unread.
    choice = models.CharField(max_length=50, blank=True)
    sketch = JSONText(default=list)
    answer = JSONText()


class Adjudication(Record):
    """A person's ruling on a round of a case. The latest one stands."""

    class Action(models.TextChoices):
        PICK = "pick"
        EDIT = "edit"
        APPROVE = "approve"
        SEND_BACK = "send_back"
        EXCLUDE = "exclude"

    case = models.ForeignKey(Case, models.CASCADE, related_name="adjudications")
    round = models.PositiveSmallIntegerField()
    action = models.CharField(max_length=10, choices=Action)
    by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    imported = models.BooleanField(default=False)
    picked = models.ForeignKey("Reading", models.RESTRICT, null=True, related_name="+")
    comment = models.TextField(blank=True)
    answer = JSONText(null=True)


class Proposal(models.Model):
    """A model's or a segmenter's answer. Imported proposals have neither."""

    case = models.ForeignKey(Case, models.CASCADE, related_name="proposals")
    model_id = models.BigIntegerField(null=True)
    segmenter = models.CharField(max_length=10, blank=True)
    confidence = models.FloatField(null=True)
    # It stays on record for the seats that it was shown to, and is sent to nobody any more.
    withdrawn = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)
    answer = JSONText()
