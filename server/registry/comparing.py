"""Versions of a model against each other, and whether more labels still help."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from django.db.models import F

from ml.answers import Kind
from ml.dataset.manifest import Split, Target
from ml.evaluation.resampling import ByPatient
from ml.evaluation.scores import Comparison
from ml.evaluation.scoring import compare
from ml.messages import Refusal
from ml.recipes.card import FEWEST_PATIENTS_TO_SCORE
from server.datasets.contents import consented
from server.datasets.models import ItemQuerySet
from server.datasets.targets import Subject
from server.patients.models import Purpose
from server.registry.models import Model, with_lapsed
from server.registry.trials import as_prediction, qualities, trials_on

# Twice the labels for less than this, on a scale from 0 to 1, is not worth a reader's time.
WORTHWHILE_GAIN = 0.01

Ratings = dict[tuple[int, int], float]
"""By patient and photo."""


class Trend(StrEnum):
    HELPING = "helping"
    LEVELED_OFF = "leveled_off"
    UNCLEAR = "unclear"


@dataclass(frozen=True, slots=True)
class Curve:
    """`gain` compares the last point with `baseline`, on the same validation patients."""

    points: list[Model]
    trend: Trend
    baseline: Model | None = None
    gain: Comparison | None = None


def compare_versions(first: Model, second: Model, split: Split) -> Comparison | None:
    """On the patients whom both have answered, against the labels of the newer one's dataset.

    None where those are too few.
    """
    if (first.study_id, first.target) != (second.study_id, second.target):
        raise Refusal(
            "Models {one} and {other} answer different questions, so they cannot be compared.",
            one=first.pk,
            other=second.pk,
        )
    newer = max(first, second, key=lambda model: model.version)
    items = newer.dataset.items.filter(split=split).consented_to(Purpose.TRAIN)
    target = newer.card.target
    if target.kind is Kind.BOXES:
        return _compare_boxes(target, first, second, items)
    patients = dict(items.values_list("photo", "patient_id"))
    ours, theirs = (
        {
            (patients[photo], photo): q
            for photo, q in qualities(model, items).items()
            if photo in patients
        }
        for model in (first, second)
    )
    return compare_means("dice" if target.kind is Kind.MASK else "accuracy", ours, theirs)


def compare_means(metric: str, first: Ratings, second: Ratings) -> Comparison | None:
    """On the photos that both have rated. None where those are of too few patients."""
    common = sorted(first.keys() & second.keys())
    if len({patient for patient, _ in common}) < FEWEST_PATIENTS_TO_SCORE:
        return None
    patients = ByPatient([str(patient) for patient, _ in common])
    one, other = (patients.means(np.array([each[at] for at in common])) for each in (first, second))
    return Comparison(
        metric, patients.share(one), patients.share(other), patients.difference(one, other)
    )


def _compare_boxes(
    target: Target, first: Model, second: Model, items: ItemQuerySet
) -> Comparison | None:
    """Average precision ranks the boxes of all photos together, so it is no mean of ratings."""
    of_first, of_second = (
        {
            trial.photo: as_prediction(trial)
            for trial in trials_on(model, items).annotate(photo=F("item__photo"))
        }
        for model in (first, second)
    )
    common = [
        labeled
        for labeled in consented(items)
        if labeled.item.photo_id in of_first and labeled.item.photo_id in of_second
    ]
    if len({labeled.item.patient_id for labeled in common}) < FEWEST_PATIENTS_TO_SCORE:
        return None
    return compare(
        target,
        [labeled.example(target) for labeled in common],
        [of_first[labeled.item.photo_id] for labeled in common],
        [of_second[labeled.item.photo_id] for labeled in common],
    )


def learning_curve(subject: Subject) -> Curve:
    """The latest model at each number of photos, of the recipe that was trained last."""
    models = subject.study.models.select_related("created_by")
    versions = list(models.filter(target=subject.key).order_by("version"))
    recipe = versions[-1].card.trace.recipe if versions else None
    by_size = {model.card.photos: model for model in versions if model.card.trace.recipe == recipe}
    points = with_lapsed([by_size[size] for size in sorted(by_size)])
    judged = [model for model in points if not model.card.provisional]
    if len(judged) < 2:
        return Curve(points, Trend.UNCLEAR)
    *smaller, largest = judged
    halves = [model for model in smaller if 2 * model.card.photos <= largest.card.photos]
    baseline = halves[-1] if halves else smaller[0]
    gain = compare_versions(baseline, largest, Split.VALIDATION)
    trend = Trend.UNCLEAR
    if gain and halves and gain.difference.high < WORTHWHILE_GAIN:
        trend = Trend.LEVELED_OFF
    elif gain and gain.difference.low > 0:
        trend = Trend.HELPING
    return Curve(points, trend, baseline, gain)
