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
    weights: Floats
    bias: Floats

    @classmethod
    def fit(
        cls, evidence: Mapping[str, Floats], classes: NDArray[np.intp], patients: Sequence[str]
    ) -> Self:
        """`classes` numbers each row's class from 0, leaving no number out."""
        truth = np.eye(classes.max() + 1)[classes]
        fits = {
            name: KernelRidge.fit(evidence[name], truth - truth.mean(axis=0), patients)
            for name in sorted(evidence)
        }
        weights, bias = _weigh(np.stack([unseen for _, unseen in fits.values()], axis=2), truth)
        return cls({name: judge for name, (judge, _) in fits.items()}, weights, bias)

    def probabilities(self, evidence: Mapping[str, Floats]) -> Floats:
        scores = [judge.predict(evidence[name]) for name, judge in self.judges.items()]
        return np.asarray(softmax(np.stack(scores, axis=2) @ self.weights + self.bias, axis=1))

    def to_arrays(self) -> dict[str, Floats]:
        return {"weights": self.weights, "bias": self.bias} | {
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
        return cls(judges, arrays["weights"], arrays["bias"])


def _weigh(scores: Floats, truth: Floats) -> tuple[Floats, Floats]:
    """Logistic regression on (N, classes, judges) scores, with no weight below zero."""
    count, classes, judges = scores.shape
    # As in Platt scaling, one imagined label of each class is spread over all the rows.
    aim = (truth * count + 1) / (count + classes)

    def cost(values: Floats) -> tuple[float, Floats]:
        weights, bias = np.split(values, [judges])
        logs = log_softmax(scores @ weights + bias, axis=1)
        error = np.exp(logs) - aim
        slope = np.einsum("nk,nkj->j", error, scores) + 2 * CAUTION * weights
        return CAUTION * weights @ weights - (aim * logs).sum(), np.append(slope, error.sum(axis=0))

    bounds = [(0, None)] * judges + [(None, None)] * classes
    best = minimize(cost, np.zeros(judges + classes), jac=True, bounds=bounds).x
    return best[:judges], best[judges:]
