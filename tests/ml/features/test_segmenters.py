import numpy as np
import pytest

from ml.agreement.overlap import dice
from ml.answers import Mask
from ml.features.coating import coating_mask, separate
from ml.features.lips import find_lips
from ml.features.specimen import Scene, Specimen
from ml.features.vectors import tongue_vector
from ml.imaging.decode import decode_photo
from ml.imaging.masks import decode_mask
from ml.imaging.synthetic import draw_tongue
from ml.messages import Refusal
from tests.staging import Light


def overlap(found, truth):
    return dice(Mask.from_array(found), Mask.from_array(truth))


def test_drawn_coatings_are_found_under_varied_light():
    scores = []
    for seed in range(12):
        tongue = draw_tongue(seed, 320, 240)
        lit = Light.at_random(np.random.default_rng(seed)).on(tongue.pixels)
        scores.append(overlap(coating_mask(Specimen.cut(Scene(lit), tongue.mask)), tongue.coating))
    assert np.mean(scores) > 0.85


def test_a_bare_tongue_has_no_coating_and_still_has_features():
    for seed in range(6):
        tongue = draw_tongue(seed, 320, 240, bare=True)
        specimen = Specimen.cut(Scene(tongue.pixels), tongue.mask)
        layers = separate(specimen)
        assert layers.cover < 0.05
        assert np.isfinite(tongue_vector(specimen, layers)).all()


def test_glare_is_neither_body_nor_coating():
    pixels = np.full((200, 200, 3), (190, 90, 100), np.uint8)
    pixels[:90] = (190, 180, 165)
    spots = np.zeros((200, 200), bool)
    spots[40:48, 96:104] = spots[150:158, 96:104] = True
    pixels[spots] = 235
    specimen = Specimen.cut(Scene(pixels), np.ones((200, 200), bool))
    layers = separate(specimen)
    assert not ((layers.body | layers.coating | coating_mask(specimen)) & spots).any()
    assert layers.cover == pytest.approx(0.45, abs=0.02)


def test_a_region_that_is_all_glare_or_all_coating_is_refused():
    everything = np.ones((200, 200), bool)
    with pytest.raises(Refusal, match="all glare"):
        separate(Specimen.cut(Scene(np.full((200, 200, 3), 255, np.uint8)), everything))
    specimen = Specimen.cut(Scene(np.full((200, 200, 3), 150, np.uint8)), everything)
    with pytest.raises(Refusal, match="covers the whole tongue"):
        separate(specimen, Mask.from_array(everything))


def test_lips_are_found_in_real_faces_however_they_are_framed(shared):
    for path in sorted((shared / "faces" / "photos").iterdir())[1:10:2]:
        pixels = decode_photo(path.read_bytes())
        truth = decode_mask((shared / "faces" / "masks" / f"{path.stem}.png").read_bytes())
        for frame in (np.s_[:, :], np.s_[250:720, 250:650], np.s_[::2, 100::2]):
            assert overlap(find_lips(pixels[frame]), truth[frame]) > 0.8, (path.name, frame)


@pytest.mark.parametrize("shape", [(300, 400), (4, 4), (3, 900)])
def test_a_photo_without_a_face_is_refused(shape):
    with pytest.raises(Refusal, match="No face"):
        find_lips(np.full((*shape, 3), (200, 150, 130), np.uint8))


def test_a_close_up_of_a_tongue_is_no_face(shared):
    for path in sorted((shared / "tonguexpert" / "photos").iterdir())[::150]:
        with pytest.raises(Refusal, match="No face"):
            find_lips(decode_photo(path.read_bytes()))
