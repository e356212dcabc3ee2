from collections.abc import Iterable

from django.db import models
from django.db.models import Count, F, OuterRef, Q, Subquery
from django.db.models.functions import Coalesce

from ml.dataset.manifest import Manifest, Split
from server.accounts.models import User
from server.patients.models import SPLITS, Patient, Purpose, consents
from server.photos.models import Photo, usable
from server.studies.models import Study

NO_TARGET = ""


class DatasetQuerySet(models.QuerySet["Dataset"]):
    def labeled(self) -> "DatasetQuerySet":
        return self.exclude(target=NO_TARGET)

    def lapsed(self) -> "DatasetQuerySet":
        """Those in which a patient to learn from has lost `train` consent, or was erased."""
        learned = Item.objects.filter(split__in=[Split.TRAIN, Split.VALIDATION])
        own = learned.filter(dataset=OuterRef("pk")).values("dataset")
        left = Coalesce(Subquery(own.annotate(count=Count("*")).values("count")), 0)
        # As one more subquery, the studies would be nested more deeply than SQLite can parse.
        studies = set(self.values_list("study", flat=True))
        withdrawn = _withdrawn(studies).exclude(split=Split.TEST)
        erased = Q(left__lt=F("photos") - F("test_photos"))
        return self.alias(left=left).filter(erased | Q(pk__in=withdrawn.values("dataset")))


class Dataset(models.Model):
    """The photos that had a final label for `target`, a question's or an attribute's key.

    One with `NO_TARGET` holds photos to pretrain on, and no labels.
    """

    study = models.ForeignKey(Study, models.CASCADE, related_name="datasets", db_index=False)
    target = models.CharField(max_length=50)
    fingerprint = models.CharField(max_length=64)
    stored_manifest = models.JSONField()
    photos = models.PositiveIntegerField()
    test_photos = models.PositiveIntegerField()
    # A `census.Census`, as it stood when the dataset was first frozen. Empty with no target.
    census = models.JSONField()
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    objects = DatasetQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["study", "fingerprint"], name="dataset_once")
        ]

    @property
    def manifest(self) -> Manifest:
        return Manifest.from_json(self.stored_manifest)

    def withdrawn_photos(self) -> int:
        """How many of its photos are erased or without `train` consent, test photos included."""
        withdrawn = _withdrawn([self.study_id]).filter(dataset=self)
        return self.photos - self.items.count() + withdrawn.count()


class ItemQuerySet(models.QuerySet["Item"]):
    def consented_to(self, purpose: Purpose) -> "ItemQuerySet":
        return self.filter(usable(purpose, "photo__"))


class Item(models.Model):
    """One photo of a dataset, with all about it that could change later. It goes with its photo."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="items", db_index=False)
    photo = models.ForeignKey(Photo, models.CASCADE, related_name="+")
    patient_id = models.BigIntegerField(db_index=True)
    # Patients with near-duplicate photos share a group, which no fold divides.
    group = models.CharField(max_length=20, blank=True)
    split = models.CharField(max_length=10, choices=SPLITS)
    site = models.CharField(max_length=100, blank=True)
    attributes = models.JSONField()
    # That of the photo's device, as `ml.dataset.write.Entry` takes it.
    correction = models.JSONField(null=True)
    # The ids of `Label` rows, which never change, by question key.
    labels = models.JSONField()

    objects = ItemQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["dataset", "photo"], name="item_once")]
        indexes = [models.Index(fields=["dataset", "split"], name="items_by_split")]

    @property
    def color_correction(self) -> tuple[float, ...] | None:
        return tuple(self.correction) if self.correction else None


def _withdrawn(studies: Iterable[int]) -> ItemQuerySet:
    """Found from the patients without `train` consent, who are far fewer than the items."""
    patients = Patient.objects.filter(study__in=studies).exclude(consents(Purpose.TRAIN))
    return Item.objects.filter(photo__in=Photo.objects.filter(patient__in=patients))
