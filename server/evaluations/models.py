from django.db import models
from django.db.models import F, Q

from ml.dataset.provenance import Provenance
from ml.messages import Message, term
from ml.protocols.outline import Protocol
from ml.protocols.table import PROTOCOLS, find_protocol
from server.accounts.models import User
from server.datasets.models import Dataset
from server.jobs.models import Job, State
from server.photos.models import Photo
from server.registry.models import Model
from server.studies.models import Study


class Run(models.Model):
    """A protocol on a dataset. Until it has finished, its state is that of its job."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="runs")
    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="runs")
    protocol = models.CharField(max_length=50)
    # As `--use` takes it, with every input named.
    use = models.JSONField()
    budget = models.CharField(max_length=10)
    seed = models.PositiveIntegerField()
    # Its masks stand in where a photo has no final one.
    masked_by = models.ForeignKey(Model, models.RESTRICT, null=True, related_name="+")
    repeats = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")
    stored_provenance = models.JSONField()
    # The protocol's own estimate, for one core.
    cpu_seconds = models.FloatField()
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    # From here on its units are rows, and any worker can help.
    planned_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)

    @property
    def outline(self) -> Protocol:
        return find_protocol(self.protocol)

    @property
    def title(self) -> Message:
        """A report outlives its protocol, which a later version may lack."""
        return self.outline.title if self.protocol in PROTOCOLS else term(self.protocol)

    @property
    def provenance(self) -> Provenance:
        return Provenance.from_json(self.stored_provenance)

    @property
    def folder(self) -> str:
        return f"studies/{self.study_id}/runs/{self.pk}"

    def lock(self) -> None:
        """Whoever also needs the lock of a job takes that first."""
        self.refresh_from_db(from_queryset=Run.objects.select_for_update(no_key=True))


HELD = Q(finished_at=None, job__state=State.RUNNING, job__attempt=F("attempt"))
"""The condition that a unit is being worked on. It needs no lease of its own: its job has one."""


class UnitQuerySet(models.QuerySet["Unit"]):
    def unclaimed(self) -> "UnitQuerySet":
        return self.filter(finished_at=None).exclude(HELD)

    def ready(self) -> "UnitQuerySet":
        return self.unclaimed().filter(lacks=0)


class Unit(models.Model):
    """One of a run's `ml.protocols.units.Unit`, and how far it has come."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="units", db_index=False)
    name = models.TextField()
    title = models.JSONField()
    # Its share of the run's work.
    weight = models.FloatField()
    # How many of the units that it needs have not finished.
    lacks = models.PositiveIntegerField()

    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    attempt = models.PositiveIntegerField(default=0)
    started_at = models.DateTimeField(null=True)
    progress = models.FloatField(default=0)
    # By name, as [step, loss] pairs, thinned out for watching. Null while there is none.
    curves = models.JSONField(null=True)

    finished_at = models.DateTimeField(null=True)
    diverged = models.BooleanField(default=False)
    # Its result's name in storage, until the run has its report.
    stored = models.TextField(blank=True)

    objects = UnitQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "name"], name="unit_once")]


class Report(models.Model):
    """A finished run's report in one language, with nothing in it about any one patient."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="reports", db_index=False)
    language = models.CharField(max_length=10)
    summary = models.JSONField()
    # A zip of its page, tables and figures.
    stored = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "language"], name="report_once")]


class Picture(models.Model):
    """The one that belongs at a `place` in a run's report. It goes with its photo."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="pictures")
    photo = models.ForeignKey(Photo, models.CASCADE, related_name="+")
    place = models.PositiveIntegerField()
    # By language.
    captions = models.JSONField()
    jpeg = models.BinaryField()


class Predictions(models.Model):
    """One photo's lines of a run's predictions.csv. They go with the photo."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="predictions")
    photo = models.ForeignKey(Photo, models.CASCADE, related_name="+")
    rows = models.JSONField()


class StandIn(models.Model):
    """A model's mask for a photo, kept so that every worker and every repeat has the very same."""

    model = models.ForeignKey(Model, models.CASCADE, related_name="stand_ins", db_index=False)
    photo = models.ForeignKey(Photo, models.CASCADE, related_name="+")
    answer = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["model", "photo"], name="stand_in_once")]
