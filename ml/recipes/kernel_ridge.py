"""Kernel ridge regression, which tells at no extra cost how it does on patients it has not seen."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Self

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]

GAMMA = 0.2
PENALTIES = np.logspace(-2.5, 1, 8)
MOST_LANDMARKS = 1000
"""Rows are compared with this many at most, so that the cost grows in line with the study."""


@dataclass(frozen=True, slots=True)
class KernelRidge:
    center: Floats
    scale: Floats
    landmarks: Floats
    coefficients: Floats

    @classmethod
    def fit(cls, rows: Floats, wanted: Floats, patients: Sequence[str]) -> tuple[Self, Floats]:
        """Fit (N, D) rows to (N, K) values that average zero.

        Also returns each row's prediction by a fit without its patient, which picks the penalty.
        """
        center, deviation = rows.mean(axis=0), rows.std(axis=0)
        # With few rows a column may hardly vary by chance, and would then drown the others.
        scale = (deviation + 0.1 * deviation.mean() + 1e-6) * rows.shape[1] ** 0.5
        points = (rows - center) / scale
        landmarks = points[np.linspace(0, len(rows) - 1, min(len(rows), MOST_LANDMARKS), dtype=int)]

        sizes, axes = np.linalg.eigh(_kernel(landmarks, landmarks))
        whiten = axes[:, sizes > 1e-6] / sizes[sizes > 1e-6] ** 0.5
        left, singular, right = np.linalg.svd(_kernel(points, landmarks) @ whiten, False)
        groups = _groups(patients)
        unseen = [
            _without_own_patient(left * singular / (singular**2 + penalty) ** 0.5, wanted, groups)
            for penalty in PENALTIES
        ]
        best = np.argmin([np.square(each - wanted).sum() for each in unseen])
        shrink = singular / (singular**2 + PENALTIES[best])
        coefficients = whiten @ (right.T * shrink) @ (left.T @ wanted)
        return cls(center, scale, landmarks, coefficients), unseen[best]

    def predict(self, rows: Floats) -> Floats:
        return _kernel((rows - self.center) / self.scale, self.landmarks) @ self.coefficients

    def strangeness(self, rows: Floats) -> Floats:
        """How far each row is from those it was fitted to, whose mean is 1."""
        return np.asarray(np.square((rows - self.center) / self.scale).sum(axis=1))


def squared_distances(a: Floats, b: Floats) -> Floats:
    """(A, B), by one product of matrices, which on long rows is faster than SciPy's `cdist`."""
    return np.asarray(np.square(a).sum(axis=1)[:, None] + np.square(b).sum(axis=1) - 2 * a @ b.T)


def _kernel(a: Floats, b: Floats) -> Floats:
    distances = squared_distances(a.astype(np.float64), b.astype(np.float64))
    return np.asarray(np.exp(-GAMMA * distances))


def _groups(patients: Sequence[str]) -> list[NDArray[np.intp]]:
    """Row numbers as (patients, photos), an array for each number of photos that patients have."""
    rows: dict[str, list[int]] = {}
    for row, patient in enumerate(patients):
        rows.setdefault(patient, []).append(row)
    by_size = groupby(sorted(rows.values(), key=len), key=len)
    return [np.array(list(group)) for _, group in by_size]


def _without_own_patient(root: Floats, wanted: Floats, groups: list[NDArray[np.intp]]) -> Floats:
    """The fit is `root @ root.T @ wanted`. Leaving rows out only rescales their own residuals."""
    residuals = wanted - root @ (root.T @ wanted)
    for rows in groups:
        own = root[rows] @ root[rows].mT
        residuals[rows] = np.linalg.solve(np.eye(rows.shape[1]) - own, residuals[rows])
    return wanted - residuals
