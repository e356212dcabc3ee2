"""How runs share the training workers: they spread over idle ones.

A run has one leading job, and a helping job for each further worker.
"""

from collections import Counter

from django.db import transaction
from django.db.models import Q

from ml.messages import Message
from server.evaluations.models import HELD, Run
from server.evaluations.runs import EVALUATE, job_of, jobs_of
from server.jobs.models import UNFINISHED, Job, Queue, State, Worker
from server.jobs.queueing import enqueue
from server.jobs.scheduling import Fleet, waiting


def training_workers() -> int:
    """Those that serve the queue. A command's own worker runs one job, and is not among them."""
    return Worker.objects.alive().filter(queue=Queue.TRAIN).count()


def spread(run: Run) -> None:
    """Call in the workers that stand idle, as far as there are units for them."""
    for _ in range(_room_for(run)):
        if not _call_if_wanted(run):
            return


def _room_for(run: Run) -> int:
    """Where there is a graphics card, no CPU joins a deep run: the run would wait for its unit."""
    fleet, heavy = Fleet.of(Queue.TRAIN), run.outline.deep
    rivals = waiting(Queue.TRAIN).filter(Q(heavy=heavy) if fleet.has_gpu else Q())
    return fleet.room(heavy=heavy) - rivals.count()


def help_a_run() -> bool:
    """An idle training worker calls this, and joins the run that has the fewest workers."""
    under_way = Job.objects.filter(kind=EVALUATE, state__in=UNFINISHED)
    workers = Counter(params["run"] for params in under_way.values_list("params", flat=True))
    runs = Run.objects.filter(pk__in=workers, planned_at__isnull=False)
    neediest = sorted(runs, key=lambda run: workers[run.pk])
    return any(_room_for(run) > 0 and _call_if_wanted(run) for run in neediest)


@transaction.atomic
def call_helper(run: Run) -> Job:
    run.lock()
    params = {"run": run.pk, "helper": jobs_of(run).count()}
    title = Message("Help with run {run}: {protocol}", run=run.pk, protocol=run.protocol)
    heavy = run.outline.deep
    return enqueue(run.study, EVALUATE, params, queue=Queue.TRAIN, title=title, heavy=heavy)


@transaction.atomic
def _call_if_wanted(run: Run) -> bool:
    run.lock()
    leader, jobs = job_of(run), jobs_of(run)
    # What ended one helper may well end the next. The leading job meets it, and tells its cause.
    spoiled = jobs.filter(pk__gt=leader.pk, state__in=[State.FAILED, State.CANCELED]).exists()
    unoccupied = jobs.filter(state__in=UNFINISHED).count() - run.units.filter(HELD).count()
    if leader.state not in UNFINISHED or spoiled or run.units.ready().count() <= unoccupied:
        return False
    call_helper(run)
    return True
