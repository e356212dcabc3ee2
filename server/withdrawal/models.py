from django.db import models

from server.accounts.models import User
from server.jobs.models import Job
from server.studies.models import Study


class Erasure(models.Model):
    """That a patient was erased. It holds ids, times and counts, and is all that stays of them."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="erasures")
    patient_id = models.BigIntegerField(unique=True)
    # A database restored from a backup hands out ids again. This tells two such patients apart.
    enrolled_at = models.DateTimeField()
    photo_ids = models.JSONField()
    # An `impact.Impact`, as it stood just before.
    stored_impact = models.JSONField()
    by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    # The rows are gone from the start. This job deals with what deleting them leaves behind.
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    finished_at = models.DateTimeField(null=True)
