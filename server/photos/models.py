import uuid

from django.db import models

from server.patients.models import Patient, Purpose, consents
from server.studies.models import Study


class PhotoQuerySet(models.QuerySet["Photo"]):
    def consented_to(self, purpose: Purpose) -> "PhotoQuerySet":
        return self.filter(consents(purpose, "patient__"))


class Photo(models.Model):
    """Width and height are those of the upright photo."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="photos")
    patient = models.ForeignKey(Patient, models.CASCADE, related_name="photos")
    name = models.CharField(max_length=500)
    storage_id = models.UUIDField(default=uuid.uuid4)
    sha256 = models.CharField(max_length=64)
    width = models.PositiveIntegerField()
    height = models.PositiveIntegerField()
    created_at = models.DateTimeField(auto_now_add=True)

    objects = PhotoQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "sha256"], name="photo_once")]
        indexes = [models.Index(fields=["study", "name"], name="photos_by_name")]

    def file(self, name: str) -> str:
        """The storage key of one of this photo's files."""
        key = self.storage_id.hex
        return f"studies/{self.study_id}/photos/{key[:2]}/{key}.{name}"
