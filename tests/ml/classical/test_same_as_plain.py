"""Sharing kernels, folds and genomes changes no answer of scikit-learn's own pipelines."""

import numpy as np
import pytest

from benchmarks.protocols import plain
from ml.classical.genetic_svm import GeneticSvm, Inputs, Search
from ml.protocols.color_kmeans.methods import Evidence, first_stages
from ml.protocols.lip_color.methods import compare


@pytest.mark.parametrize("inputs", Inputs)
def test_the_genetic_search_takes_the_same_course(blobs, inputs):
    rows, unseen = blobs((50, 20), width=12, signal=0.8), blobs((20, 20), width=12, seed=1).values
    rows.values[:, 6:] += 3 * rows.values[:, :1]
    rows.values[::7, 2] = unseen[::5, 2] = np.nan
    search = Search(population=6, generations=3, folds=3)

    ours = GeneticSvm.fit(rows, inputs, search, seed=4)
    fitness, classes = plain.genetic_svm(rows, unseen, inputs, search, seed=4)
    assert ours.evolution.mean == fitness
    assert ours.svm.answer(unseen).classes.tolist() == classes.tolist()
    assert ours.tried < search.population * search.generations


def test_each_kernel_of_stage_one_answers_alike(blobs):
    job = Evidence.IDENTIFIERS, blobs((40, 25), signal=0.8), blobs((30, 30), seed=1).values, 0
    ours = {method: each.answers.classes.tolist() for method, each in first_stages(*job).items()}
    assert ours == {method: each.tolist() for method, each in plain.first_stages(*job).items()}


def test_each_selection_and_classifier_answers_alike(blobs):
    job = blobs((20, 7, 15, 20), width=6), blobs((10,) * 4, width=6, seed=1).values, 0
    ours = {method: each.classes.tolist() for method, each in compare(*job).answers.items()}
    assert ours == {method: each.tolist() for method, each in plain.compare_on_lips(*job).items()}
