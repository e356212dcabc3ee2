"""Bringing the photos that teach most to the front of the queue."""

from collections.abc import Sequence

import numpy as np

from ml.answers import Kind
from ml.recipes.color_and_texture import stack
from ml.recipes.kernel_ridge import Floats
from ml.selection.choices import ChoiceLearner
from ml.selection.coverage import place
from ml.selection.learner import Evidence
from ml.selection.order import Need
from server.datasets.targets import as_target
from server.labeling.models import Case
from server.selection.pool import Pool, movable
from server.selection.shelf import StoredShelf
from server.studies.models import Question

HEAD = 100
"""How many photos are chosen at a time. The order is renewed long before they are all read."""


def need_of(pool: Pool, maker: str) -> Need | None:
    """What the question wants among the candidates that have features. None if none has."""
    features = StoredShelf(pool.region).load(maker, pool.photos)
    taken = [photo for photo in pool.taken if photo in features]
    candidates = [photo for photo in pool.candidates if photo in features]
    if not candidates:
        return None
    evidence = stack([features[photo] for photo in (*taken, *candidates)])
    if pool.question.kind == Kind.CHOICE:
        uncertainty = _margins(pool, evidence, taken, candidates)
    else:
        uncertainty = 1 - np.array([pool.candidates[photo] for photo in candidates], float)
    points = place(evidence)
    return Need(candidates, points[len(taken) :], uncertainty, points[: len(taken)])


def _margins(pool: Pool, evidence: Evidence, taken: list[int], candidates: list[int]) -> Floats:
    """From a fit to all labels so far, which is newer than the live model and takes a second."""
    labels = [pool.taken[photo] for photo in taken] + [""] * len(candidates)
    known = np.flatnonzero([bool(label) for label in labels])
    if not len(known):
        return np.full(len(candidates), np.nan)
    photos = pool.question.study.photos.filter(pk__in=taken)
    patient_of = dict(photos.values_list("pk", "patient_id"))
    patients = [str(patient_of.get(photo)) for photo in (*taken, *candidates)]
    learner = ChoiceLearner(as_target(pool.question), evidence, labels, patients)
    return learner.guess(known, np.arange(len(taken), len(labels))).uncertainty


def bring_forward(question: Question, photo_ids: Sequence[int]) -> None:
    """Give these photos the first places that movable cases hold, in the caller's transaction.

    Cases only trade places. So all others, test patients among them, stay as randomly mixed in as
    they were drawn, however often the order changes.
    """
    cases = movable(question)
    front = list(cases.values_list("pk", flat=True)[: len(photo_ids)])
    picked = list(cases.filter(photo__in=photo_ids).values_list("pk", flat=True))
    locked = Case.objects.filter(pk__in=[*front, *picked]).lock()
    traders = list(cases.filter(pk__in=locked).only("question_id", "photo_id", "rank"))
    places = [case.rank for case in traders]
    turn = {photo: index for index, photo in enumerate(photo_ids)}
    traders.sort(key=lambda case: turn.get(case.photo_id, len(turn)))
    for case, rank in zip(traders, places, strict=True):
        case.rank = rank
    Case.objects.bulk_update(traders, ["rank"])
