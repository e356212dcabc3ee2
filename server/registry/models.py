from functools import cached_property

from django.db import models

from ml.estimate import Estimate
from ml.recipes.card import Card, Trace
from server.accounts.models import User
from server.datasets.models import Dataset, Item
from server.jobs.models import Job
from server.photos.models import Photo
from server.studies.models import Question, Study


class Pretraining(models.Model):
    """A backbone that has learned from a dataset's photos alone. `stored` names its file.

    It is empty once one of those patients has been erased.
    """

    study = models.ForeignKey(Study, models.CASCADE, related_name="pretrainings")
    dataset = models.ForeignKey(Dataset, models.RESTRICT, related_name="+")
    patients = models.PositiveIntegerField()
    stored = models.TextField()
    stored_trace = models.JSONField()
    # The mean loss of every few steps.
    curve = models.JSONField()
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    @property
    def trace(self) -> Trace:
        return Trace.from_json(self.stored_trace)

    @property
    def has_lapsed(self) -> bool:
        return Dataset.objects.filter(pk=self.dataset_id).lapsed().exists()


class Checkpoint(models.Model):
    """How far the training of one network has come. `stored` names its file."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="+")
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    dataset = models.ForeignKey(Dataset, models.RESTRICT, related_name="+")
    # The ids of all the datasets that it has learned from, also through the weights it began with.
    sources = models.JSONField(default=list)
    # What the network is trained for, such as a unit of a run, and which of its networks it is.
    work = models.TextField()
    network = models.CharField(max_length=64)
    stored = models.TextField()
    saved_at = models.DateTimeField(auto_now=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["dataset", "work", "network"], name="checkpoint_once")
        ]


class ModelQuerySet(models.QuerySet["Model"]):
    def lapsed(self) -> "ModelQuerySet":
        """Those that descend from a patient who no longer consents to training."""
        sources = Dataset.objects.filter(pk__in=self.values("sources"))
        descents = Model.sources.through.objects.filter(dataset__in=sources.lapsed())
        return self.filter(pk__in=descents.values("model"))


class Model(models.Model):
    """A recipe's result on a dataset. `target` is the key of a question or of an attribute."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="models", db_index=False)
    target = models.CharField(max_length=50)
    # None for an attribute, whose models never propose.
    question = models.ForeignKey(Question, models.CASCADE, null=True, related_name="models")
    version = models.PositiveIntegerField()
    stored_card = models.JSONField()
    live = models.BooleanField(default=False)
    # A `Message`: why the model went live after its training, or did not.
    verdict = models.JSONField()

    dataset = models.ForeignKey(Dataset, models.RESTRICT, related_name="models")
    # The model that it started from, and the one that stood in for missing masks.
    parent = models.ForeignKey("self", models.RESTRICT, null=True, related_name="+")
    masked_by = models.ForeignKey("self", models.RESTRICT, null=True, related_name="+")
    # What stood in for the public weights. The `Message` says why, or why not, if there was one.
    pretraining = models.ForeignKey(Pretraining, models.RESTRICT, null=True, related_name="models")
    choice_of_weights = models.JSONField(null=True)
    # Its own dataset and those of all its ancestors: every patient who has shaped it.
    sources = models.ManyToManyField(Dataset, related_name="+")

    automatic = models.BooleanField(default=False)
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    objects = ModelQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["study", "target", "version"], name="version_once"),
            models.UniqueConstraint(
                fields=["study", "target"], condition=models.Q(live=True), name="one_live_model"
            ),
        ]

    @cached_property
    def card(self) -> Card:
        return Card.from_json(self.stored_card)

    @property
    def has_lapsed(self) -> bool:
        return Model.objects.filter(pk=self.pk).lapsed().exists()

    @cached_property
    def lapsed(self) -> bool:
        """For display. Whatever uses the model asks `has_lapsed`, which is never out of date."""
        return self.has_lapsed


def with_lapsed(versions: list[Model]) -> list[Model]:
    """Fill in their `lapsed` with one query: versions share most of their datasets."""
    listed = Model.objects.filter(pk__in=[model.pk for model in versions])
    lapsed = set(listed.lapsed().values_list("pk", flat=True))
    for model in versions:
        model.lapsed = model.pk in lapsed
    return versions


class ModelFile(models.Model):
    """One file of a model's folder. Models of a study share the stored copy of equal files."""

    model = models.ForeignKey(Model, models.CASCADE, related_name="files", db_index=False)
    name = models.CharField(max_length=255)
    sha256 = models.CharField(max_length=64)
    stored = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["model", "name"], name="model_file_once")]


class Trial(models.Model):
    """What a model answered on a photo that it has not learned from."""

    model = models.ForeignKey(Model, models.CASCADE, related_name="trials", db_index=False)
    item = models.ForeignKey(Item, models.CASCADE, related_name="trials")
    # From 0 to 1: how well the answer matches the item's label.
    rating = models.FloatField()
    confidence = models.FloatField()
    box_confidences = models.JSONField()
    answer = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["model", "item"], name="trial_once")]


class Miss(models.Model):
    """A photo for which a model has no valid answer, so that it is not asked again."""

    model = models.ForeignKey(Model, models.CASCADE, related_name="misses")
    photo = models.ForeignKey(Photo, models.CASCADE, related_name="+")


class Loop(models.Model):
    """Whether a question retrains by itself, and at how many final labels it last did."""

    question = models.OneToOneField(Question, models.CASCADE, related_name="+")
    automatic = models.BooleanField(default=True)
    # At the last model that could go live, and at the last automatic run, which may have failed.
    trained_at = models.PositiveIntegerField(default=0)
    tried_at = models.PositiveIntegerField(default=0)


class Scoring(models.Model):
    """A model, or results from outside, scored on a dataset's test patients."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="scorings")
    # None for results from outside.
    model = models.ForeignKey(Model, models.CASCADE, null=True, related_name="scorings")
    # Empty for the test patients of all sites.
    site = models.CharField(max_length=100, blank=True)
    photos = models.PositiveIntegerField()
    primary = models.CharField(max_length=50)
    stored_metrics = models.JSONField()
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    @property
    def metrics(self) -> dict[str, Estimate]:
        return {name: Estimate(**figures) for name, figures in self.stored_metrics.items()}
