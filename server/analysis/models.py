from django.db import models

from server.labeling.models import Case
from server.studies.models import Segmenter


class Attempt(models.Model):
    """A segmenter's last try at a case, so that it tries again only when something has changed."""

    case = models.OneToOneField(Case, models.CASCADE, related_name="attempt")
    segmenter = models.CharField(max_length=10, choices=Segmenter)
    # The mask that it worked within: a label's id, a proposal's id negated, or 0 for none.
    basis = models.BigIntegerField()
    missed = models.BooleanField()
