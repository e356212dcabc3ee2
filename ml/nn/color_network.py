"""The color paper's classifiers: a stock network's convolutions, and 1024 features on top."""

from dataclasses import dataclass
from pathlib import Path
from typing import cast

import torch
from timm.data.constants import IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD
from torch import Tensor, nn
from torch.nn import functional
from torchvision.models import alexnet

from ml.nn.backbone import Backbone, Standardize
from ml.nn.center_loss import CenterLoss
from ml.nn.segnet import vgg_16
from ml.nn.staged import Staged
from ml.nn.views import Halves
from ml.nn.weights import ALEXNET, DENSENET_121, RESNET_18, VGG_16, identify

FEATURES = 1024


@dataclass(frozen=True, slots=True)
class Top:
    """The stock network pools to `cells` by `cells`, and has so many hidden `layers` after that."""

    cells: int
    layers: int


TOPS = {ALEXNET: Top(6, 2), VGG_16: Top(7, 2), RESNET_18: Top(1, 1), DENSENET_121: Top(1, 1)}


class AlexNet(nn.Module):
    """torchvision's convolutions, giving stages as a `Backbone` does. Random with no `file`."""

    def __init__(self, file: Path | None) -> None:
        super().__init__()
        whole = alexnet()
        if file:
            whole.load_state_dict(torch.load(file, weights_only=True))
        self.weights = identify(ALEXNET, file) if file else ""
        self.standardized = Standardize(IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD)
        layers = whole.features
        self.stages = nn.ModuleList([layers[:3], layers[3:6], layers[6:]])

    def forward(self, photos: Tensor) -> list[Tensor]:
        outputs = [self.standardized(photos)]
        for stage in self.stages:
            outputs.append(stage(outputs[-1]))
        return outputs[1:]


class Trunk(nn.Module):
    """(B, 3, H, W) sRGB from 0 to 1, to the (B, C, cells, cells) that the dense layers read.

    The last stage of a pretrained network has learned to ignore color, and if it is `frozen` it
    cannot unlearn that. The dense layers then get the mean of every stage.
    """

    def __init__(self, name: str, frozen: bool, alexnet_file: Path | None = None) -> None:
        super().__init__()
        self.top, self.frozen = TOPS[name], frozen
        self.backbone: Backbone | AlexNet
        if name == ALEXNET:
            self.backbone = AlexNet(alexnet_file)
        else:
            self.backbone = vgg_16() if name == VGG_16 else Backbone(name)
        with torch.no_grad():
            self.width = self.eval()(torch.zeros(1, 3, 64, 64)).numel()

    def forward(self, photos: Tensor) -> Tensor:
        return self.pooled(self.backbone(photos))

    def pooled(self, stages: list[Tensor]) -> Tensor:
        if self.frozen:
            return torch.cat([each.mean((2, 3), True, dtype=torch.float32) for each in stages], 1)
        return functional.adaptive_avg_pool2d(stages[-1], self.top.cells)


class ColorNetwork(Halves):
    """Gives logits and features. A frozen trunk stays outside, with the views that it has made."""

    def __init__(self, trunk: Trunk, classes: int) -> None:
        super().__init__()
        self.early = nn.Identity() if trunk.frozen else trunk
        self.dense = nn.Sequential(nn.Flatten())
        if trunk.frozen:
            # The stages' means differ in size by orders of magnitude.
            self.dense.append(nn.BatchNorm1d(trunk.width, affine=False, momentum=None))
        self.dense.extend([nn.Linear(trunk.width, FEATURES), nn.ReLU()])
        for _ in range(trunk.top.layers - 1):
            self.dense.extend([nn.Dropout(), nn.Linear(FEATURES, FEATURES), nn.ReLU()])
        self.classify = nn.Linear(FEATURES, classes)
        self.center_loss = CenterLoss(classes, FEATURES)

    def late(self, pooled: Tensor) -> tuple[Tensor, Tensor]:
        features = self.dense(pooled)
        return self.classify(features), features

    def loss(self, logits: Tensor, features: Tensor, classes: Tensor, weight: float) -> Tensor:
        """Softmax loss plus `weight`, the paper's λ, times center loss."""
        softmax = functional.cross_entropy(logits.float(), classes)
        return softmax + weight * self.center_loss(features, classes) if weight else softmax


class Describer(Staged):
    """A fine-tuned classifier from the photo to its features, for another head to answer from."""

    def __init__(self, network: ColorNetwork) -> None:
        super().__init__()
        self.trunk = cast(Trunk, network.early)
        self.backbone = cast(Backbone, self.trunk.backbone)
        self.dense = network.dense

    def decode(self, stages: list[Tensor]) -> Tensor:
        return self.dense(self.trunk.pooled(stages))  # type: ignore[no-any-return]
