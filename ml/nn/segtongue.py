"""SegTongue: a ResNet with an atrous pyramid on every stage, fused from deep to shallow."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from ml.nn.backbone import Backbone
from ml.nn.staged import Staged

RATES = (6, 12, 18, 24)
OUTPUT_STRIDE = 16
"""Gives the four stages strides of 1, 2, 2 and 1, and dilations of 1, 1, 1 and 2."""
NARROWEST, WIDEST = 32, 256


class SegTongue(Staged):
    """`resnet` is the public name of the backbone's weights."""

    def __init__(self, resnet: str) -> None:
        super().__init__()
        self.backbone = Backbone(resnet, output_stride=OUTPUT_STRIDE)
        channels = [stage["num_chs"] for stage in self.backbone.body.feature_info[:0:-1]]
        widths = [min(max(each // 4, NARROWEST), WIDEST) for each in channels]
        self.pyramids = nn.ModuleList(map(AtrousPyramid, channels, widths))
        self.fusions = nn.ModuleList(
            convolution(deeper + width, width, 3)
            for deeper, width in zip([channels[0], *widths], widths, strict=False)
        )
        self.last = nn.Sequential(
            convolution(widths[-1], widths[-1], 3), nn.Conv2d(widths[-1], 1, 1)
        )

    def decode(self, stages: list[Tensor]) -> Tensor:
        """(B, 1, H, W) logits."""
        fused = stages[-1]
        for stage, pyramid, fuse in zip(stages[:0:-1], self.pyramids, self.fusions, strict=True):
            above = functional.interpolate(fused, stage.shape[2:], mode="bilinear")
            fused = fuse(torch.cat([above, pyramid(stage)], dim=1))
        return functional.interpolate(self.last(fused).float(), scale_factor=4, mode="bilinear")


class AtrousPyramid(nn.Module):
    """ASPP: 3×3 filters side by side, each with its taps a different distance apart."""

    def __init__(self, channels: int, width: int) -> None:
        super().__init__()
        self.narrow = convolution(channels, width, 1)
        self.branches = nn.ModuleList(
            nn.Conv2d(width, width, 3, padding=rate, dilation=rate, bias=False) for rate in RATES
        )
        self.finish = nn.Sequential(nn.BatchNorm2d(width), nn.ReLU(inplace=True))

    def forward(self, stage: Tensor) -> Tensor:
        narrow = self.narrow(stage)
        summed: Tensor = self.finish(sum(branch(narrow) for branch in self.branches))
        return summed


def convolution(before: int, after: int, kernel: int) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(before, after, kernel, padding=kernel // 2, bias=False),
        nn.BatchNorm2d(after),
        nn.ReLU(inplace=True),
    )
