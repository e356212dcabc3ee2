from collections.abc import Iterable

from django.db import models
from django.utils import timezone

from ml.dataset.manifest import Split
from ml.messages import Message
from ml.phrases import listed
from server.accounts.models import User
from server.config.records import Record
from server.studies.models import Study


class Purpose(models.TextChoices):
    LABEL = "label"
    TRAIN = "train"
    SHARE = "share"


def name_purposes(purposes: Iterable[str]) -> Message | str:
    """In English, each is called by its key."""
    names = {name.template: name for name in (Message("label"), Message("train"), Message("share"))}
    return listed(names[purpose] for purpose in purposes)


SPLITS = [(split.value, split.title()) for split in Split]


def consents(purpose: Purpose, path: str = "") -> models.Q:
    """The consent gate: the patient at `path`, such as "photo__patient__", consents today."""
    return models.Q(**{f"{path}{purpose}_until__gte": timezone.localdate()})


class PatientQuerySet(models.QuerySet["Patient"]):
    def consented_to(self, purpose: Purpose) -> "PatientQuerySet":
        return self.filter(consents(purpose))


class Patient(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="patients")
    code = models.CharField(max_length=255)
    # A code taken from a file's name is hidden from whoever may not see that name.
    named_after_photo = models.BooleanField(default=False)
    attributes = models.JSONField(default=dict)
    site = models.CharField(max_length=100, blank=True)
    external = models.BooleanField(default=False)
    split = models.CharField(max_length=10, choices=SPLITS)
    # The last day of each consent, kept in step with the events by `record_consent`.
    label_until = models.DateField(null=True)
    train_until = models.DateField(null=True)
    share_until = models.DateField(null=True)
    created_at = models.DateTimeField(auto_now_add=True)

    objects = PatientQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(
                fields=["study", "site"],
                condition=models.Q(external=True),
                name="external_patients",
            )
        ]
        constraints = [
            models.UniqueConstraint(fields=["study", "code"], name="patient_code_once"),
            models.CheckConstraint(
                condition=models.Q(external=False) | models.Q(split="test"),
                name="external_patients_are_test",
            ),
        ]

    @property
    def purposes(self) -> list[Purpose]:
        """What the patient consents to today, for display. Queries go through `consents`."""
        today = timezone.localdate()
        return [p for p in Purpose if (until := getattr(self, f"{p}_until")) and until >= today]


class Consent(Record):
    """A patient gave, or took back, consent to one purpose."""

    patient = models.ForeignKey(Patient, models.CASCADE, related_name="consent_events")
    purpose = models.CharField(max_length=10, choices=Purpose)
    given = models.BooleanField()
    date = models.DateField()
    expires = models.DateField(null=True)
    reference = models.CharField(max_length=200)
    # Which edition of the consent form was signed.
    form_version = models.CharField(max_length=50, blank=True)
    recorded_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")


class ConsentForm(models.Model):
    """A scan of a signed form. It is the one thing in Glossa that bears a patient's name."""

    class Type(models.TextChoices):
        PDF = "pdf"
        JPEG = "jpg"

    patient = models.ForeignKey(Patient, models.CASCADE, related_name="forms")
    # That of the consent which it proves.
    reference = models.CharField(max_length=200, blank=True)
    type = models.CharField(max_length=3, choices=Type)
    size = models.PositiveIntegerField()
    stored = models.TextField()
    added_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)


class SplitBlock(models.Model):
    """What is left of the shuffled block from which a study's next patients draw their split."""

    study = models.OneToOneField(Study, models.CASCADE, related_name="+")
    remaining = models.JSONField(default=list)
