import secrets
from collections.abc import Collection
from dataclasses import dataclass

from django.db import models

from ml.agreement.consensus import Rule
from ml.answers import Kind
from server.accounts.models import User
from server.config.prepared import prepared


class Role(models.TextChoices):
    LEAD = "lead"
    ADJUDICATOR = "adjudicator"
    COORDINATOR = "coordinator"
    PHYSICIAN = "physician"
    ANNOTATOR = "annotator"
    RESEARCHER = "researcher"


READERS = (Role.PHYSICIAN, Role.ANNOTATOR)
STAFF = (Role.LEAD, Role.ADJUDICATOR, Role.COORDINATOR, Role.RESEARCHER)


class Study(models.Model):
    key = models.SlugField(max_length=50, unique=True, allow_unicode=True)
    title = models.CharField(max_length=200)
    synthetic = models.BooleanField(default=False)
    # Exports' pseudonyms come from this, so they stay the same wherever the study is restored.
    pseudonym_key = models.CharField(max_length=64, default=secrets.token_hex)
    created_at = models.DateTimeField(auto_now_add=True)

    def lock(self) -> None:
        """Wait for others who add to this study's members, patients, photos or questions."""
        _locked(self.pk)


@prepared
def _locked(study_id: int) -> "models.QuerySet[Study, tuple[int]]":
    return Study.objects.select_for_update(no_key=True).filter(pk=study_id).values_list("pk")


class Member(models.Model):
    """A person in a study. The row outlives their roles, so that leaving lifts no blinding."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="members")
    user = models.ForeignKey(User, models.PROTECT, related_name="memberships")
    roles = models.JSONField(default=list)
    # Every reading role ever held: dropping one for a moment must not show the others' readings.
    blind_as = models.JSONField(default=list)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "user"], name="member_once")]

    def holds(self, roles: Collection[Role]) -> bool:
        return any(role in roles for role in self.roles)


class Invitation(models.Model):
    """A link that admits one person, once."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="invitations")
    by = models.ForeignKey(User, models.CASCADE, related_name="+")
    roles = models.JSONField()
    note = models.CharField(max_length=200, blank=True)
    digest = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField()


@dataclass(frozen=True, slots=True)
class Option:
    """One answer to a choice. Labels store its key, so its names and place may change."""

    key: str
    en: str
    zh: str
    retired: bool = False


class Segmenter(models.TextChoices):
    """A way to propose a mask that needs no training."""

    COATING = "coating"
    LIPS = "lips"


class Question(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="questions")
    key = models.CharField(max_length=50)
    kind = models.CharField(max_length=10, choices=[(kind.value, kind.value) for kind in Kind])
    en = models.CharField(max_length=200)
    zh = models.CharField(max_length=200)
    instructions_en = models.TextField(blank=True)
    instructions_zh = models.TextField(blank=True)
    stored_options = models.JSONField(default=list)
    ordered = models.BooleanField(default=False)
    within = models.ForeignKey("self", models.RESTRICT, null=True, related_name="+")
    hide_outside = models.BooleanField(default=False)
    answered_by = models.CharField(max_length=20, choices=Role)
    needed = models.PositiveSmallIntegerField()
    seats = models.PositiveSmallIntegerField()
    min_dice = models.FloatField()
    min_iou = models.FloatField()
    read_all = models.BooleanField(default=False)
    review = models.BooleanField(default=False)
    show_proposals = models.BooleanField(default=False)
    segmenter = models.CharField(max_length=10, choices=Segmenter, blank=True)
    repeat_share = models.FloatField()
    reference_share = models.FloatField()
    retired = models.BooleanField(default=False)

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(fields=["study", "key"], name="question_key_once"),
            models.CheckConstraint(
                condition=models.Q(needed__gte=1, needed__lte=models.F("seats")),
                name="rule_can_be_met",
            ),
        ]

    @property
    def options(self) -> list[Option]:
        return [Option(**option) for option in self.stored_options]

    @property
    def within_key(self) -> str | None:
        return self.within.key if self.within else None

    @property
    def rule(self) -> Rule:
        return Rule(self.needed, self.seats, self.min_dice, self.min_iou, self.read_all)


class Attribute(models.Model):
    """A typed fact that the study keeps about each patient."""

    class Type(models.TextChoices):
        NUMBER = "number"
        CHOICE = "choice"
        TEXT = "text"

    study = models.ForeignKey(Study, models.CASCADE, related_name="attributes")
    key = models.CharField(max_length=50)
    type = models.CharField(max_length=10, choices=Type)
    en = models.CharField(max_length=200)
    zh = models.CharField(max_length=200)
    stored_options = models.JSONField(default=list)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["study", "key"], name="attribute_key_once")]

    @property
    def options(self) -> list[Option]:
        return [Option(**option) for option in self.stored_options]


class Criterion(models.Model):
    """A condition on one attribute that a patient must meet, or must not, to enter a dataset."""

    class Kind(models.TextChoices):
        INCLUDE = "include"
        EXCLUDE = "exclude"

    class IfMissing(models.TextChoices):
        EXCLUDE = "exclude"
        KEEP = "keep"

    study = models.ForeignKey(Study, models.CASCADE, related_name="criteria", db_index=False)
    key = models.CharField(max_length=50)
    en = models.CharField(max_length=200)
    zh = models.CharField(max_length=200)
    kind = models.CharField(max_length=10, choices=Kind)
    attribute = models.ForeignKey(Attribute, models.RESTRICT, related_name="criteria")
    one_of = models.JSONField(default=list)
    at_least = models.FloatField(null=True)
    above = models.FloatField(null=True)
    at_most = models.FloatField(null=True)
    below = models.FloatField(null=True)
    if_missing = models.CharField(max_length=10, choices=IfMissing)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["study", "key"], name="criterion_key_once")]

    @property
    def attribute_key(self) -> str:
        return self.attribute.key


class Diagnosis(models.Model):
    """An attribute's `positive` option is right where a value reaches one of the `thresholds`."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="diagnoses")
    attribute = models.OneToOneField(Attribute, models.RESTRICT, related_name="+")
    positive = models.CharField(max_length=50)
    # By the key of a number attribute.
    thresholds = models.JSONField()

    class Meta:
        ordering = ["id"]

    @property
    def attribute_key(self) -> str:
        return self.attribute.key
