"""What the dashboards keep of their work. All of it can be worked out again."""

from django.db import models

from server.labeling.models.cases import Label
from server.labeling.models.readings import Reading
from server.studies.models import Question, Study


class Comparison(models.Model):
    """A drawing's `Overlap` with another reading or with a label. None of those ever changes."""

    question = models.ForeignKey(Question, models.CASCADE, related_name="+")
    reading = models.ForeignKey(Reading, models.CASCADE, related_name="+")
    other = models.ForeignKey(Reading, models.CASCADE, null=True, related_name="+", db_index=False)
    label = models.ForeignKey(Label, models.CASCADE, null=True, related_name="+", db_index=False)
    # The rule's `min_dice` or `min_iou`, on which `agreed` depends.
    threshold = models.FloatField()
    dice = models.FloatField()
    iou = models.FloatField()
    agreed = models.BooleanField()
    blank = models.BooleanField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=[name, "reading", "threshold"], name=f"{name}_compared")
            for name in ("other", "label")
        ]


class Snapshot(models.Model):
    """A large study's dashboard as it was last worked out, in JSON."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="snapshots", db_index=False)
    # Which figures, and for whose eyes.
    name = models.TextField()
    made_at = models.DateTimeField()
    # It stands while the study has this many events of the kinds that void one, and up to the day
    # on which the first consent expires.
    voidings = models.PositiveIntegerField()
    last_day = models.DateField()
    # While the study has this stamp, these are its present figures.
    stamp = models.TextField()
    figures = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "name"], name="snapshot_once")]
