"""What a study holds of some patients, and so what their withdrawal or erasure touches."""

from collections.abc import Collection
from typing import Any

from django.db.models import Q, QuerySet

from ml.dataset.manifest import Split
from server.datasets.models import Item
from server.evaluations.models import Run
from server.jobs.models import Job, State
from server.labeling.models import Case, Reading
from server.patients.models import ConsentForm, Patient
from server.photos.models import Choice, Flag, Merger, Photo
from server.registry.models import Model, ModelQuerySet, Pretraining
from server.studies.models import Study
from server.withdrawal.models import Descendant, Impact

ERASE = "erase"


def items_of(patients: Collection[Patient]) -> QuerySet[Item]:
    """An item keeps the attributes of the patient whose photo it was, even if that has moved."""
    merged = Merger.objects.filter(patient__in=patients).values_list("former_id", flat=True)
    former = Item.objects.filter(patient_id__in=[*(patient.pk for patient in patients), *merged])
    present = Item.objects.filter(photo__patient__in=patients)
    studies = {patient.study_id for patient in patients}
    # With an OR in its place, the database would go through every item of every dataset.
    either = former.filter(dataset__study__in=studies).values("pk").union(present.values("pk"))
    return Item.objects.filter(pk__in=either)


def descendants(patients: Collection[Patient]) -> ModelQuerySet:
    """Test patients shape no model."""
    learned = items_of(patients).exclude(split=Split.TEST).values("dataset")
    return Model.objects.filter(sources__in=learned).distinct().order_by("pk")


def jobs_at_work(study: Study, patients: Collection[Patient]) -> QuerySet[Job]:
    """Those that may have the patients, or a model of them, in their scratch folder."""
    running = study.jobs.filter(state=State.RUNNING).exclude(kind=ERASE).order_by("pk")
    return running if items_of(patients).exists() else running.none()


def impact_of(study: Study, patients: Collection[Patient]) -> Impact:
    photos = Photo.objects.filter(patient__in=patients)
    datasets = sorted(set(items_of(patients).values_list("dataset", flat=True)))
    models = descendants(patients).values_list("pk", "target", "version", "live")
    return Impact(
        photos=photos.count(),
        forms=ConsentForm.objects.filter(patient__in=patients).count(),
        readings=Reading.objects.filter(seat__case__photo__in=photos).count(),
        labels=Case.objects.filter(photo__in=photos, label__isnull=False).count(),
        datasets=datasets,
        models=[Descendant(*row) for row in models],
        pretrainings=_ids(Pretraining.objects.filter(dataset__in=datasets)),
        runs=_ids(Run.objects.filter(dataset__in=datasets)),
        jobs=_ids(jobs_at_work(study, patients)),
        lookalikes=_lookalikes(photos),
    )


def _lookalikes(photos: QuerySet[Photo]) -> list[int]:
    flags = Flag.objects.filter(Q(photo__in=photos) | Q(twin__in=photos), twin__isnull=False)
    pairs = flags.exclude(photo__decision=Choice.DISTINCT).values_list("photo", "twin")
    return sorted({pk for pair in pairs for pk in pair} - set(_ids(photos)))


def _ids(rows: QuerySet[Any]) -> list[int]:
    return sorted(rows.values_list("pk", flat=True))
