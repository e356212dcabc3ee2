import numpy as np
from hypothesis import given, settings
from hypothesis.extra.numpy import arrays
from matplotlib.path import Path

from ml.answers import Box
from ml.imaging.polygons import as_points, bounds, corners, enclosing, fill, trace, turned


def test_a_polygon_holds_the_pixels_whose_centers_matplotlib_finds_inside():
    star = np.random.default_rng(0).uniform(-5, 45, (9, 2))
    centers = np.argwhere(np.ones((30, 40)))[:, ::-1] + 0.5
    assert (fill(star, 40, 30).ravel() == Path(star).contains_points(centers)).all()


def test_a_rectangle_does_not_grow():
    assert bounds(fill(corners(Box(2, 3, 4, 5)), 10, 10)) == Box(2, 3, 4, 5)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(arrays(bool, (9, 11)))
def test_traced_polygons_give_the_mask_back_with_its_holes_and_islands(inside):
    painted = np.zeros_like(inside)
    for polygon in trace(inside):
        painted |= fill(polygon, 11, 9)
    assert (painted == inside).all()


def test_a_quarter_turn_goes_clockwise_on_the_screen():
    assert turned(as_points([3, 0]), 90, pivot=(0, 0)).round(9).tolist() == [[0, 3]]
    assert enclosing(turned(corners(Box(0, 0, 4, 2)), 90).round(9)) == Box(1, -1, 2, 4)
