"""An RBF SVM on oversampled rows, whose C and gamma come from a genetic search."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import partial
from itertools import count
from typing import Self

import numpy as np

from ml.classical.genetic import Evolution, Genome, Schedule, evolve
from ml.classical.kernels import Kernel, Shape
from ml.classical.projection import Projection
from ml.classical.rows import MOST_ROWS, Floats, Rows
from ml.classical.svm import Setting, Svm
from ml.classical.trials import Outcome, Trials

LOG2_PENALTY = (-3, 7)
LOG2_GAMMA = (-15, 3)
NEIGHBORS = 5
KEPT_VARIANCE = 0.95


class Inputs(StrEnum):
    RAW = "raw"
    SCALED = "scaled"
    REDUCED = "reduced"


@dataclass(frozen=True, slots=True)
class Search(Schedule):
    """The defaults are those of the paper. Fitness is accuracy over `folds` inner folds."""

    folds: int = 10


@dataclass(frozen=True, slots=True)
class GeneticSvm:
    """`tried` counts the different genomes of the search."""

    svm: Svm
    setting: Setting
    evolution: Evolution
    tried: int

    @classmethod
    def fit(
        cls,
        train: Rows,
        inputs: Inputs = Inputs.REDUCED,
        search: Search | None = None,
        seed: int = 0,
        on_generation: Callable[[int], None] = lambda _: None,
    ) -> Self:
        """Values may be NaN. Each inner fold fills, oversamples, scales and reduces for itself."""
        search = search or Search()
        preparation = partial(prepare, inputs=inputs, seed=seed)
        trials = Trials.of(train, preparation, search.folds, seed)
        outcomes: dict[Setting, Outcome] = {}
        generations = count(1)

        def fitness(genomes: Sequence[Genome]) -> list[float]:
            settings = [setting_of(genome) for genome in genomes]
            if new := [each for each in settings if each not in outcomes]:
                outcomes.update(trials.run(new))
            on_generation(next(generations))
            return [outcomes[each].accuracy for each in settings]

        evolution = evolve(fitness, 2, search, seed)
        setting = setting_of(evolution.fittest)
        svm = Svm.fit(*preparation(train), setting, outcomes[setting].slope)
        return cls(svm, setting, evolution, len(outcomes))


def setting_of(genome: Genome) -> Setting:
    penalty, gamma = (
        float(2 ** np.interp(gene, (0, 1), bounds))
        for gene, bounds in zip(genome, (LOG2_PENALTY, LOG2_GAMMA), strict=True)
    )
    return Setting(Kernel(Shape.RBF, gamma), penalty)


def prepare(train: Rows, inputs: Inputs, seed: int) -> tuple[Projection, Rows]:
    """Medians for what is missing, SMOTE, then scaling to [-1, 1] and PCA as `inputs` asks."""
    known = (column[~np.isnan(column)] for column in train.values.T)
    fill = np.array([np.median(column) if len(column) else 0.0 for column in known])
    projection = Projection(fill, np.zeros_like(fill), np.ones_like(fill))
    even = oversample(projection.of(train), seed)
    if inputs is not Inputs.RAW:
        low, high = even.values.min(axis=0), even.values.max(axis=0)
        projection = Projection(fill, (low + high) / 2, np.where(high > low, (high - low) / 2, 1))
    if inputs is Inputs.REDUCED:
        axes, explained = principal_axes(projection(even.values))
        kept = components_kept(explained)
        projection = replace(projection, center=even.values.mean(axis=0), axes=axes[:, :kept])
    return projection, projection.of(even)


def principal_axes(values: Floats) -> tuple[Floats, Floats]:
    """The axes as columns, and the share of the variance along each."""
    from sklearn.decomposition import PCA

    analysis = PCA(svd_solver="full").fit(values)
    return analysis.components_.T, analysis.explained_variance_ratio_


def components_kept(explained: Floats) -> int:
    return int(np.searchsorted(explained.cumsum(), KEPT_VARIANCE, side="right")) + 1


def oversample(train: Rows, seed: int) -> Rows:
    """SMOTE, until each class is as large as the largest. A lone row has no neighbor, and stays."""
    from imblearn.over_sampling import SMOTE

    sizes = train.sizes
    # Many small classes beside a large one could otherwise outgrow a kernel's memory.
    goal = min(int(sizes.max()), MOST_ROWS // (train.count - 1))
    short = np.flatnonzero((sizes > 1) & (sizes < goal))
    if not len(short):
        return train
    smote = SMOTE(
        sampling_strategy=dict.fromkeys(short.tolist(), goal),
        k_neighbors=min(NEIGHBORS, int(sizes[short].min()) - 1),
        random_state=seed,
    )
    values, classes = smote.fit_resample(train.values, train.classes)
    nobody = np.full(len(classes) - len(train), "")
    return Rows(values, classes, np.concatenate([train.patients, nobody]), train.count)
