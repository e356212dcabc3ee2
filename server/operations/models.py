from django.db import models


class Tally(models.Model):
    """The requests of one kind that all web processes together have answered."""

    # A pattern, such as "api/studies/<key:study>/queue".
    route = models.CharField(max_length=200)
    method = models.CharField(max_length=10)
    status = models.PositiveSmallIntegerField()
    # The first of `traffic.BOUNDS` that their duration did not pass, by its index.
    bucket = models.PositiveSmallIntegerField()
    count = models.BigIntegerField(default=0)
    seconds = models.FloatField(default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["route", "method", "status", "bucket"], name="tally_once"
            )
        ]
