"""A classifier with one judge for each kind of evidence, each heard as far as it proves right."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, fields
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from ml.recipes.kernel_ridge import Floats, KernelRidge

CAUTION = 0.02
"""The penalty on the judges' weights, which keeps a lucky few labels from giving certainty."""


@dataclass(frozen=True, slots=True)
class Committee:
    """Probabilities are a softmax of the judges' weighted scores.

    The weights are fitted on scores for patients whom the judges had not seen. So they both select
    the evidence and calibrate the result.
    """

    judges: Mapping[str, KernelRidge]
    ranks: Floats
    weights: Floats
    bias: Floats

    @classmethod
    def fit(
        cls,
        evidence: Mapping[str, Floats],
        classes: NDArray[np.intp],
        patients: Sequence[str],
        ordered: bool = False,
    ) -> Self:
        """`classes` numbers each row's class from 0, leaving no number out."""
        truth = np.eye(classes.max() + 1)[classes]
        fits = {
            name: KernelRidge.fit(evidence[name], truth - truth.mean(axis=0), patients)
            for name in sorted(evidence)
        }
        ranks = np.linspace(-1, 1, truth.shape[1]) * (ordered and truth.shape[1] > 2)
        weights, bias = _weigh(_votes([unseen for _, unseen in fits.values()], ranks), truth)
        return cls({name: judge for name, (judge, _) in fits.items()}, ranks, weights, bias)

    @property
    def influence(self) -> dict[str, float]:
        totals = self.weights.reshape(2, -1).sum(axis=0)
        return dict(zip(self.judges, totals.round(2).tolist(), strict=True))

    def probabilities(self, evidence: Mapping[str, Floats]) -> Floats:
        scores = [judge.predict(evidence[name]) for name, judge in self.judges.items()]
        return np.asarray(softmax(_votes(scores, self.ranks) @ self.weights + self.bias, axis=1))

    def to_arrays(self) -> dict[str, Floats]:
        return {"ranks": self.ranks, "weights": self.weights, "bias": self.bias} | {
            f"{name}.{part}": np.ascontiguousarray(array)
            for name, judge in self.judges.items()
            for part, array in asdict(judge).items()
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Floats]) -> Self:
        judges = {
            name: KernelRidge(*(arrays[f"{name}.{part.name}"] for part in fields(KernelRidge)))
            for name in sorted({key.partition(".")[0] for key in arrays if "." in key})
        }
        return cls(judges, arrays["ranks"], arrays["weights"], arrays["bias"])


def _votes(scores: Sequence[Floats], ranks: Floats) -> Floats:
    """(N, classes, 2 × judges): each judge votes by class, and by place on an ordered scale.

    A middle class such as light red has no look of its own. It is what lies between the others.
    """
    by_class = np.stack(scores, axis=2)
    by_place = ranks[:, None] * np.einsum("nkj,k->nj", by_class, ranks)[:, None]
    return np.concatenate([by_class, by_place], axis=2)


def _weigh(scores: Floats, truth: Floats) -> tuple[Floats, Floats]:
    """Logistic regression on (N, classes, votes) scores, with no weight below zero."""
    count, classes, votes = scores.shape
    # As in Platt scaling, one imagined label of each class is spread over all the rows.
    aim = (truth * count + 1) / (count + classes)

    def cost(values: Floats) -> tuple[float, Floats]:
        weights, bias = np.split(values, [votes])
        logs = log_softmax(scores @ weights + bias, axis=1)
        error = np.exp(logs) - aim
        slope = np.einsum("nk,nkj->j", error, scores) + 2 * CAUTION * weights
        return CAUTION * weights @ weights - (aim * logs).sum(), np.append(slope, error.sum(axis=0))

    bounds = [(0, None)] * votes + [(None, None)] * classes
    best = minimize(cost, np.zeros(votes + classes), jac=True, bounds=bounds).x
    return best[:votes], best[votes:]
