"""The registry's jobs: what each is told to do, and which gives way to which."""

from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from enum import StrEnum
from typing import Any, Self

from django.db.models import QuerySet

from ml.messages import Message, Refusal, titled
from ml.recipes.contract import Budget
from server.accounts.models import User
from server.jobs.models import UNFINISHED, Job, Queue
from server.jobs.queueing import cancel, enqueue
from server.registry.models import Loop, Model
from server.studies.models import Study

TRAIN, PROPOSE, SCORE = "train", "propose", "score"
LARGEST_SEED = 2**31 - 1


class Promotion(StrEnum):
    NEVER = "never"
    UNLESS_WORSE = "unless_worse"
    ALWAYS = "always"


@dataclass(frozen=True, slots=True)
class Order:
    """A run of training. Without a recipe, it takes the live model's, or else the default.

    `fresh` starts from the public weights even where the last model is safe to start from.
    """

    target: str
    recipe: str | None = None
    budget: Budget = Budget.STANDARD
    promote: Promotion = Promotion.UNLESS_WORSE
    seed: int = 0
    fresh: bool = False
    automatic: bool = False

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        order = cls(**stored)
        return replace(order, budget=Budget(order.budget), promote=Promotion(order.promote))


def enqueue_training(study: Study, order: Order, by: User | None) -> Job:
    if order.automatic:
        title = Message("Retrain {target} automatically", target=titled(order.target))
    else:
        title = Message("Train {target}", target=titled(order.target))
    return enqueue(study, TRAIN, asdict(order), queue=Queue.TRAIN, title=title, by=by, heavy=True)


def request_replacement(model: Model) -> None:
    """Train the like of a model that has lapsed, unless a run that can go live is under way."""
    study, trace = model.study, model.card.trace
    Loop.objects.filter(question__study=study, question__key=model.target).update(
        trained_at=0, tried_at=0
    )
    if not trainings(study, model.target).exclude(params__promote=Promotion.NEVER).exists():
        order = Order(model.target, trace.recipe, Budget(trace.budget), seed=trace.seed)
        title = Message("Replace {target}, whose consent has lapsed", target=titled(model.target))
        enqueue(study, TRAIN, asdict(order), queue=Queue.TRAIN, title=title, heavy=True)


def request_proposals(model: Model) -> None:
    if model.question and not model.question.retired:
        title = Message("Propose answers for {target}", target=titled(model.target))
        enqueue(model.study, PROPOSE, {"model": model.pk}, queue=Queue.QUICK, title=title)


def trainings(study: Study, target: str | None = None) -> QuerySet[Job]:
    """The runs that are queued or running."""
    unfinished = study.jobs.filter(kind=TRAIN, state__in=UNFINISHED)
    return unfinished.filter(params__target=target) if target else unfinished


def cancel_automatic(study: Study, by: User | None, target: str | None = None) -> list[str]:
    """End the runs that nobody asked for, and give their targets.

    Call it without the study's lock, which a finishing run takes after its job's.
    """
    ended = []
    for job in trainings(study, target).filter(params__automatic=True, started_by=None):
        with suppress(Refusal):
            cancel(job, by)
            why = Message("This automatic run gave way to what a person asked for.")
            job.log.create(message=why.to_json())
            ended.append(job.params["target"])
    return ended


def make_way(study: Study, by: User | None) -> None:
    """Free the training worker for a person's job. The loop takes up its runs again afterward."""
    put_off = cancel_automatic(study, by)
    Loop.objects.filter(question__study=study, question__key__in=put_off).update(tried_at=0)
