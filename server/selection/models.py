from django.db import models

from ml.selection.curves import Curves
from server.datasets.models import Dataset
from server.labeling.models import Label
from server.photos.models import Photo
from server.studies.models import Question, Study


class Features(models.Model):
    """A photo as numbers, worked out once by one `maker`. It goes with its photo."""

    photo = models.ForeignKey(Photo, models.CASCADE, related_name="+", db_index=False)
    maker = models.CharField(max_length=200)
    # The key of the mask question that bounds them, and a digest of the mask, where there was one.
    region = models.CharField(max_length=50, blank=True)
    mask = models.CharField(max_length=64, blank=True)
    # Another release of Glossa may describe a photo by other numbers.
    release = models.CharField(max_length=50)
    made_at = models.DateTimeField(auto_now=True)
    # Safetensors. Null where the photo has nothing to describe.
    content = models.BinaryField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["photo", "maker", "region"], name="features_once")
        ]


class Ordering(models.Model):
    """How far the order of a study's queue is up to date."""

    study = models.OneToOneField(Study, models.CASCADE, related_name="+")
    # Whose features the order rests on. Empty until there are any.
    maker = models.CharField(max_length=200, blank=True)
    # The state of the study at the last ordering, as `runs.basis` sums it up.
    basis = models.JSONField(default=dict)
    wants_features = models.BooleanField(default=False)


class Check(models.Model):
    """The last search for doubtful labels of a question, and how many labels there were."""

    question = models.OneToOneField(Question, models.CASCADE, related_name="+")
    labels = models.PositiveIntegerField()
    at = models.DateTimeField(auto_now=True)


class Doubt(models.Model):
    """A label that a learner, fitted without its patient, holds to be wrong."""

    label = models.OneToOneField(Label, models.CASCADE, related_name="+")
    strength = models.FloatField()
    # The learner's own answer, for a choice.
    option = models.CharField(max_length=50, blank=True)


class Simulation(models.Model):
    question = models.ForeignKey(Question, models.CASCADE, related_name="+")
    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="+")
    weights = models.CharField(max_length=200)
    versions = models.JSONField()
    stored_curves = models.JSONField()
    created_at = models.DateTimeField(auto_now_add=True)

    @property
    def curves(self) -> Curves:
        return Curves.from_json(self.stored_curves)
