import numpy as np
import pytest

from ml.classical.genetic import Schedule, decode, evolve
from ml.classical.genetic_svm import oversample
from ml.classical.personal import Personal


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


def test_oversampling_evens_out_every_class_that_has_a_neighbor(blobs):
    assert oversample(blobs((12, 2, 1, 7)), seed=0).sizes.tolist() == [12, 12, 1, 12]


def test_only_sex_age_and_bmi_become_inputs_and_a_gap_is_marked():
    personal = Personal.found_in(
        [{"sex": "女", "age": 40.0, "fasting_glucose": 9.1}, {"sex": "男"}]
    )
    assert personal.absent == ["bmi"]
    assert personal.row({"sex": "男", "age": "51", "fasting_glucose": 5.0}).tolist() == [1, 51]
    assert np.isnan(personal.row({"sex": "other", "age": "inf"})).all()
