import numpy as np
import pytest
from skimage.color import deltaE_cie76, rgb2lab

from ml.dataset.samples import Sample
from ml.features.chart import reference_colors
from ml.features.correction import Calibration
from ml.features.specimen import Scene, Source
from ml.imaging.encode import encode_png
from ml.imaging.synthetic import draw_tongue
from ml.messages import Refusal
from tests.staging import Light, with_chart

TONGUE = draw_tongue(2)
WARM = Light(gains=(0.9, 0.7, 0.45), bleed=0.1, gamma=2.0)


def charted(light=WARM, colors=None, angle=0):
    colors = reference_colors() if colors is None else colors
    return light.on(with_chart(TONGUE.pixels, colors, 0.3, angle))


def error_on_tongue(pixels):
    upper = TONGUE.mask & (np.indices(TONGUE.mask.shape)[0] < 250)
    return deltaE_cie76(rgb2lab(pixels[upper]), rgb2lab(TONGUE.pixels[upper])).mean()


def test_the_reference_runs_from_dark_skin_to_black():
    # The values that X-Rite publishes for dark skin, red and black.
    published = [(115, 82, 68), (175, 54, 60), (52, 52, 52)]
    assert np.abs(reference_colors()[[0, 14, 23]] - np.array(published)).max() < 8


@pytest.mark.parametrize("angle", [0, 12, 180])
def test_a_chart_takes_a_known_cast_off_the_tongue(angle):
    photo = charted(angle=angle)
    calibration = Calibration.of(photo)
    assert calibration.error_before > 8 > 3 > calibration.error_after
    assert error_on_tongue(photo) > 8 > 3 > error_on_tongue(calibration.correction.apply(photo))


def test_glare_on_one_patch_does_not_spoil_the_correction():
    colors = reference_colors().copy()
    colors[9] += 60
    photo = charted(colors=colors)
    assert error_on_tongue(Calibration.of(photo).correction.apply(photo)) < 3


def test_a_chart_in_the_photo_goes_before_the_devices_correction():
    device = Calibration.of(charted()).correction.values
    photos = [charted(Light(gains=(0.5, 0.6, 0.8))), WARM.on(TONGUE.pixels)]
    scenes = [Scene.of(Sample("1", encode_png(p).__bytes__, correction=device)) for p in photos]
    assert [scene.corrected_by for scene in scenes] == [Source.CHART, Source.DEVICE]
    assert max(error_on_tongue(scene.corrected(scene.pixels)) for scene in scenes) < 3
    assert Scene.of(Sample("1", encode_png(photos[1]).__bytes__)).corrected_by is Source.NONE


def test_a_photo_without_a_usable_chart_is_refused():
    with pytest.raises(Refusal, match="No 24-patch color chart"):
        Calibration.of(TONGUE.pixels)
    with pytest.raises(Refusal, match="too bright"):
        Calibration.of(charted(Light(gains=(2.4, 2.4, 2.4))))
