from django.db import models


class Backup(models.Model):
    """One that was written whole, or that this installation was restored from."""

    path = models.TextField()
    # The moment that it shows.
    made_at = models.DateTimeField()
    size = models.BigIntegerField()
    # How many files were missing or damaged in the store.
    flaws = models.PositiveIntegerField()


class LedgerFolder(models.Model):
    """A folder that holds backups, and so a ledger to keep up."""

    path = models.TextField(unique=True)
    # How many of `history.narrowings` its ledger knows.
    noted = models.BigIntegerField(default=-1)
