"""Texture, from the gray levels of neighboring pixels that both lie inside a region."""

import numpy as np
from numpy.typing import NDArray

from ml.features.shape import Inside

Shares = NDArray[np.float64]

DIFFERENCE_FEATURES = ("contrast", "asm", "entropy", "mean_difference")
HARALICK_FEATURES = (
    "angular_second_moment",
    "contrast",
    "correlation",
    "sum_of_squares",
    "inverse_difference_moment",
    "sum_average",
    "sum_variance",
    "sum_entropy",
    "entropy",
    "difference_variance",
    "difference_entropy",
    "information_correlation_1",
    "information_correlation_2",
)
_HEAD, _TAIL, _ALL = slice(None, -1), slice(1, None), slice(None)
# Each pixel and its neighbor to the right, below, below right and below left.
_NEIGHBORS = (
    ((_ALL, _HEAD), (_ALL, _TAIL)),
    ((_HEAD, _ALL), (_TAIL, _ALL)),
    ((_HEAD, _HEAD), (_TAIL, _TAIL)),
    ((_HEAD, _TAIL), (_TAIL, _HEAD)),
)


def gray_differences(gray: NDArray[np.uint8], inside: Inside) -> dict[str, float]:
    """Statistics of how much neighbors differ, averaged over four directions."""
    rows: list[list[float]] = []
    for first, second in _pairs(gray, inside):
        steps = np.abs(first - second)
        shares = np.bincount(steps) / len(steps)
        rows.append([np.mean(steps**2), np.sum(shares**2), _entropy(shares), steps.mean()])
    return dict(zip(DIFFERENCE_FEATURES, np.mean(rows, axis=0).tolist(), strict=True))


def haralick(gray: NDArray[np.uint8], inside: Inside) -> dict[str, float]:
    """Haralick's first 13 features, averaged over four directions. Entropies are in bits."""
    rows = [_haralick(first, second) for first, second in _pairs(gray, inside)]
    return dict(zip(HARALICK_FEATURES, np.mean(rows, axis=0).tolist(), strict=True))


def _pairs(
    gray: NDArray[np.uint8], inside: Inside
) -> list[tuple[NDArray[np.int64], NDArray[np.int64]]]:
    pairs = []
    for here, there in _NEIGHBORS:
        both = inside[here] & inside[there]
        pairs.append((gray[here][both].astype(np.int64), gray[there][both].astype(np.int64)))
    return pairs


def _haralick(first: NDArray[np.int64], second: NDArray[np.int64]) -> list[float]:
    counts = np.bincount(first * 256 + second, minlength=256**2).reshape(256, 256)
    joint = (counts + counts.T) / (2 * len(first))
    sums, steps = first + second, np.abs(first - second)
    variance, contrast = np.concatenate([first, second]).var(), np.mean(steps**2)
    entropy, alone = _entropy(joint), _entropy(joint.sum(axis=0))
    # Haralick's HXY1 and HXY2 both come to the sum of the two margins' entropies.
    information = max(0.0, 2 * alone - entropy)
    features = [
        np.sum(joint**2),
        contrast,
        1 - contrast / (2 * variance) if variance else 1,
        variance,
        np.mean(1 / (1 + steps**2)),
        sums.mean(),
        sums.var(),
        _entropy(np.bincount(sums) / len(sums)),
        entropy,
        steps.var(),
        _entropy(np.bincount(steps) / len(steps)),
        -information / alone if alone else 0,
        np.sqrt(1 - np.exp(-2 * information)),
    ]
    return [float(feature) for feature in features]


def _entropy(shares: Shares) -> float:
    present = shares[shares > 0]
    return float(present @ np.log2(1 / present))
