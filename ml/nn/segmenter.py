"""A network that marks a region, and how it learns to find one and to outline it."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ml.answers import Mask
from ml.dataset.samples import Example
from ml.nn import augment
from ml.nn.canvases import Canvases, Deck
from ml.nn.pyramid import Pyramid
from ml.nn.windows import Window, mask_on

CONTEXT = 2.0
FIND_EVERY = 3


class Segmenter(Pyramid):
    def __init__(self, backbone: Path | None = None) -> None:
        super().__init__(outputs=4, stride=4, backbone=backbone)
        nn.init.normal_(self.head.weight, std=0.01)

    def decode(self, stages: list[Tensor]) -> Tensor:
        """(B, 1, H / 2, W / 2) logits."""
        return functional.pixel_shuffle(super().decode(stages), 2)


class MaskLessons:
    """Every few steps show whole photos, small, to find the region; the others show it close."""

    def __init__(
        self, count: int, far_side: int, near_side: int, margin: float, recolor: bool, device: str
    ) -> None:
        self.far_side, self.near_side = far_side, near_side
        self.margin, self.recolor = margin, recolor
        self.far = Canvases(count, far_side * 3 // 2, 4, device)
        self.near = Canvases(count, near_side * 3 // 2, 4, device)
        self.in_photo = torch.empty(count, 4, device=device)
        self.in_context = torch.empty(count, 4, device=device)
        self.deck = Deck(count, device)

    def add(self, index: int, example: Example) -> None:
        pixels = example.sample.pixels()
        inside = mask_on(pixels, example.label_as(Mask), example.sample.photo)
        picture = np.dstack([pixels, inside * np.uint8(255)])
        whole = Window.whole(pixels)
        region = Window.around(inside) or whole
        close, context = region.grown(self.margin, whole), region.grown(CONTEXT, whole)
        self.far[index] = whole.cut(picture, self.far_side * 3 // 2)
        self.near[index] = context.cut(picture, self.near_side * 3 // 2)
        self.in_photo[index] = torch.tensor(close.on(whole))
        self.in_context[index] = torch.tensor(close.on(context))

    def loss(self, network: nn.Module, step: int, count: int) -> Tensor:
        chosen = self.deck.deal(count)
        views = self._near(chosen) if step % FIND_EVERY else self._far(chosen)
        photos = augment.expose(views[:, :3], 0.5)
        if self.recolor:
            photos = augment.recolor(photos)
        logits = network(photos.contiguous(memory_format=torch.channels_last))
        return mask_loss(logits.float(), functional.avg_pool2d(views[:, 3:], 2))

    def typical(self, count: int) -> Tensor:
        return augment.expose(self._near(self.deck.deal(count))[:, :3], 0.5)

    def _near(self, chosen: Tensor) -> Tensor:
        close = self.in_context[chosen]
        # A first look can be well off, as when it takes in the chin, and the next must mend that.
        astray = torch.cat([augment.spread(close, 0.3, 2), close[:, 2:] * 0.3], dim=1)
        windows = close + astray * augment.chance(close, 0.2, 1)
        frames = augment.frames(windows, zoom=0.12, shift=0.1, degrees=12)
        return self.near.views(chosen, frames, self.near_side)

    def _far(self, chosen: Tensor) -> Tensor:
        close = self.in_photo[chosen]
        whole = torch.cat([torch.zeros_like(close[:, :2]), torch.ones_like(close[:, 2:])], dim=1)
        windows = whole.lerp(close, (augment.spread(close, 1.5, 1) - 0.5).clamp(min=0))
        # Scraps from anywhere in the photo teach that there may be nothing to find.
        scraps = torch.cat([augment.spread(close, 1, 2), whole[:, 2:] * 0.3], dim=1)
        windows = torch.where(augment.chance(close, 0.15, 1), scraps, windows)
        frames = augment.frames(windows, zoom=0.2, shift=0.2, degrees=15)
        return self.far.views(chosen, frames, self.far_side)


def mask_loss(logits: Tensor, truth: Tensor) -> Tensor:
    """Cross-entropy plus soft Dice, which keeps a small region from being outvoted."""
    belief = logits.sigmoid()
    pixels = (1, 2, 3)
    dice = (2 * (belief * truth).sum(pixels) + 1) / ((belief + truth).sum(pixels) + 1)
    return functional.binary_cross_entropy_with_logits(logits, truth) + 1 - dice.mean()
