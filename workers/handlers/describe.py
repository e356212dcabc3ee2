"""Work out the features of the photos among which the queue's next ones are chosen."""

from itertools import chain, zip_longest

from ml.answers import Kind
from server.selection.models import Ordering
from server.selection.pool import pool_of
from server.selection.runs import request_ranking
from server.selection.shelf import StoredShelf
from workers.context import JobContext
from workers.describing import Describer


def run(job: JobContext) -> None:
    describer = Describer(job, Kind.CHOICE, polite=True)
    wanted: dict[str | None, list[list[int]]] = {}
    for pool in filter(None, map(pool_of, job.study.questions.filter(retired=False))):
        wanted.setdefault(pool.region, []).extend([list(pool.taken), list(pool.candidates)])
    for region, lists in wanted.items():
        # In turns, so that a job that is cut short has served every question.
        photos = dict.fromkeys(filter(None, chain.from_iterable(zip_longest(*lists))))
        if not describer.fill(StoredShelf(region), list(photos), job):
            break
    with job.finishing():
        state = {"maker": describer.maker, "wants_features": False}
        Ordering.objects.update_or_create(study=job.study, defaults=state)
        request_ranking(job.study)
