"""Replaying labeled photos in the order of each strategy, to see what that order is worth."""

from collections.abc import Sequence

import numpy as np

from ml.evaluation.resampling import ByPatient
from ml.messages import Message
from ml.progress import Progress
from ml.recipes.kernel_ridge import Floats
from ml.selection.coverage import place
from ml.selection.curves import Curve, Curves, Plan, Strategy, check_enough
from ml.selection.learner import FOLDS, Learner, Rows, deal_folds
from ml.selection.order import Need, choose

BATCH = 10
MOST_STEPS = 20


def simulate(
    learner: Learner,
    plan: Plan,
    progress: Progress,
    strategies: Sequence[Strategy] = tuple(Strategy),
) -> Curves:
    """Every five seeds hold out each patient once. All strategies meet the same patients."""
    patients = len(set(learner.patients))
    check_enough(patients)
    seeds = range(plan.first_seed, plan.first_seed + plan.seeds)
    # Counted from the run's own start, so that its first five seeds share one deal of the folds.
    turns = (divmod(turn, FOLDS) for turn in range(plan.seeds))
    held_out = [
        deal_folds(learner.patients, np.random.default_rng(plan.first_seed // FOLDS + deal)) == fold
        for deal, fold in turns
    ]
    labels = _steps(min(plan.labels, *(int((~held).sum()) for held in held_out)))
    points = place(learner.evidence)
    sums = {strategy: np.zeros((len(labels), len(points))) for strategy in strategies}
    for done, (seed, held) in enumerate(zip(seeds, held_out, strict=True)):
        step = Message("Seed {number} of {count}", number=done + 1, count=plan.seeds)
        for strategy in strategies:
            progress.advance(done / plan.seeds, step)
            sums[strategy][:, held] += _replay(learner, points, held, strategy, labels, seed)
    ratings = {strategy: total / np.sum(held_out, axis=0) for strategy, total in sums.items()}

    half = (len(labels) - 1) // 2
    resampled = ByPatient(learner.patients)
    curves = [_curve(strategy, ratings, labels, half, resampled) for strategy in strategies]
    return Curves(plan, len(points), patients, labels, labels[half], curves)


def _steps(most: int) -> list[int]:
    """An even number of equal steps, so that one of them is exactly half way."""
    size = max(1, min(most // 4, max(BATCH, most // MOST_STEPS)))
    return list(range(size, most // (2 * size) * 2 * size + 1, size))


def _replay(
    learner: Learner, points: Floats, held: Rows, strategy: Strategy, labels: list[int], seed: int
) -> Floats:
    """(steps, held-out photos) ratings."""
    rng = np.random.default_rng(seed)
    unseen, waiting = np.flatnonzero(held), rng.permutation(np.flatnonzero(~held))
    known, uncertainty = waiting[:0], np.full(len(waiting), np.nan)
    ratings = []
    for total in labels:
        count = total - len(known)
        if strategy is Strategy.RANDOM:
            chosen = waiting[:count]
        elif strategy is Strategy.UNCERTAINTY:
            chosen = waiting[np.argsort(-uncertainty, kind="stable")[:count]]
        else:
            heeded = uncertainty if strategy is Strategy.GLOSSA else np.full(len(waiting), np.nan)
            need = Need(waiting.tolist(), points[waiting], heeded, points[known])
            chosen = np.array(choose([need], count, rng))
        known, waiting = np.append(known, chosen), waiting[~np.isin(waiting, chosen)]
        guesses = learner.guess(known, np.append(unseen, waiting))
        ratings.append(guesses.rating[: len(unseen)])
        uncertainty = guesses.uncertainty[len(unseen) :]
    return np.array(ratings)


def _curve(
    strategy: Strategy,
    ratings: dict[Strategy, Floats],
    labels: list[int],
    half: int,
    resampled: ByPatient,
) -> Curve:
    own, random = ratings[strategy], ratings[Strategy.RANDOM]
    matching = np.flatnonzero(own.mean(axis=1) >= random[-1].mean() - 1e-9)
    means = resampled.means
    return Curve(
        strategy,
        scores=[resampled.share(means(step)) for step in own],
        gain=resampled.difference(means(random.mean(axis=0)), means(own.mean(axis=0))),
        at_half=resampled.difference(means(random[-1]), means(own[half])),
        labels_to_match=labels[matching[0]] if len(matching) else None,
    )
