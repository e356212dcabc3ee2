"""The light network behind the default masks and boxes."""

from collections.abc import Iterable
from pathlib import Path

import torch
from timm.layers.norm import LayerNorm2d
from torch import Tensor, nn
from torch.nn import functional

from ml.nn.backbone import Backbone
from ml.nn.weights import CONVNEXT

WIDTHS = (32, 48, 64, 96)
"""Channels of the decoder at strides 4, 8, 16 and 32."""


class Pyramid(nn.Module):
    """ConvNeXt-Atto, and a decoder that merges its stages from deep to shallow.

    Nothing in it keeps batch statistics, so one network serves any picture size and batch size.
    """

    def __init__(self, outputs: int, stride: int, backbone: Path | None = None) -> None:
        super().__init__()
        self.backbone = Backbone(CONVNEXT, backbone)
        # The gradients of the 7x7 filters alone are a third of a training step on a CPU.
        for name, parameter in self.backbone.named_parameters():
            parameter.requires_grad = "conv_dw" not in name and "body.head" not in name

        stages = [each for each in self.backbone.body.feature_info if each["reduction"] >= stride]
        channels = [stage["num_chs"] for stage in reversed(stages)]
        widths = WIDTHS[::-1][: len(stages)]
        self.sideways = nn.ModuleList(map(_project, channels, widths))
        self.narrow = nn.ModuleList(map(_project, widths, widths[1:]))
        self.blend = nn.ModuleList(_blend(width) for width in widths[1:])
        self.head = nn.Conv2d(widths[-1], outputs, 3, padding=1)

    def forward(self, photos: Tensor) -> Tensor:
        """(B, 3, H, W) sRGB from 0 to 1, to (B, outputs, H / stride, W / stride)."""
        return self.decode(self.backbone(photos))

    def decode(self, stages: list[Tensor]) -> Tensor:
        deepest_first = zip(self.sideways, reversed(stages), strict=False)
        merged, *finer = (project(stage) for project, stage in deepest_first)
        for stage, narrow, blend in zip(finer, self.narrow, self.blend, strict=True):
            above = functional.interpolate(narrow(merged), scale_factor=2, mode="bilinear")
            merged = blend(stage + above)
        outputs: Tensor = self.head(merged)
        return outputs


class Watchful(nn.Module):
    """A trained pyramid that also says how strange a photo is beside some typical ones."""

    def __init__(self, network: Pyramid, typical: Iterable[Tensor]) -> None:
        super().__init__()
        self.network = network
        with torch.no_grad():
            gists = torch.cat([_gist(network.backbone(photos)) for photos in typical])
        deviation, center = torch.std_mean(gists, dim=0)
        self.center = nn.Buffer(center)
        self.scale = nn.Buffer(deviation + 0.1 * deviation.mean())

    def forward(self, photos: Tensor) -> tuple[Tensor, Tensor]:
        stages = self.network.backbone(photos)
        strangeness = ((_gist(stages) - self.center) / self.scale).square().mean(dim=1)
        return self.network.decode(stages), strangeness


def _gist(stages: list[Tensor]) -> Tensor:
    # The last stage keeps little but the answer; the one before still knows what the photo shows.
    features = stages[-2]
    mean = features.mean(dim=(2, 3), keepdim=True)
    variance = (features - mean).square().mean(dim=(2, 3))
    return torch.cat([mean.flatten(1), (variance + 1e-6).log() / 2], dim=1)


def _project(before: int, after: int) -> nn.Module:
    return nn.Sequential(nn.Conv2d(before, after, 1), LayerNorm2d(after))


def _blend(width: int) -> nn.Module:
    return nn.Sequential(nn.Conv2d(width, width, 3, padding=1), nn.ReLU())
