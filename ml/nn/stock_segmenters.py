"""The stock networks that SegTongue is compared with, each on the same pretrained ResNet.

All give (B, 1, H, W) logits. 32 divides H and W.
"""

import torch
from segmentation_models_pytorch.base import SegmentationHead
from segmentation_models_pytorch.decoders.deeplabv3.decoder import DeepLabV3PlusDecoder
from segmentation_models_pytorch.decoders.unet.decoder import UnetDecoder
from torch import Tensor
from torch.nn import functional
from torchvision.models.segmentation.fcn import FCNHead

from ml.nn.backbone import Backbone
from ml.nn.staged import Staged


class Fcn(Staged):
    """torchvision's: one head on the last stage, which dilation keeps at an eighth of the size."""

    def __init__(self, resnet: str) -> None:
        super().__init__()
        self.backbone = Backbone(resnet, output_stride=8)
        self.head = FCNHead(_channels(self.backbone)[-1], 1)

    def decode(self, stages: list[Tensor]) -> Tensor:
        logits = self.head(stages[-1]).float()
        return functional.interpolate(logits, scale_factor=8, mode="bilinear")


class UNet(Staged):
    def __init__(self, resnet: str) -> None:
        super().__init__()
        self.backbone = Backbone(resnet)
        self.decoder = UnetDecoder(_channels(self.backbone), (256, 128, 64, 32, 16))
        self.head = SegmentationHead(16, 1)

    def decode(self, stages: list[Tensor]) -> Tensor:
        return self.head(self.decoder(_from_photo(stages)))  # type: ignore[no-any-return]


class DeepLabV3Plus(Staged):
    def __init__(self, resnet: str) -> None:
        super().__init__()
        self.backbone = Backbone(resnet, output_stride=16)
        self.decoder = DeepLabV3PlusDecoder(
            _channels(self.backbone),
            encoder_depth=5,
            out_channels=256,
            atrous_rates=(6, 12, 18),
            output_stride=16,
            aspp_separable=True,
            aspp_dropout=0.5,
        )
        self.head = SegmentationHead(256, 1, kernel_size=1, upsampling=4)

    def decode(self, stages: list[Tensor]) -> Tensor:
        return self.head(self.decoder(_from_photo(stages)))  # type: ignore[no-any-return]


def _channels(backbone: Backbone) -> list[int]:
    return [3, *(stage["num_chs"] for stage in backbone.body.feature_info)]


def _from_photo(stages: list[Tensor]) -> list[Tensor]:
    """The decoders count the photo as the first stage, and read only its size."""
    return [torch.empty(0, 3, *(2 * side for side in stages[0].shape[2:])), *stages]
