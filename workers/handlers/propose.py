"""A live model answers the open cases, those first that readers meet first."""

import time

from ml.dataset.samples import Prediction
from ml.messages import Message
from server.jobs.models import Queue
from server.jobs.scheduling import waiting
from server.labeling.models import Case
from server.registry.files import loaded
from server.registry.live import live_model
from server.registry.models import Model
from server.registry.proposing import answer_or_fault, in_batches, keep, samples_of, unanswered
from server.registry.runs import request_proposals
from server.selection.shelf import StoredShelf
from workers.context import JobContext

SECONDS_A_TURN = 20


def run(job: JobContext) -> None:
    model = job.study.models.get(pk=job.params["model"])
    done = _answer(job, model) if _may_propose(model) and unanswered(model).exists() else 0
    with job.finishing() as result:
        result["proposals"] = done
        if _may_propose(model) and unanswered(model).exists():
            request_proposals(model)


def _answer(job: JobContext, model: Model) -> int:
    """Work until all is done or another job is waiting, and count the proposals."""
    total, done, started = unanswered(model).count(), 0, time.monotonic()
    shelf = StoredShelf(model.card.target.within)
    with loaded(model, job.scratch) as predictor:
        for cases in in_batches(model):
            if not _may_propose(model):
                break
            found: list[tuple[Case, Prediction | Message]] = []
            for case, sample in zip(cases, samples_of(model, cases), strict=True):
                total = max(total, number := done + len(found) + 1)
                step = Message("Photo {number} of {count}", number=number, count=total)
                job.advance((number - 1) / total, step)
                found.append((case, answer_or_fault(predictor, shelf.hold(sample))))
            with job.transaction():
                faults = keep(model, found)
            if faults is None:
                break
            for fault in faults:
                job.log(fault)
            done += len(found) - len(faults)
            if must_yield(job, time.monotonic() - started):
                break
    return done


def _may_propose(model: Model) -> bool:
    return live_model(model.study, model.target) == model


def must_yield(job: JobContext, seconds: float) -> bool:
    """Other kinds of job go first. Those of one kind take turns, long enough to load a model."""
    others = waiting(Queue.QUICK)
    return (others if seconds >= SECONDS_A_TURN else others.exclude(kind=job.kind)).exists()
