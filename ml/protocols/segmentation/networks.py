"""The five networks, and what the paper reports of each."""

from collections.abc import Callable
from dataclasses import dataclass

from torch import nn

from ml.nn.segnet import SegNet
from ml.nn.segtongue import SegTongue
from ml.nn.stock_segmenters import DeepLabV3Plus, Fcn, UNet
from ml.nn.weights import RESNET_18, RESNET_50, RESNET_101

BACKBONES = {"resnet18": RESNET_18, "resnet50": RESNET_50, "resnet101": RESNET_101}
BACKBONE_NAMES = {RESNET_18: "ResNet-18", RESNET_50: "ResNet-50", RESNET_101: "ResNet-101"}
PUBLISHED_METRICS = ("pixel_accuracy", "dice", "miou")


@dataclass(frozen=True, slots=True)
class Contender:
    """`build` takes the name of a ResNet's weights. `effort` is its time beside SegTongue's."""

    key: str
    name: str
    build: Callable[[str], nn.Module]
    published: tuple[float, float, float]
    effort: float = 1.0


SEGTONGUE = Contender("segtongue", "SegTongue", SegTongue, (0.9761, 0.9712, 0.9632))
CONTENDERS = (
    SEGTONGUE,
    Contender("fcn", "FCN", Fcn, (0.8907, 0.8812, 0.8744)),
    Contender("u-net", "U-Net", UNet, (0.9368, 0.9323, 0.9261)),
    Contender("segnet", "SegNet", lambda _: SegNet(), (0.9095, 0.9015, 0.8954), effort=6),
    Contender("deeplabv3-plus", "DeepLabV3+", DeepLabV3Plus, (0.9453, 0.9402, 0.9327)),
)
