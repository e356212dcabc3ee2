"""Where a model goes wrong, and whether its confidence can be believed."""

from dataclasses import dataclass

import numpy as np
from django.db.models import QuerySet

from ml import answers
from ml.agreement.bootstrap import mean
from ml.answers import Answer, Kind
from ml.estimate import Estimate
from ml.evaluation.classification import CALIBRATION_BINS
from server.datasets.contents import consented, shown_to, with_answers
from server.patients.models import Split
from server.registry.models import Model, Trial
from server.registry.overview import subject_of
from server.studies.models import Member


@dataclass(frozen=True, slots=True)
class Failure:
    trial: Trial
    label: Answer


@dataclass(frozen=True, slots=True)
class Bin:
    """Photos of about the same confidence. `observed` needs two patients for its interval."""

    confidence: float
    quality: float
    observed: Estimate | None
    photos: int


def worst_first(model: Model, split: Split, viewer: Member | None) -> QuerySet[Trial]:
    items = shown_to(viewer, subject_of(model), model.dataset.items.filter(split=split))
    trials = model.trials.filter(item__in=items).select_related("item__photo")
    return trials.order_by("rating", "pk")


def with_labels(model: Model, trials: list[Trial]) -> list[Failure]:
    labeled = with_answers(trial.item for trial in trials)
    return [
        Failure(trial, each.example(model.card.target).label)
        for trial, each in zip(trials, labeled, strict=True)
    ]


def calibration(model: Model, split: Split, viewer: Member | None) -> list[Bin]:
    """Quality is accuracy for a choice, Dice for a mask, and F1 for boxes."""
    trials = {trial.item_id: trial for trial in worst_first(model, split, viewer)}
    target, rows = model.card.target, []
    for labeled in consented(model.dataset.items.filter(split=split)):
        if trial := trials.get(labeled.item.pk):
            right = answers.from_json(trial.answer) == labeled.example(target).label
            quality = float(right) if target.kind is Kind.CHOICE else trial.rating
            rows.append((trial.confidence, quality, labeled.item.patient_id))
    confidence, qualities, patients = np.array(rows).reshape(-1, 3).T
    bins = np.minimum((confidence * CALIBRATION_BINS).astype(int), CALIBRATION_BINS - 1)
    return [
        Bin(
            float(confidence[inside].mean()),
            float(qualities[inside].mean()),
            mean(qualities[inside], patients[inside].astype(np.int64)).estimate,
            int(inside.sum()),
        )
        for inside in (bins == each for each in np.unique(bins))
    ]
