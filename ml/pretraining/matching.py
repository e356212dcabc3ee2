"""The exercise: find a spot of one view of a photo again in another view of it.

Every other spot in the batch is a wrong answer, those of the same photo too. So the photo's overall
color does not give the answer away, and no change of hue or saturation is needed to hide it.
"""

from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from ml.dataset.samples import Sample
from ml.nn import augment
from ml.nn.backbone import convnext_to_tune
from ml.nn.canvases import Canvases
from ml.nn.windows import Window

STAGES = 2
SPOTS_ACROSS = 4
TEMPERATURE = 0.2
HIDDEN, WIDTH = 256, 64


class Matcher(nn.Module):
    """The recipes' backbone, with a small head on each of its last stages. Only it is kept."""

    def __init__(self, start: Path | None) -> None:
        super().__init__()
        self.backbone = convnext_to_tune(start)
        stages = self.backbone.body.feature_info[-STAGES:]
        self.heads = nn.ModuleList(_head(stage["num_chs"]) for stage in stages)

    def forward(self, views: Tensor, spots: Tensor) -> list[Tensor]:
        """(B, 3, H, W) views and (B, K, 2) places from -1 to 1, to each head's (B × K, WIDTH)."""
        stages = self.backbone(views)[-STAGES:]
        return [head(_at(stage, spots)) for head, stage in zip(self.heads, stages, strict=True)]


def _head(channels: int) -> nn.Module:
    # Centering over the batch takes out what all tongues share, which is most of every feature.
    return nn.Sequential(
        nn.Linear(channels, HIDDEN, bias=False),
        nn.BatchNorm1d(HIDDEN, track_running_stats=False),
        nn.GELU(),
        nn.Linear(HIDDEN, WIDTH),
    )


def _at(stage: Tensor, spots: Tensor) -> Tensor:
    found = functional.grid_sample(stage.float(), spots[:, None], "bilinear", "border", False)
    return found[:, :, 0].mT.flatten(0, 1)


class MatchingLessons:
    """What a step shows depends on the seed and its number alone, so a run can resume anywhere."""

    def __init__(self, count: int, side: int, seed: int, device: str) -> None:
        self.count, self.side, self.seed, self.device = count, side, seed, device
        self.canvases = Canvases(count, 2 * side, 3, device)
        self._step = -1

    def add(self, index: int, sample: Sample) -> None:
        pixels = sample.pixels()
        self.canvases[index] = Window.whole(pixels).cut(pixels, 2 * self.side)

    def loss(self, network: nn.Module, step: int, count: int) -> Tensor:
        # A step that is done in parts, for lack of memory, must not show each part the same.
        if step != self._step:
            self._step = step
            torch.manual_seed(hash((self.seed, step)))
        with torch.autocast(torch.device(self.device).type, enabled=False):
            views, spots = self.draw(count)
        in_both = (spots.abs().amax(dim=2) < 1).view(2, -1).all(dim=0)
        codes = network(views, spots)
        with torch.autocast(views.device.type, enabled=False):
            return torch.stack([matching_loss(each.float(), in_both) for each in codes]).mean()

    def draw(self, count: int) -> tuple[Tensor, Tensor]:
        """(2B, 3, side, side) first views and then second views, and the (2B, K, 2) same spots."""
        chosen = torch.randperm(self.count, device=self.device)[:count]
        half = 0.55 + augment.spread(chosen, 0.2, 1).expand(-1, 2)
        center = augment.spread(chosen, 1, 2) * (1 - half)
        across = torch.linspace(-0.7, 0.7, SPOTS_ACROSS, device=self.device)
        places = center[:, None] + half[:, None] * torch.cartesian_prod(across, across)

        windows = torch.cat([center, half], dim=1).repeat(2, 1)
        frames = augment.frames(windows, zoom=0.25, shift=0.3, degrees=20)
        views = augment.expose(self.canvases.views(chosen.repeat(2), frames, self.side), 0.35)
        back = torch.linalg.inv_ex(frames[:, :, :2]).inverse.mT
        spots = (places.repeat(2, 1, 1) - frames[:, None, :, 2]) @ back
        return views.contiguous(memory_format=torch.channels_last), spots


def matching_loss(codes: Tensor, in_both: Tensor) -> Tensor:
    """InfoNCE, both ways. Row i of (2N, C) `codes` matches row N + i, if (N,) `in_both` holds."""
    first, second = functional.normalize(codes, dim=1).chunk(2)
    likeness = first @ second.T / TEMPERATURE
    surprise = -(likeness.log_softmax(0) + likeness.log_softmax(1)).diagonal() / 2
    return (surprise * in_both).sum() / in_both.sum().clamp(min=1)
