import math

import numpy as np
import pytest
import torch
from torch.nn import functional

from ml.dataset.samples import Sample
from ml.pretraining.matching import MatchingLessons, matching_loss


def views_of(pixels, png):
    lessons = MatchingLessons(8, side=64, seed=0, device="cpu")
    for index in range(8):
        lessons.add(index, Sample(str(index), lambda: png(pixels)))
    torch.manual_seed(0)
    return lessons.draw(8)


def test_a_spot_is_the_same_place_of_the_photo_in_both_views(png):
    down, across = np.indices((128, 128))
    views, spots = views_of(np.dstack([across, down, down * 0 + 128]).astype(np.uint8), png)
    seen = functional.grid_sample(views, spots[:, None], align_corners=False)[:, :, 0].mT
    # Red and green hold the coordinates, and blue undoes the change of exposure.
    first, second = (128 * seen[..., :2] / seen[..., 2:]).chunk(2)
    in_both = (spots.abs().amax(dim=2) < 0.95).view(2, 8, -1).all(dim=0)
    assert in_both.float().mean() > 0.5
    assert (first - second)[in_both].abs().max() < 1
    assert (spots[:8] - spots[8:]).abs().mean() > 0.2


@pytest.mark.parametrize("color", [(180, 90, 110), (250, 200, 40)])
def test_no_view_changes_hue_or_saturation(png, color):
    views, _ = views_of(np.full((50, 70, 3), color, np.uint8), png)
    shares = (views / views.amax(dim=1, keepdim=True)).permute(0, 2, 3, 1)
    assert (shares - torch.tensor(color) / max(color)).abs().max() < 1e-4


def test_codes_that_are_all_alike_lose_as_much_as_a_guess():
    loss = matching_loss(torch.ones(20, 4), torch.ones(10, dtype=torch.bool))
    assert loss.item() == pytest.approx(math.log(10))


def test_a_spot_that_has_left_a_view_is_not_asked_for():
    codes = torch.cat([torch.eye(3), torch.diag(torch.tensor([1.0, 1.0, -1.0]))])
    loss = matching_loss(codes, torch.tensor([True, True, False]))
    assert loss.item() == pytest.approx(math.log(1 + 2 * math.exp(-5)), rel=1e-3)
