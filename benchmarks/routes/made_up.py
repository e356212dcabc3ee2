"""The rows that training and jobs would leave. Nothing is trained, so their figures are made up."""

import random
from dataclasses import asdict
from datetime import datetime

from django.db.models import OuterRef, Subquery

from ml.answers import Kind
from ml.dataset.manifest import Split
from ml.estimate import Estimate
from ml.evaluation.scores import Scores
from ml.messages import Message
from ml.recipes.card import Card, Trace
from ml.recipes.table import recipe_names
from ml.selection.curves import Curve, Curves, Plan, Strategy
from server.datasets.freezing import freeze
from server.datasets.models import Dataset
from server.datasets.targets import as_target
from server.jobs.models import Job, LogLine, Queue, State
from server.labeling.models import Label, Proposal, Reading, Seat
from server.registry.models import Model, Scoring, Trial
from server.registry.proposing import unanswered
from server.selection.models import Simulation
from server.studies.models import Question, Study

VERSIONS = 20
BATCH = 500
PRIMARY = {Kind.MASK: "dice", Kind.BOXES: "ap50", Kind.CHOICE: "accuracy"}
FIGURE = Estimate(0.9, 0.85, 0.95, 100)
NOTE = Message("Choose what to read next").to_json()


def add_models(question: Question) -> list[Model]:
    """Versions on one dataset, each with twice the photos of the last. The newest is live."""
    dataset, kind = freeze(question, None), Kind(question.kind)
    trace = Trace(dataset.fingerprint, recipe_names(kind)[0], "quick", 0, "", {}, {}, "cpu")
    scores = Scores(PRIMARY[kind], {PRIMARY[kind]: FIGURE}, {})
    models = [
        question.models.create(
            study=question.study,
            target=question.key,
            version=version,
            stored_card=Card(
                as_target(question), trace, 2**version, 2**version, scores, scores
            ).to_json(),
            live=version == VERSIONS,
            verdict=NOTE,
            dataset=dataset,
        )
        for version in range(1, VERSIONS + 1)
    ]
    for model in models:
        model.sources.add(dataset)
    _add_trials(models[-2:], dataset)
    return models


def _add_trials(models: list[Model], dataset: Dataset) -> None:
    """On every held-out photo, with its label for an answer."""
    held_out = list(dataset.items.exclude(split=Split.TRAIN).values_list("pk", "labels"))
    for start in range(0, len(held_out), BATCH):
        item_of = {labels[dataset.target]: pk for pk, labels in held_out[start : start + BATCH]}
        Trial.objects.bulk_create(
            Trial(
                model=model,
                item_id=item_of[label],
                rating=random.uniform(0.8, 1),
                confidence=random.uniform(0.5, 1),
                box_confidences=[],
                answer=answer,
            )
            for label, answer in Label.objects.filter(pk__in=item_of).values_list("pk", "answer")
            for model in models
        )


def add_uptake(model: Model) -> None:
    """As if one of the model's proposals had been in view at every third reading."""
    assert model.question is not None
    case = model.question.cases.filter(label__isnull=False).earliest("-photo")
    proposal = case.proposals.create(model_id=model.pk, answer=case.labels.latest("pk").answer)
    readings = Reading._base_manager.filter(seat__case__question=model.question, seat__number=0)
    readings.update(proposal=proposal, accepted=True)
    Seat.objects.filter(case__question=model.question, number=0).update(proposal=proposal)


def add_proposals(model: Model) -> None:
    """One for each open case of a choice."""
    assert model.question is not None
    cases, answer = unanswered(model), {"choice": model.question.options[0].key}
    Proposal.objects.bulk_create(
        Proposal(case_id=case, model_id=model.pk, confidence=0.9, answer=answer)
        for case in cases.values_list("pk", flat=True)
    )
    own = Proposal.objects.filter(case=OuterRef("pk"))
    model.question.cases.filter(wanted__gt=0).update(proposal=Subquery(own.values("pk")))


def add_results(model: Model) -> tuple[Scoring, Simulation]:
    assert model.question is not None
    scoring = model.scorings.create(
        dataset=model.dataset, photos=100, primary="dice", stored_metrics={"dice": asdict(FIGURE)}
    )
    curves = [Curve(strategy, [FIGURE] * 2, FIGURE, FIGURE, None) for strategy in Strategy]
    simulation = Simulation.objects.create(
        question=model.question,
        dataset=model.dataset,
        versions={},
        stored_curves=Curves(Plan(), 30, 30, [10, 20], 10, curves).to_json(),
    )
    return scoring, simulation


def add_jobs(study: Study, count: int, ended: datetime) -> Job:
    """So many that are done, each with a line in its log, and the one that is given: it failed."""
    jobs = Job.objects.bulk_create(
        Job(
            study=study,
            kind="propose",
            params={"model": 0},
            queue=Queue.QUICK,
            title=NOTE,
            state=State.DONE if number else State.FAILED,
            finished_at=ended,
        )
        for number in range(count + 1)
    )
    LogLine.objects.bulk_create(LogLine(job=job, message=NOTE) for job in jobs)
    return jobs[0]
