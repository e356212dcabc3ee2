"""Finish a study's erasures, whose rows are gone already."""

from django.utils import timezone

from server.withdrawal.finishing import clear_leftovers
from workers.context import JobContext
from workers.local_files import wait_until_workers_are_clear


def run(job: JobContext) -> None:
    erasures = list(job.study.erasures.filter(finished_at=None))
    if erasures:
        clear_leftovers(erasures, job)
        wait_until_workers_are_clear(job)
    with job.finishing() as result:
        result["erasures"] = [erasure.pk for erasure in erasures]
        job.study.erasures.filter(pk__in=result["erasures"]).update(finished_at=timezone.now())
