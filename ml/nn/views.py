"""Letterboxed pictures, as the layers that learn meet them.

A network here has two halves, `early` and `late`. Where the early half is frozen, its outputs are
worked out once for a few fixed copies of each picture, and shared by every network trained on them.
"""

from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from functools import cached_property

import torch
from torch import Tensor, nn

from ml.dataset.samples import Pixels
from ml.nn import augment
from ml.nn.canvases import Canvases
from ml.nn.device import half_precision
from ml.nn.storage import allocate

BLOCK = 16
"""Pictures pass a network in the same company every time, because its sums depend on the batch."""


class Halves(nn.Module):
    """`early` takes (B, 3, H, W) sRGB from 0 to 1, and `late` takes what `early` gives."""

    early: nn.Module
    late: Callable[[Tensor], tuple[Tensor, Tensor]]

    def forward(self, photos: Tensor) -> tuple[Tensor, Tensor]:
        return self.late(self.early(photos))


class Pictures:
    """Changed afresh at each draw, for a network of which every layer learns."""

    def __init__(self, count: int, side: int, device: str) -> None:
        self.count, self.side, self.device = count, side, device
        # A canvas repeats its border outward, so a black border pads every view black.
        self._canvases = Canvases(count, side + 2, 3, device)

    def __setitem__(self, index: int, picture: Pixels) -> None:
        bordered = nn.functional.pad(torch.from_numpy(picture), (0, 0, 1, 1, 1, 1))
        self._canvases[index] = bordered.numpy()

    def changed(self, chosen: Tensor) -> tuple[Tensor, Tensor]:
        """(B, 3, side, side) views, and the (B, 2, 3) frames that map each onto its picture."""
        whole = augment.whole(len(chosen), self.device)
        frames = augment.frames(whole, zoom=0.12, shift=0.1, degrees=8)
        return augment.expose(self._through(chosen, frames), 0.2), frames

    def unchanged(self, chosen: Tensor) -> tuple[Tensor, Tensor]:
        frames = torch.eye(2, 3, device=self.device).expand(len(chosen), 2, 3)
        return self._through(chosen, frames), frames

    def _through(self, chosen: Tensor, frames: Tensor) -> Tensor:
        views = self._canvases.views(chosen, frames * self.side / (self.side + 2), self.side)
        return views.contiguous(memory_format=torch.channels_last)


class Views:
    """Runs both halves of a network, on pictures that are changed afresh at each draw."""

    def __init__(self, pictures: Pictures) -> None:
        self.pictures = pictures

    def prepare(self, network: Halves) -> None:
        """Make a network ready to train on these views."""
        network.to(self.pictures.device)

    def draw(self, network: Halves, chosen: Tensor) -> tuple[Tensor, Tensor]:
        """What the late half takes for the chosen pictures, and their frames."""
        views, frames = self.pictures.changed(chosen)
        return network.early(views), frames

    def plain(self, network: Halves, chosen: Tensor) -> Tensor:
        return network.early(self.pictures.unchanged(chosen)[0])  # type: ignore[no-any-return]

    def outputs(self, network: Halves, rows: Sequence[int]) -> Iterator[tuple[Tensor, Tensor]]:
        """A trained network's outputs for unchanged pictures, a block at a time."""
        device = torch.device(self.pictures.device)
        for chosen in torch.split(torch.tensor(rows, dtype=torch.long, device=device), BLOCK):
            with torch.no_grad(), _precision(device):
                first, second = network.late(self.plain(network, chosen))
            yield first.float(), second.float()


class FrozenViews(Views):
    """Keeps what `early` gives for `copies` copies of each picture. The first copy is unchanged."""

    def __init__(self, pictures: Pictures, early: nn.Module, copies: int, seed: int) -> None:
        super().__init__(pictures)
        self._device = torch.device(pictures.device)
        self._early = early.to(self._device).to(memory_format=torch.channels_last).eval()
        self._copies, self._seed = copies, seed
        self._frames = torch.empty(copies * pictures.count, 2, 3, device=self._device)
        self._done: set[tuple[int, int]] = set()

    def prepare(self, network: Halves) -> None:
        super().prepare(network)
        network.early.requires_grad_(False)

    def draw(self, network: Halves, chosen: Tensor) -> tuple[Tensor, Tensor]:
        return self._fetch(torch.randint_like(chosen, self._copies), chosen)

    def plain(self, network: Halves, chosen: Tensor) -> Tensor:
        return self._fetch(torch.zeros_like(chosen), chosen)[0]

    def _fetch(self, copies: Tensor, chosen: Tensor) -> tuple[Tensor, Tensor]:
        blocks = zip(copies.tolist(), (chosen // BLOCK * BLOCK).tolist(), strict=True)
        for copy, first in set(blocks) - self._done:
            self._fill(copy, first)
        slots = copies * self.pictures.count + chosen
        kept = self._kept[slots.to(self._kept.device)].to(self._device)
        return kept.permute(0, 3, 1, 2), self._frames[slots]

    def _fill(self, copy: int, first: int) -> None:
        count = self.pictures.count
        chosen = torch.arange(first, min(first + BLOCK, count), device=self._device)
        slots = slice(copy * count + first, copy * count + first + len(chosen))
        # Whichever network asks first, it gets the same copies and its own draws are not moved.
        with torch.random.fork_rng([self._device] if self._device.type == "cuda" else []):
            torch.manual_seed(self._seed + slots.start)
            view = self.pictures.changed if copy else self.pictures.unchanged
            views, self._frames[slots] = view(chosen)
        self._kept[slots] = self._passed(views)
        self._done.add((copy, first))

    @cached_property
    def _kept(self) -> Tensor:
        side = self.pictures.side
        one = self._passed(torch.zeros(1, 3, side, side, device=self._device))[0]
        return allocate((len(self._frames), *one.shape), one.dtype, self.pictures.device)

    def _passed(self, views: Tensor) -> Tensor:
        """(B, H, W, C), which is the order that the late half reads fastest."""
        with torch.no_grad(), _precision(self._device):
            features: Tensor = self._early(views)
        return features.permute(0, 2, 3, 1)


def views_for(network: Halves, pictures: Pictures, copies: int, seed: int) -> Views:
    """Ready the network to train: all of it or, given `copies`, only its late half."""
    # A copy of the early half is out of reach of the loop, which puts batch norm to learning.
    views = (
        FrozenViews(pictures, deepcopy(network.early), copies, seed) if copies else Views(pictures)
    )
    views.prepare(network)
    return views


def _precision(device: torch.device) -> torch.autocast:
    half = half_precision(device)
    return torch.autocast(device.type, half, enabled=half is not None)
