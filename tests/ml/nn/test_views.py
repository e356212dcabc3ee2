import numpy as np
import pytest
import torch
from torchvision.ops import generalized_box_iou

from ml.nn import augment, storage
from ml.nn.canvases import Canvases, Deck
from ml.nn.detector import box_loss, boxes_in_view, generalized_iou
from ml.nn.windows import Window
from ml.recipes.light_boxes import merge_votes


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.mark.parametrize("memory", [0, 2**20], ids=["on disk", "in memory"])
def test_a_view_shows_exactly_its_window(monkeypatch, memory):
    monkeypatch.setattr(storage, "MOST_BYTES_IN_MEMORY", memory)
    picture = np.random.default_rng(0).integers(256, size=(8, 8, 3), dtype=np.uint8)
    store = Canvases(2, 8, 3, "cpu")
    store[1] = picture
    x, y, across, down = Window(4, 2, 8, 6).on(Window.whole(picture))
    (view,) = store.views(torch.tensor([1]), torch.tensor([[[across, 0, x], [0, down, y]]]), 4)
    assert view.permute(1, 2, 0).numpy() * 255 == pytest.approx(picture[2:6, 4:8], abs=0.01)


def test_a_box_follows_what_it_holds_through_any_frame():
    y, x = np.mgrid[:128, :128] + 0.5
    oval = ((x - 76) / 12) ** 2 + ((y - 56) / 24) ** 2 < 1
    store = Canvases(1, 128, 1, "cpu")
    store[0] = oval[..., None] * np.uint8(255)
    frames = augment.frames(torch.tensor([[0, 0, 1.0, 1.0]] * 8), zoom=0.15, shift=0.1, degrees=20)
    box = torch.tensor(Window(64, 32, 88, 80).on(Window.whole(oval))).expand(8, 1, 4)
    views = store.views(torch.zeros(8, dtype=torch.long), frames, 128)
    for (view,), (moved,) in zip(views, boxes_in_view(box, frames), strict=True):
        seen = Window.around(view.numpy() > 0.5).on(Window.whole(oval))
        assert moved.tolist() == pytest.approx(seen, abs=0.02)


def test_generalized_iou_is_that_of_torchvision():
    a, b = torch.rand(2, 50, 2, 2).sort(dim=2).values.flatten(2)
    expected = generalized_box_iou(a, b).diagonal()
    torch.testing.assert_close(generalized_iou(a, b), expected, rtol=0, atol=1e-4)


def test_the_box_loss_leads_to_any_number_of_boxes():
    wanted = torch.tensor([[[-0.5, -0.5, 0.3, 0.2], [0.5, 0.4, 0.1, 0.4], [0, 0, 0, 0]]])
    outputs = torch.tensor([-2, -1, -1, 1, 1.0]).view(1, 5, 1, 1).repeat(1, 1, 16, 16)
    optimizer = torch.optim.Adam([outputs.requires_grad_()])
    for rate in np.linspace(0.1, 0, 150):
        optimizer.param_groups[0]["lr"] = rate
        optimizer.zero_grad()
        box_loss(outputs, wanted).backward()
        optimizer.step()
    logits, *edges = outputs.detach()[0].flatten(1)
    found = merge_votes(np.stack(edges, axis=1), logits.sigmoid().numpy())
    expected = np.array([[-0.8, -0.7, -0.2, -0.3], [0.4, 0, 0.6, 0.8]])
    assert np.array(sorted(box.tolist() for box, _ in found)) == pytest.approx(expected, abs=0.03)


def test_exposure_keeps_hue_and_saturation_even_where_it_clips():
    photos = torch.rand(16, 3, 8, 8) * 0.9 + 0.1
    lit = augment.expose(photos, 0.5)
    assert not torch.allclose(lit, photos, atol=0.1)
    assert lit.max() <= 1 + 1e-6
    torch.testing.assert_close(lit / lit[:, :1], photos / photos[:, :1])


def test_every_photo_is_dealt_before_any_is_dealt_again():
    deck = Deck(5, "cpu")
    dealt = torch.cat([deck.deal(3), deck.deal(7)]).tolist()
    assert sorted(dealt[:5]) == sorted(dealt[5:]) == [0, 1, 2, 3, 4]
