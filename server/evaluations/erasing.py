"""Taking a patient out of runs. Pictures and predictions go with their photos by themselves."""

from contextlib import suppress

from django.db.models import Q, QuerySet

from ml.messages import Refusal
from server.datasets.models import Item
from server.evaluations.models import Run, Unit
from server.evaluations.runs import cancel
from server.patients.models import Patient


def runs_holding(patient: Patient) -> QuerySet[Run]:
    # A photo that was given to another patient keeps the attributes of the first.
    ids = [patient.pk, *patient.mergers.values_list("former_id", flat=True)]
    items = Item.objects.filter(Q(photo__patient=patient) | Q(patient_id__in=ids))
    return Run.objects.filter(study=patient.study_id, dataset__in=items.values("dataset"))


def erase_from_runs(patient: Patient) -> list[str]:
    """End the unfinished runs, and forget their units, whose results mix many patients.

    Call it in the erasure's transaction, before the photos go. Gives the files to delete.
    """
    unfinished = list(runs_holding(patient).filter(finished_at=None).order_by("pk"))
    for run in unfinished:
        with suppress(Refusal):
            cancel(run, None)
    units = Unit.objects.filter(run__in=unfinished)
    stored = list(units.exclude(stored="").values_list("stored", flat=True))
    units.delete()
    Run.objects.filter(pk__in=[run.pk for run in unfinished]).update(planned_at=None)
    return stored
