"""On noise, selection or SMOTE outside the fold scores well above chance, and so would a leak."""

from dataclasses import replace

import numpy as np
import pytest

from ml.classical.genetic_svm import GeneticSvm, Inputs, Search, oversample
from ml.classical.projection import standardized
from ml.classical.ranking import Selector
from ml.classical.selection import select
from ml.protocols.color_kmeans.methods import Evidence, first_stages
from ml.protocols.lip_color.methods import compare

CHANCE = pytest.approx(0.5, abs=0.1)
SEARCH = Search(population=8, generations=3, folds=3)


def held_out(rows, classify):
    """Each method's balanced accuracy over three folds."""
    answers = {}
    for fold in rows.folds(3, seed=0):
        for method, found in classify(rows.take(fold.train), rows.values[fold.scored]).items():
            answers.setdefault(method, np.zeros_like(rows.classes))[fold.scored] = found.classes
    return [
        np.mean([np.mean(each[rows.classes == own] == own) for own in range(rows.count)])
        for each in answers.values()
    ]


def genetic(train, held):
    return {"svm": GeneticSvm.fit(train, Inputs.REDUCED, SEARCH).svm.answer(held)}


def test_selection_inside_the_fold_scores_at_chance_and_outside_it_would_not(blobs):
    honest, leaking = [], []
    for seed in range(2):
        rows = blobs((24, 24), width=84, signal=0, seed=seed)
        honest += held_out(rows, lambda train, held: compare(train, held, 0).answers)
        ranking = select(standardized(rows)[1], [Selector.SVM_RFE], 0)[Selector.SVM_RFE].ranking
        peeked = rows.described_by(rows.values[:, ranking[:8]])
        leaking += held_out(peeked, lambda train, held: compare(train, held, 0).answers)
    assert np.mean(honest) == CHANCE
    assert np.mean(leaking) > 0.6


def test_smote_inside_the_fold_scores_at_chance_and_outside_it_would_not(blobs):
    rows = blobs((150, 50), width=29, signal=0)
    assert held_out(rows, genetic) == [CHANCE]
    even = oversample(rows, 0)
    assert held_out(replace(even, patients=np.arange(len(even)).astype(str)), genetic)[0] > 0.7


def test_the_fitness_is_not_raised_by_photos_of_one_patient(blobs):
    rows = blobs((40, 40), signal=0)
    copies = rows.take(np.repeat(np.arange(len(rows)), 3))
    assert GeneticSvm.fit(copies, Inputs.SCALED, SEARCH).evolution.best[-1] < 0.7


def test_stage_one_scores_at_chance(blobs):
    def classify(train, held):
        stages = first_stages(Evidence.PIXELS, train, held, 0)
        return {method: stage.answers for method, stage in stages.items()}

    scores = held_out(blobs((100, 100), width=60, signal=0), classify)
    assert scores == [CHANCE] * 5
