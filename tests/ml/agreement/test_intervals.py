import numpy as np
import pytest
from scipy import stats

from benchmarks.agreement.simulation import Design, coverage, mean_kappas
from ml.agreement.bootstrap import mean


def test_an_interval_is_close_to_scipys_bca_on_skewed_scores():
    scores = np.random.default_rng(0).beta(8, 0.5, 200)
    expected = stats.bootstrap([scores], np.mean, rng=0).confidence_interval
    estimate = mean(scores, np.arange(200)).estimate
    assert (estimate.low, estimate.high) == pytest.approx(expected, abs=0.0015)


def test_more_photos_of_the_same_patients_do_not_narrow_an_interval():
    scores = np.random.default_rng(0).random(20)
    once = mean(scores, np.arange(20)).estimate
    tenfold = mean(scores.repeat(10), np.arange(20).repeat(10)).estimate
    assert (tenfold.low, tenfold.high, tenfold.n) == pytest.approx((once.low, once.high, 20))


def test_a_large_study_gets_the_width_that_theory_gives():
    scores = np.sort(np.random.default_rng(0).random(50_000))
    estimate = mean(scores, np.arange(50_000)).estimate
    assert estimate.high - estimate.low == pytest.approx(2 * 1.96 * stats.sem(scores), rel=0.1)


@pytest.mark.parametrize("right", [0, 10])
def test_a_result_without_exceptions_gets_the_exact_binomial_interval(right):
    estimate = mean(np.arange(10) < right, np.arange(10)).estimate
    assert (estimate.low, estimate.high) == pytest.approx(
        stats.binomtest(right, 10).proportion_ci()
    )


def test_one_patient_gives_no_interval():
    figure = mean(np.array([0.2, 0.9]), np.array([7, 7]))
    assert figure.estimate is None
    assert "two patients" in str(figure.reason)


def test_kappa_under_early_stopping_matches_kappa_when_all_read_everything():
    design = Design(patients=300)
    kappas = mean_kappas(design, studies=25)
    assert kappas["everything"] == pytest.approx(design.truth()["fleiss_kappa"], abs=0.015)
    assert kappas["unconditional"] == pytest.approx(kappas["everything"], abs=0.015)
    assert kappas["collected"] > kappas["everything"] + 0.05


def test_intervals_cover_the_truth_about_95_times_in_100():
    covered = coverage(Design(patients=60, photos_each=3), studies=150)
    assert all(0.9 <= share <= 0.99 for share in covered.values()), covered
