from django.db import models

from server.accounts.models import User
from server.photos.models import LONGEST_DEVICE
from server.studies.models import Study


class Calibration(models.Model):
    """How to correct the colors of a study's photos from one device. Its photo is not kept."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="calibrations", db_index=False)
    # As in `Photo.device`, so the empty name stands for the photos that name none.
    device = models.CharField(max_length=LONGEST_DEVICE, blank=True)
    # The values of an `ml.features.correction.Correction`.
    correction = models.JSONField()
    # For each of the chart's patches: its sRGB as shown, as corrected, and as it should be.
    patches = models.JSONField()
    # Mean ΔE over the patches.
    error_before = models.FloatField()
    error_after = models.FloatField()
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "device"], name="calibration_once")]
