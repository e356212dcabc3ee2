from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from skimage import color
from sklearn.cluster import KMeans

from ml.answers import Mask
from ml.dataset.samples import Sample
from ml.features.clusters import cluster
from ml.features.coating import separate
from ml.features.spaces import Space, color_means, color_moments
from ml.features.specimen import Scene, Specimen
from ml.features.survey import Lips, Tongue, measure_pick
from ml.features.vectors import (
    LIP_FAMILIES,
    LIP_FEATURES,
    PERSONAL_FEATURES,
    TONGUE_FEATURES,
    lip_vector,
    tongue_vector,
)
from ml.imaging.encode import encode_png
from ml.imaging.synthetic import draw_tongue
from ml.messages import Refusal

BODY, COATING = (200, 100, 110), (215, 205, 185)
SQUARE = np.ones((200, 200), bool)


def two_layers():
    """Its upper three tenths are coated."""
    pixels = np.full((200, 200, 3), BODY, np.uint8)
    pixels[:60] = COATING
    return Specimen.cut(Scene(pixels), SQUARE)


def test_the_features_number_29_and_84():
    assert (len(set(PERSONAL_FEATURES + TONGUE_FEATURES)), len(set(LIP_FEATURES))) == (29, 84)
    assert [len(names) for names in LIP_FAMILIES.values()] == [24, 13, 47]


@pytest.mark.parametrize(
    ("space", "expected"),
    [
        (Space.RGB, (200, 100, 50)),
        (Space.LAB, color.rgb2lab(np.array([200, 100, 50], np.uint8))),
        # The hue is arccos(125 / sqrt(17500)), and the saturation 1 - 150 / 350.
        (Space.HSI, (19.107, 4 / 7, 350 / 765)),
        (Space.HSV, (20, 0.75, 200 / 255)),
        (Space.YCBCR, (122.666, 91.216, 175.493)),
        (Space.YIQ, (0.4871, 0.2967, 0.0219)),
    ],
)
def test_one_color_in_each_space(space, expected):
    found = color_means(np.array([[200, 100, 50]], np.uint8), [space])
    assert list(found.values()) == pytest.approx(list(expected), rel=0.005)


def test_hues_on_both_sides_of_red_average_to_red():
    found = color_moments(np.array([[200, 110, 100], [200, 100, 110]], np.uint8), Space)
    assert (found["hsi_h_mean"], found["hsv_h_mean"]) == pytest.approx((0, 0), abs=1e-3)
    assert (found["hsv_h_variance"], found["rgb_g_variance"]) == pytest.approx((36, 25), rel=1e-4)


def test_each_name_gets_its_own_value():
    specimen = two_layers()
    drawn = Mask.from_array(np.indices(SQUARE.shape)[0] < 60)
    layers = separate(specimen, drawn)
    tongue = dict(zip(TONGUE_FEATURES, tongue_vector(specimen, layers), strict=True))
    assert [tongue[f"body_rgb_{channel}"] for channel in "rgb"] == list(BODY)
    assert [tongue[f"coating_rgb_{channel}"] for channel in "rgb"] == list(COATING)
    assert (tongue["body_contrast"], tongue["coating_asm"], layers.cover) == (0, 1, 0.3)
    lips = dict(zip(LIP_FEATURES, lip_vector(specimen), strict=True))
    assert lips["rgb_g_mean"] == pytest.approx(0.7 * 100 + 0.3 * 205)
    assert lips["rgb_g_variance"] == pytest.approx(0.7 * 0.3 * 105**2)
    columns = Tongue(specimen, layers).columns()
    assert (columns["tip_coating_cover"], columns["tip_coating_lab_l"]) == (0, None)
    assert columns["root_coating_cover"] > 0.7
    assert columns["tip_body_lab_a"] == pytest.approx(color.rgb2lab(np.uint8(BODY))[1], abs=0.2)


def test_clusters_are_those_of_scikit_learn():
    shades = np.array([(120, 40, 50), (200, 100, 110), (235, 160, 160)])
    pixels = np.repeat(shades, [50, 110, 40], axis=0)[:, None]
    pixels = (pixels + np.random.default_rng(0).integers(-5, 6, (200, 200, 3))).astype(np.uint8)
    clusters = cluster(Specimen.cut(Scene(pixels), SQUARE), SQUARE)
    centers = KMeans(3, random_state=0).fit(color.rgb2lab(pixels).reshape(-1, 3)).cluster_centers_
    _, middle, light = sorted(centers.tolist())
    assert clusters.vector() == pytest.approx([*light, 0.2, *middle, 0.55], abs=0.2)


def test_texture_does_not_depend_on_the_cameras_resolution():
    contrasts = []
    for width in (800, 1600):
        tongue = draw_tongue(1, width, width * 3 // 4)
        specimen = Specimen.cut(Scene(tongue.pixels), tongue.mask)
        contrasts.append(Tongue(specimen, separate(specimen)).columns()["body_mean_difference"])
    assert contrasts[0] == pytest.approx(contrasts[1], rel=0.15)


def test_a_point_gives_its_color_and_a_region_its_texture_too():
    specimen = two_layers()
    scene = Scene(specimen.pixels)
    point = measure_pick(scene, [(199, 0)], specimen)
    assert (point.within(Space.RGB), point.texture) == (list(COATING), None)
    for corners in ([(10, 100), (90, 190)], [(10, 100), (90, 100), (50, 190)]):
        region = measure_pick(scene, corners, specimen)
        assert (region.within(Space.RGB), region.texture["contrast"]) == (list(BODY), 0)


@pytest.mark.parametrize(
    ("inside", "cause"),
    [
        (None, "no mask"),
        (np.zeros((400, 400), bool), "empty"),
        (np.pad(np.ones((6, 6), bool), 197), "too small"),
        (np.indices((400, 400)).sum(axis=0) % 200 == 0, "too thin"),
        (np.ones((10, 10), bool), "but the photo is"),
    ],
)
def test_a_mask_that_cannot_be_measured_is_refused_with_its_cause(inside, cause):
    file = encode_png(np.full((400, 400, 3), BODY, np.uint8))
    within = None if inside is None else Mask.from_array(inside)
    with pytest.raises(Refusal, match=cause):
        Specimen.of(Sample("1", lambda: file, within=within))


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.integers(0, 999), st.integers(2, 90), st.integers(2, 90), st.sampled_from([1, 30, 256]))
def test_any_picture_and_mask_give_finite_figures_or_a_refusal(seed, width, height, levels):
    random = np.random.default_rng(seed)
    file = encode_png(random.integers(0, levels, (height, width, 3), np.uint8))
    inside = Mask.from_array(random.random((height, width)) < random.uniform(0.3, 1.3))
    with suppress(Refusal):
        specimen = Specimen.of(Sample("1", lambda: file, within=inside))
        figures = Lips.of(specimen).columns() | Tongue(specimen, separate(specimen)).columns()
        assert np.isfinite([value for value in figures.values() if value is not None]).all()
