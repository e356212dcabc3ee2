import uuid

from django.db import models

from server.accounts.models import User
from server.config.records import Record
from server.patients.models import Patient, Purpose, consents
from server.studies.models import Study

LONGEST_DEVICE = 100
LONGEST_REASON = 500


def usable(purpose: Purpose, path: str = "") -> models.Q:
    """The gate for the photo at `path`, such as "photo__": consented to, and not withheld."""
    return consents(purpose, f"{path}patient__") & models.Q(**{f"{path}withheld": False})


class PhotoQuerySet(models.QuerySet["Photo"]):
    def consented_to(self, purpose: Purpose) -> "PhotoQuerySet":
        return self.filter(usable(purpose))


class Choice(models.TextChoices):
    """What a coordinator decides about a photo."""

    # Keeping a near-duplicate confirms that it is one.
    KEEP = "keep"
    # Kept, and no duplicate of the photos that it resembles.
    DISTINCT = "distinct"
    EXCLUDE = "exclude"


class Photo(models.Model):
    """Width and height are those of the upright photo."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="photos")
    patient = models.ForeignKey(Patient, models.CASCADE, related_name="photos")
    name = models.CharField(max_length=500)
    # The name's `rough_stem`, by which a label finds the photo.
    stem = models.TextField()
    storage_id = models.UUIDField(default=uuid.uuid4)
    sha256 = models.CharField(max_length=64)
    # The SHA-256 of each smaller picture, by the name that `file` takes.
    picture_hashes = models.JSONField(default=dict)
    width = models.PositiveIntegerField()
    height = models.PositiveIntegerField()
    # The camera's make and model, or the name given at upload. Empty where unknown.
    device = models.CharField(max_length=LONGEST_DEVICE, blank=True)
    # The latest `Decision`, if any.
    decision = models.CharField(max_length=10, choices=Choice, blank=True)
    # Excluded, or an undecided near-duplicate of a photo in another split.
    withheld = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    objects = PhotoQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["study", "sha256"], name="photo_once"),
            models.CheckConstraint(
                condition=~models.Q(decision="exclude") | models.Q(withheld=True),
                name="excluded_photos_are_withheld",
            ),
        ]
        indexes = [
            models.Index(fields=["study", "name"], name="photos_by_name"),
            models.Index(fields=["study", "stem"], name="photos_by_stem"),
        ]

    @property
    def flag_kinds(self) -> list[str]:
        return sorted({flag.kind for flag in self.flags.all()})

    def file(self, name: str) -> str:
        """The storage key of one of this photo's files."""
        key = self.storage_id.hex
        return f"studies/{self.study_id}/photos/{key[:2]}/{key}.{name}"


class Flag(models.Model):
    """Something about a photo that a coordinator should look at."""

    class Kind(models.TextChoices):
        BLURRY = "blurry"
        DARK = "dark"
        OVEREXPOSED = "overexposed"
        FAR_AWAY = "far_away"
        NEAR_DUPLICATE = "near_duplicate"

    photo = models.ForeignKey(Photo, models.CASCADE, related_name="flags")
    kind = models.CharField(max_length=20, choices=Kind)
    # The earlier photo that a near-duplicate resembles.
    twin = models.ForeignKey(Photo, models.CASCADE, null=True, related_name="+")


class Decision(Record):
    """A coordinator kept or excluded a photo. The latest one stands."""

    photo = models.ForeignKey(Photo, models.CASCADE, related_name="decisions")
    choice = models.CharField(max_length=10, choices=Choice)
    reason = models.CharField(max_length=LONGEST_REASON)
    by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")


class Likeness(models.Model):
    """A photo's `ml.imaging.likeness.Signature`."""

    photo = models.OneToOneField(Photo, models.CASCADE, primary_key=True, related_name="+")
    signature = models.BinaryField()


class Band(models.Model):
    """A piece of a signature. Near-duplicates share one, so an index finds them."""

    photo = models.ForeignKey(Photo, models.CASCADE, related_name="+")
    study_id = models.BigIntegerField()
    key = models.BigIntegerField()

    class Meta:
        indexes = [models.Index(fields=["study_id", "key", "photo"], name="bands_by_key")]


class Merger(models.Model):
    """A patient who turned out to be this one. Tables and old exports still use their code."""

    patient = models.ForeignKey(Patient, models.CASCADE, related_name="mergers")
    former_id = models.BigIntegerField()
    former_code = models.CharField(max_length=255, db_index=True)
