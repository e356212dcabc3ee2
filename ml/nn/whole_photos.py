"""Whole photos with their masks, for networks that outline a region at one look."""

from collections.abc import Iterable, Iterator
from copy import copy
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn

from ml.answers import Mask
from ml.dataset.samples import Example
from ml.nn import augment
from ml.nn.canvases import Canvases, Deck
from ml.nn.segmenter import mask_loss
from ml.nn.windows import Window, mask_on

AT_ONCE = 8


class WholePhotos:
    """Each photo is stretched to `size`, which is a width and a height."""

    def __init__(self, count: int, size: tuple[int, int], recolor: bool, device: str) -> None:
        self.size, self.recolor, self.device = size, recolor, device
        self._canvases = Canvases(count, size, 4, device)
        self._rows = torch.arange(count, device=device)
        self._deck = Deck(count, device)

    def add(self, index: int, example: Example) -> None:
        pixels = example.sample.pixels()
        inside = mask_on(pixels, example.label_as(Mask), example.sample.photo)
        picture = np.dstack([pixels, inside * np.uint8(255)])
        self._canvases[index] = Window.whole(pixels).cut(picture, self.size)

    def among(self, rows: Iterable[int]) -> Self:
        """Some of the photos, in that order, without decoding them again."""
        some = copy(self)
        some._rows = self._rows[list(rows)]
        some._deck = Deck(len(some._rows), self.device)
        return some

    def loss(self, network: nn.Module, step: int, count: int) -> Tensor:
        photos, masks = self._changed(count)
        return mask_loss(network(photos).float(), masks)

    def typical(self, count: int) -> Tensor:
        return self._changed(count)[0]

    def logits(self, network: nn.Module) -> Iterator[Tensor]:
        """(height, width) for each photo as it is."""
        for logits, _ in self._answered(network):
            yield from logits[:, 0].cpu()

    def mean_loss(self, network: nn.Module) -> float:
        total = sum(mask_loss(*each).item() * len(each[0]) for each in self._answered(network))
        return total / len(self._rows)

    def _answered(self, network: nn.Module) -> Iterator[tuple[Tensor, Tensor]]:
        for chosen in torch.split(self._rows, AT_ONCE):
            pictures = self._canvases.plain(chosen)
            with torch.no_grad():
                logits = network(pictures[:, :3])
            yield logits, pictures[:, 3:]

    def _changed(self, count: int) -> tuple[Tensor, Tensor]:
        whole = augment.whole(count, self.device)
        frames = augment.frames(whole, zoom=0.15, shift=0.1, degrees=10)
        views = self._canvases.views(self._rows[self._deck.deal(count)], frames, self.size)
        photos = augment.expose(views[:, :3], 0.3)
        if self.recolor:
            photos = augment.recolor(photos)
        return photos.contiguous(memory_format=torch.channels_last), views[:, 3:]
