"""Taking a patient out of runs. Pictures and predictions go with their photos by themselves."""

from collections.abc import Collection
from contextlib import suppress

from ml.messages import Refusal
from server.evaluations.models import Run, Unit
from server.evaluations.runs import cancel


def erase_from_runs(run_ids: Collection[int]) -> list[str]:
    """End those of a patient's runs that are unfinished, and forget their units, which mix many.

    Call it in the erasure's transaction. Gives the files to delete.
    """
    unfinished = list(Run.objects.filter(pk__in=run_ids, finished_at=None).order_by("pk"))
    for run in unfinished:
        with suppress(Refusal):
            cancel(run, None)
    units = Unit.objects.filter(run__in=unfinished)
    stored = list(units.exclude(stored="").values_list("stored", flat=True))
    units.delete()
    Run.objects.filter(pk__in=[run.pk for run in unfinished]).update(planned_at=None)
    return stored
