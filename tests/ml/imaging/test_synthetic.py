import numpy as np

from ml.imaging.synthetic import BODY_COLORS, COATING_COLORS, draw_tongue

TONGUES = [draw_tongue(seed, 160, 120) for seed in range(40)]


def test_a_seed_always_gives_the_same_picture():
    assert np.array_equal(draw_tongue(3, 160, 120).pixels, TONGUES[3].pixels)
    assert len({tongue.pixels.tobytes() for tongue in TONGUES}) == len(TONGUES)


def test_every_answer_occurs():
    assert {tongue.body_color for tongue in TONGUES} == set(BODY_COLORS)
    assert {tongue.coating_color for tongue in TONGUES} == set(COATING_COLORS)
    assert {len(tongue.fissures.boxes) for tongue in TONGUES} == {0, 1}


def test_fissures_lie_on_the_tongue():
    for tongue in TONGUES:
        for box in tongue.fissures.boxes:
            x, y, width, height = map(int, (box.x, box.y, box.width, box.height))
            assert tongue.mask[y : y + height, x : x + width].mean() > 0.95


def test_the_body_color_can_be_read_from_the_tip():
    for tongue in TONGUES:
        rows, columns = np.nonzero(tongue.mask)
        tip = rows > np.quantile(rows, 0.75)
        seen = np.quantile(tongue.pixels[rows[tip], columns[tip]], 0.6, axis=0)
        nearest = min(BODY_COLORS, key=lambda name: np.abs(seen - BODY_COLORS[name]).sum())
        assert nearest == tongue.body_color
