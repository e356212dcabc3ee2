import numpy as np
import pytest
from scipy import stats

from ml.agreement.habits import drift, pace


def test_pace_is_the_median_with_about_the_interval_of_the_sign_test():
    seconds = np.append(np.random.default_rng(0).lognormal(1.5, 0.5, 200), 3600)
    estimate = pace(seconds, np.arange(201)).estimate
    expected = stats.quantile_test(seconds).confidence_interval()
    assert estimate.value == np.median(seconds)
    assert (estimate.low, estimate.high) == pytest.approx(expected, rel=0.03)


def test_imported_readings_have_no_pace():
    assert str(pace(np.array([]), np.array([], int)).reason) == "No reading was timed."


def test_a_reader_who_starts_to_differ_shows_drift():
    agreed = np.array([1, 1, 1, 1, 0] * 12 + [1, 0] * 30, float)
    result = drift(agreed, np.arange(120))
    assert result.change.estimate.value == pytest.approx(0.5 - 0.8)
    assert result.change.estimate.high < 0
    assert [p.agreement.estimate.value for p in result.periods] == pytest.approx(
        [0.8] * 3 + [0.5] * 3
    )


def test_a_steady_reader_shows_none():
    change = drift(np.array([1, 1, 1, 0] * 30, float), np.arange(120)).change.estimate
    assert change.low < 0 < change.high


def test_drift_waits_for_enough_readings():
    assert "needs 20 readings" in str(drift(np.ones(19), np.arange(19)).change.reason)
