"""Where a model goes wrong, and whether its confidence can be believed."""

from dataclasses import dataclass

import numpy as np
from django.db.models import QuerySet

from ml.agreement.bootstrap import mean
from ml.answers import Answer
from ml.dataset.manifest import Split
from ml.estimate import Estimate
from ml.evaluation.classification import CALIBRATION_BINS
from server.datasets.contents import shown_to, with_answers
from server.datasets.models import ItemQuerySet
from server.registry.models import Model, Trial
from server.registry.overview import subject_of
from server.registry.trials import qualities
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
    trials = model.trials.filter(item__in=_shown(model, split, viewer))
    return trials.prefetch_related("item__photo").order_by("rating", "pk")


def with_labels(model: Model, trials: list[Trial]) -> list[Failure]:
    labeled = with_answers(trial.item for trial in trials)
    return [
        Failure(trial, each.example(model.card.target).label)
        for trial, each in zip(trials, labeled, strict=True)
    ]


def calibration(model: Model, split: Split, viewer: Member | None) -> list[Bin]:
    """Quality is accuracy for a choice, Dice for a mask, and F1 for boxes."""
    items = _shown(model, split, viewer)
    rated = qualities(model, items)
    trials = model.trials.filter(item__in=items)
    rows = [
        (confidence, rated[photo], patient)
        for photo, patient, confidence in trials.values_list(
            "item__photo", "item__patient_id", "confidence"
        )
        if photo in rated
    ]
    confidence, quality, patients = np.array(rows).reshape(-1, 3).T
    bins = np.minimum((confidence * CALIBRATION_BINS).astype(int), CALIBRATION_BINS - 1)
    return [
        Bin(
            float(confidence[inside].mean()),
            float(quality[inside].mean()),
            mean(quality[inside], patients[inside].astype(np.int64)).estimate,
            int(inside.sum()),
        )
        for inside in (bins == each for each in np.unique(bins))
    ]


def _shown(model: Model, split: Split, viewer: Member | None) -> ItemQuerySet:
    return shown_to(viewer, subject_of(model), model.dataset.items.filter(split=split))
