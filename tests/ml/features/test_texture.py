import numpy as np
import pytest
from scipy import ndimage, special

from ml.features.texture import gray_differences, haralick
from ml.features.zernike import zernike

Y, X = np.indices((24, 24))
GRAY = ((X * X + 3 * Y * X + 7 * Y) % 23 + 40 + 2 * X).astype(np.uint8)
OVAL = np.hypot(X - 11, 1.4 * (Y - 12)) < 10.5


def test_haralick_features_are_those_of_mahotas():
    # mahotas 1.4: haralick(GRAY * OVAL, ignore_zeros, return_mean, use_x_minus_y_variance)
    expected = [0.003843065, 83.42039, 0.7040022, 141.0773, 0.1181087, 146.9115, 480.8888]
    expected += [6.182595, 8.436176, 26.86037, 4.19803, -0.4501776, 0.9962526]
    assert list(haralick(GRAY, OVAL).values()) == pytest.approx(expected, rel=1e-6)


def test_gray_differences_of_stripes_worked_by_hand():
    # Across, the steps are 2, 0, 4 and 2 in each row, and so on both diagonals. Down, they are 0.
    stripes = np.tile(np.array([10, 12, 12, 16, 14], np.uint8), (4, 1))
    across = {"contrast": 6, "asm": 0.375, "entropy": 1.5, "mean_difference": 2}
    down = {"contrast": 0, "asm": 1, "entropy": 0, "mean_difference": 0}
    expected = {name: (3 * across[name] + down[name]) / 4 for name in across}
    assert gray_differences(stripes, stripes > 0) == pytest.approx(expected)


@pytest.mark.parametrize("measure", [haralick, gray_differences, zernike])
def test_what_lies_outside_the_mask_does_not_count(measure):
    assert measure(np.where(OVAL, GRAY, np.uint8(255)), OVAL) == measure(GRAY * OVAL, OVAL)


@pytest.mark.parametrize("measure", [haralick, gray_differences, zernike])
def test_a_black_region_has_finite_features(measure):
    assert np.isfinite(list(measure(0 * GRAY, OVAL).values())).all()


def test_zernike_moments_agree_with_jacobi_polynomials():
    mass = GRAY[OVAL] / GRAY[OVAL].sum()
    y, x = Y[OVAL] - mass @ Y[OVAL], X[OVAL] - mass @ X[OVAL]
    radius, angle = np.hypot(x, y) / np.hypot(x, y).max(), np.arctan2(y, x)
    found = zernike(GRAY, OVAL)
    assert len(found) == 47
    for name, magnitude in found.items():
        n, m = map(int, name.split("_")[1:])
        radial = radius**m * special.eval_jacobi((n - m) // 2, 0, m, 2 * radius**2 - 1)
        moment = (n + 1) / np.pi * mass @ (radial * np.exp(-1j * m * angle))
        assert magnitude == pytest.approx(abs(moment), abs=1e-9)


@pytest.mark.parametrize("degrees", [17, 45, 90, 200])
def test_zernike_magnitudes_survive_rotation(degrees):
    y, x = np.indices((301, 301)) - 150
    lips = np.hypot(x / 120, (y + x**2 / 500) / 45)
    gray = (130 + x / 3 + 30 * np.sin(y / 9)).astype(np.uint8)
    turned, shape = (
        ndimage.rotate(each, degrees, reshape=False, order=1, mode="nearest")
        for each in (gray, lips)
    )
    before = np.array(list(zernike(gray, lips < 1).values()))
    after = np.array(list(zernike(turned, shape < 1).values()))
    assert np.abs(after - before).max() < 0.03 * before.max()
