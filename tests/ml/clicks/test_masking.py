"""What is made of the network's candidates. They are drawn here, on a photo of twice the grid."""

import numpy as np
import pytest

from ml.answers import Box, Mask
from ml.clicks.decoder import Meaning
from ml.clicks.masking import mask_for
from ml.clicks.prompt import Click, Prompt

WIDTH, HEIGHT = 512, 256
BLANK = np.zeros((HEIGHT, WIDTH), bool)


def region(*parts):
    inside = BLANK.copy()
    for part in parts:
        inside[part] = True
    return inside


class Candidates:
    """Stands in for the network, which scores them in this order, and notes what it is asked."""

    def __init__(self, *regions):
        self.logits = np.array([np.where(each[:, ::2], 4, -4) for each in regions], np.float32)

    def candidates(self, embedding, marks, hint):
        self.marks, self.hint = marks, hint
        return self.logits, np.linspace(0.9, 0.8, len(self.logits), dtype=np.float32)

    def answer(self, present=BLANK, box=None, *clicks):
        return mask_for(self, b"", Prompt(Mask.from_array(present), box, clicks)).to_array()


def differ(first, second):
    """By more than the rounding of a few corners."""
    return np.count_nonzero(first ^ second) > 40


TONGUE = region(np.s_[60:200, 100:300])
BOX = Box(100, 60, 200, 140)


def test_a_box_picks_the_candidate_that_fills_it_over_a_surer_one():
    network = Candidates(region(np.s_[60:100, 100:300]), ~BLANK, TONGUE)
    assert not differ(network.answer(box=BOX), TONGUE)
    assert network.marks == [(50, 60, Meaning.TOP_LEFT), (150, 200, Meaning.BOTTOM_RIGHT)]


def test_specks_go_but_a_real_hole_and_a_corner_of_background_stay():
    meant = ~region(np.s_[60:160, 100:300], np.s_[:10, :20])
    specked = meant ^ region(np.s_[100:106, 200:212], np.s_[200:206, 400:412])
    assert not differ(Candidates(specked).answer(box=Box(0, 0, WIDTH, HEIGHT)), meant)


def test_finding_nothing_gives_an_empty_mask():
    assert not Candidates(BLANK).answer(TONGUE, BOX).any()


def test_a_click_changes_its_own_piece_and_spares_brushwork_elsewhere():
    brushed, tip, other = np.s_[10:20, 10:20], np.s_[200:240, 150:250], np.s_[30:60, 150:250]
    network = Candidates(TONGUE | region(tip, other))
    mask = network.answer(TONGUE | region(brushed), BOX, Click(200, 220, inside=True))
    assert not differ(mask, TONGUE | region(brushed, tip))


@pytest.mark.parametrize(("y", "inside"), [(205, True), (195, False), (130, False)])
def test_a_click_is_obeyed_even_when_the_network_overrules_it(y, inside):
    mask = Candidates(TONGUE).answer(TONGUE, BOX, Click(200, y, inside))
    assert mask[y, 200] == inside
    assert 0 < np.count_nonzero(mask ^ TONGUE) < 0.05 * TONGUE.sum()


def test_a_click_on_a_proposal_tells_the_network_which_thing_is_meant():
    network = Candidates(TONGUE)
    network.answer(TONGUE, None, Click(200, 190, inside=False))
    assert network.marks == [(50, 60, 2), (150, 200, 3), (100, 190, 0)]
    assert np.array_equal(network.hint > 0, TONGUE[:, ::2])


def test_a_click_far_from_the_mask_adds_another_thing():
    other = region(np.s_[20:80, 460:])
    network = Candidates(other)
    assert not differ(network.answer(TONGUE, BOX, Click(WIDTH, 50, inside=True)), TONGUE | other)
    assert network.marks == [(256, 50, Meaning.INSIDE)]
    assert not network.hint.any()
