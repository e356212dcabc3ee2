"""Training pictures, decoded once and kept where the network is."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from ml.nn.draws import note_dealer
from ml.nn.storage import allocate
from ml.nn.windows import Size, sides


class Canvases:
    """Pictures of one size and `channels` bytes per pixel: red, green, blue, and any masks."""

    def __init__(self, count: int, size: Size, channels: int, device: str) -> None:
        width, height = sides(size)
        self.device = device
        self._pictures = allocate((count, height, width, channels), torch.uint8, device)

    def __setitem__(self, index: int, picture: NDArray[np.uint8]) -> None:
        self._pictures[index] = torch.from_numpy(picture)

    def plain(self, chosen: Tensor) -> Tensor:
        """The pictures as they are: (B, channels, height, width) from 0 to 1."""
        return self._fetch(chosen) / 255

    def views(self, chosen: Tensor, frames: Tensor, size: Size) -> Tensor:
        """(B, channels, height, width) from 0 to 1.

        `frames` (B, 2, 3) maps a view's points to its canvas; both run from -1 to 1.
        """
        shape = [len(chosen), 1, *reversed(sides(size))]
        # In 16 bits a coordinate would be off by up to a pixel.
        with torch.autocast(frames.device.type, enabled=False):
            grid = functional.affine_grid(frames, shape, align_corners=False)
            views = functional.grid_sample(self._fetch(chosen), grid, "bilinear", "border", False)
        return views / 255

    def _fetch(self, chosen: Tensor) -> Tensor:
        pictures = self._pictures[chosen.to(self._pictures.device)].to(self.device)
        return pictures.permute(0, 3, 1, 2).float()


class Deck:
    """Deals indices so that every photo has its turn before any has another."""

    def __init__(self, count: int, device: str) -> None:
        self._count, self._device = count, device
        self.left = torch.empty(0, dtype=torch.long, device=device)

    def deal(self, count: int) -> Tensor:
        note_dealer(self)
        while len(self.left) < count:
            self.left = torch.cat([self.left, torch.randperm(self._count, device=self._device)])
        dealt, self.left = self.left[:count], self.left[count:]
        return dealt
