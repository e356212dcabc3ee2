import numpy as np
import pytest
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import make_pipeline
from sklearn.decomposition import PCA
from sklearn.impute import SimpleImputer
from sklearn.model_selection import cross_val_predict
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC

from ml.classical.genetic import Schedule, decode, evolve
from ml.classical.genetic_svm import GeneticSvm, Inputs, Search, oversample

STEPS = {
    Inputs.RAW: [],
    Inputs.SCALED: [MinMaxScaler((-1, 1))],
    Inputs.REDUCED: [MinMaxScaler((-1, 1)), PCA(0.95)],
}


def test_genes_are_gray_codes():
    bits = np.array([[0, 0, 0, 0, 0, 1, 0, 0, 0, 0], [0, 0, 0, 1, 1, 0, 0, 0, 1, 0]], bool)
    assert decode(bits) == [(0, 1), (2 / 31, 3 / 31)]


@pytest.mark.parametrize("seed", range(3))
def test_the_search_finds_a_known_peak_and_never_loses_its_best(seed):
    def nearness(genomes):
        return [-abs(a - 7 / 31) - abs(b - 22 / 31) for a, b in genomes]

    evolution = evolve(nearness, 2, Schedule(), seed)
    assert evolution.fittest == (7 / 31, 22 / 31)
    assert len(evolution.best) == 100
    assert list(evolution.best) == sorted(evolution.best)


@pytest.mark.parametrize("inputs", Inputs)
def test_fitness_and_answers_are_those_of_an_imbalanced_learn_pipeline(blobs, inputs):
    rows, unseen = blobs((50, 20), width=12, signal=0.8), blobs((20, 20), width=12, seed=1).values
    rows.values[:, 6:] += 3 * rows.values[:, :1]
    rows.values[::7, 2] = unseen[::5, 2] = np.nan
    found = GeneticSvm.fit(rows, inputs, Search(population=6, generations=3, folds=3), seed=4)

    machine = SVC(C=found.setting.penalty, gamma=found.setting.kernel.gamma)
    steps = SimpleImputer(strategy="median"), SMOTE(random_state=4), *STEPS[inputs], machine
    theirs = make_pipeline(*steps)
    folds = [(fold.train, fold.scored) for fold in rows.folds(3, seed=4)]
    held = cross_val_predict(theirs, rows.values, rows.classes, cv=folds)
    assert found.evolution.best[-1] == np.mean(held == rows.classes)
    expected = theirs.fit(rows.values, rows.classes).decision_function(unseen)
    assert -found.svm.decisions(unseen)[:, 0] == pytest.approx(expected, abs=1e-5)


def test_oversampling_evens_out_every_class_that_has_a_neighbor(blobs):
    assert oversample(blobs((12, 2, 1, 7)), seed=0).sizes.tolist() == [12, 12, 1, 12]
