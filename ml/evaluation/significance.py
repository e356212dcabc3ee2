"""Whether two methods differ by more than chance. Every p-value is two-sided."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from scipy import stats

from ml.agreement.bootstrap import SEED, Floats
from ml.evaluation.arms import Arm

PERMUTATIONS = 10_000
_AT_ONCE = 500


def paired_permutation(first: Arm, second: Arm) -> float:
    """Tests the mean rating (accuracy, for choices) by swapping the two methods within patients."""
    ours, theirs = _ratings(first), _ratings(second)
    leads: dict[str, float] = defaultdict(float)
    for patient, photo in sorted(ours.keys() & theirs.keys()):
        leads[patient] += ours[patient, photo] - theirs[patient, photo]
    if len(leads) < 2:
        return 1.0
    test = stats.permutation_test(
        [list(leads.values())],
        np.sum,
        permutation_type="samples",
        n_resamples=PERMUTATIONS,
        batch=_AT_ONCE,
        rng=SEED,
    )
    return float(test.pvalue)


def corrected_t_test(
    first: Sequence[float] | Floats, second: Sequence[float] | Floats, scored_to_trained: float
) -> float:
    """Compares scores on the same repeated folds, which share patients (Nadeau and Bengio, 2003).

    `scored_to_trained` is the ratio of the two sides of a fold: 1/9 for ten folds.
    """
    leads = np.subtract(first, second)
    if len(leads) < 2 or not leads.any():
        return 1.0
    if not (variance := leads.var(ddof=1) * (1 / len(leads) + scored_to_trained)):
        return 0.0
    return float(2 * stats.t.sf(abs(leads.mean()) / variance**0.5, len(leads) - 1))


def _ratings(arm: Arm) -> dict[tuple[str, str], float]:
    by_photo = defaultdict(list)
    for example, rating in zip(arm.examples, arm.ratings, strict=True):
        by_photo[example.sample.patient, example.sample.photo].append(rating)
    return {photo: float(np.mean(ratings)) for photo, ratings in by_photo.items()}
