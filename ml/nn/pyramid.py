"""The light network behind the default masks and boxes."""

from pathlib import Path

from timm.layers.norm import LayerNorm2d
from torch import Tensor, nn
from torch.nn import functional

from ml.nn.backbone import convnext_to_tune
from ml.nn.staged import Staged

WIDTHS = (32, 48, 64, 96)
"""Channels of the decoder at strides 4, 8, 16 and 32."""


class Pyramid(Staged):
    """ConvNeXt-Atto, and a decoder that merges its stages from deep to shallow.

    Nothing in it keeps batch statistics, so one network serves any picture size and batch size.
    """

    def __init__(self, outputs: int, stride: int, backbone: Path | None = None) -> None:
        super().__init__()
        self.backbone = convnext_to_tune(backbone)
        stages = [each for each in self.backbone.body.feature_info if each["reduction"] >= stride]
        channels = [stage["num_chs"] for stage in reversed(stages)]
        widths = WIDTHS[::-1][: len(stages)]
        self.sideways = nn.ModuleList(map(_project, channels, widths))
        self.narrow = nn.ModuleList(map(_project, widths, widths[1:]))
        self.blend = nn.ModuleList(_blend(width) for width in widths[1:])
        self.head = nn.Conv2d(widths[-1], outputs, 3, padding=1)

    def decode(self, stages: list[Tensor]) -> Tensor:
        """(B, outputs, H / stride, W / stride)."""
        deepest_first = zip(self.sideways, reversed(stages), strict=False)
        merged, *finer = (project(stage) for project, stage in deepest_first)
        for stage, narrow, blend in zip(finer, self.narrow, self.blend, strict=True):
            above = functional.interpolate(narrow(merged), scale_factor=2, mode="bilinear")
            merged = blend(stage + above)
        outputs: Tensor = self.head(merged)
        return outputs


def _project(before: int, after: int) -> nn.Module:
    return nn.Sequential(nn.Conv2d(before, after, 1), LayerNorm2d(after))


def _blend(width: int) -> nn.Module:
    return nn.Sequential(nn.Conv2d(width, width, 3, padding=1), nn.ReLU())
