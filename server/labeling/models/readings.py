"""Who was asked, and what they said."""

import uuid

from django.db import models

from server.accounts.models import User
from server.config.json_text import JSONText
from server.config.records import Record, RecordQuerySet
from server.labeling.models.cases import Case, Proposal
from server.photos.models import Photo
from server.studies.models import Question, Study

_LEASED = models.Q(lease_until__isnull=False)


class Assignment(models.Model):
    """One photo put before one reader, with a seat for each question asked."""

    # Readers know it by this alone: a counter would tell how many were asked before them.
    key = models.UUIDField(default=uuid.uuid4, unique=True)
    study = models.ForeignKey(Study, models.CASCADE, related_name="assignments", db_index=False)
    reader = models.ForeignKey(User, models.PROTECT, related_name="+", db_index=False)
    photo = models.ForeignKey(Photo, models.CASCADE, related_name="assignments")
    # The mask question outside of which the picture is blanked.
    bounded_by = models.ForeignKey(Question, models.CASCADE, null=True, related_name="+")
    submitted_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [models.Index(fields=["study", "reader", "submitted_at"], name="history")]


class Seat(models.Model):
    """A reader's place in a round of a case. It votes only while it has a number."""

    class Kind(models.TextChoices):
        REGULAR = "regular"
        REPEAT = "repeat"
        REFERENCE = "reference"

    case = models.ForeignKey(Case, models.CASCADE, related_name="seats", db_index=False)
    round = models.PositiveSmallIntegerField()
    reader = models.ForeignKey(User, models.PROTECT, related_name="+")
    kind = models.CharField(max_length=10, choices=Kind, default=Kind.REGULAR)
    number = models.PositiveSmallIntegerField(null=True)
    # The rule's n. A check constraint can see only its own row.
    capacity = models.PositiveSmallIntegerField()
    # The reader would have been asked whatever the others answered.
    unconditional = models.BooleanField(default=False)
    assignment = models.ForeignKey(Assignment, models.RESTRICT, null=True, related_name="seats")
    proposal = models.ForeignKey(Proposal, models.RESTRICT, null=True, related_name="seats")
    # Set until the reader answers, skips, or loses the seat to another after this time.
    lease_until = models.DateTimeField(null=True)
    skipped = models.BooleanField(default=False)
    # That of the latest reading; 0 before the first.
    revision = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["case", "round", "number"], name="one_reader_a_seat"),
            models.CheckConstraint(
                condition=models.Q(number=None)
                | models.Q(number__lt=models.F("capacity"), kind="regular"),
                name="n_seats_a_round",
            ),
            models.UniqueConstraint(
                fields=["case", "round", "reader"],
                condition=~models.Q(kind="repeat"),
                name="one_seat_a_reader",
            ),
            models.UniqueConstraint(
                fields=["case", "reader"],
                condition=models.Q(kind="repeat"),
                name="one_repeat_a_reader",
            ),
        ]
        indexes = [
            models.Index(fields=["reader"], condition=_LEASED, name="reader_leases"),
            models.Index(fields=["case"], condition=_LEASED, name="case_leases"),
            models.Index(fields=["reader"], condition=models.Q(skipped=True), name="skips"),
        ]


class ReadingQuerySet(RecordQuerySet["Reading"]):
    def current(self) -> "ReadingQuerySet":
        """Each seat's latest revision."""
        return self.filter(revision=models.F("seat__revision"))

    def voting(self) -> "ReadingQuerySet":
        return self.current().filter(
            seat__number__isnull=False, seat__round=models.F("seat__case__round")
        )


class Reading(Record):
    """A revision of a seat's answer."""

    seat = models.ForeignKey(Seat, models.CASCADE, related_name="readings", db_index=False)
    revision = models.PositiveIntegerField()
    seconds = models.FloatField(null=True)
    imported = models.BooleanField(default=False)
    # The proposal that was in view, and whether the answer is that proposal unchanged.
    proposal = models.ForeignKey(Proposal, models.RESTRICT, null=True, related_name="readings")
    accepted = models.BooleanField(default=False)
    # These two let dashboards leave the answer unread.
    choice = models.CharField(max_length=50, blank=True)
    cannot_assess = models.BooleanField(default=False)
    answer = JSONText()

    objects = ReadingQuerySet.as_manager()  # type: ignore[misc]

    class Meta:
        constraints = [models.UniqueConstraint(fields=["seat", "revision"], name="revision_once")]


class Reveal(Record):
    """A reader chose to see a case, and with that gave up reading it."""

    case = models.ForeignKey(Case, models.CASCADE, related_name="reveals", db_index=False)
    user = models.ForeignKey(User, models.PROTECT, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["case", "user"], name="reveal_once")]


class Note(models.Model):
    """A reader's remark to the lead about a photo."""

    photo = models.ForeignKey(Photo, models.CASCADE, related_name="notes")
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    text = models.TextField()
    resolved = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)
