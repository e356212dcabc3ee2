"""SSD300 on VGG-16 (Liu et al., 2016), for one kind of object, from torchvision's parts."""

import torch
from timm.data.constants import IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD
from torch import Tensor, nn
from torch.nn import functional
from torchvision.models import vgg
from torchvision.models.detection.anchor_utils import DefaultBoxGenerator
from torchvision.models.detection.image_list import ImageList
from torchvision.models.detection.ssd import SSDFeatureExtractorVGG, SSDHead
from torchvision.ops import box_convert, box_iou

from ml.nn.backbone import Backbone, Standardize
from ml.nn.staged import Staged
from ml.nn.views import Halves
from ml.nn.weights import VGG_16

CHANNELS = [512, 1024, 512, 256, 256, 256]
ASPECTS = [[2], [2, 3], [2, 3], [2, 3], [2], [2]]
ANCHOR_PIXELS = (30, 60, 111, 162, 213, 264, 315)
"""A layer sees as many pixels in a smaller picture, so its default boxes keep their size."""
OFFSET_UNITS = (0.1, 0.2)
"""Of a box's center, as a share of its default box, and of the logarithm of its size."""
SAME_OBJECT = 0.5
NEGATIVES_PER_POSITIVE = 3


class Vgg(nn.Module):
    """The layers that have public weights: `early` up to conv4_3, and `late` on to fc7."""

    def __init__(self, parts: SSDFeatureExtractorVGG) -> None:
        super().__init__()
        self.early = nn.Sequential(
            Standardize(IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD), *parts.features
        )
        self.late = parts.extra[0]

    def forward(self, photos: Tensor) -> list[Tensor]:
        return self.stages(self.early(photos))

    def stages(self, conv4_3: Tensor) -> list[Tensor]:
        return [conv4_3, self.late(conv4_3)]


class Ssd(Halves, Staged):  # type: ignore[misc]
    """Boxes are centers and half sizes, where the picture runs from -1 to 1 both ways."""

    backbone: Vgg  # type: ignore[assignment]

    def __init__(self, side: int = 300, *, pretrained: bool = True) -> None:
        super().__init__()
        parts = SSDFeatureExtractorVGG(vgg.make_layers(vgg.cfgs["D"]), highres=False)
        self.backbone, self.scale, self.extra = Vgg(parts), parts.scale_weight, parts.extra[1:]
        self.weights = _load_vgg(self.backbone) if pretrained else ""

        cells = [(side // 4 + 1) // 2]
        cells.append(cells[0] // 2)
        for block in self.extra:
            shrink = block[2]
            if cells[-1] < 3:
                # Under 300 pixels, the last maps are smaller than their kernels.
                shrink.padding = (1, 1)
            cells.append((cells[-1] + 2 * shrink.padding[0] - 3) // shrink.stride[0] + 1)
        generator = DefaultBoxGenerator(ASPECTS, scales=[each / side for each in ANCHOR_PIXELS])
        picture = ImageList(torch.empty(side, side), [(side, side)])
        (edges,) = generator(picture, [torch.empty(each, each) for each in cells])
        center, size = box_convert(edges / side, "xyxy", "cxcywh").chunk(2, dim=1)
        self.anchors = nn.Buffer(torch.cat([2 * center - 1, size], dim=1))
        self.head = SSDHead(CHANNELS, generator.num_anchors_per_location(), num_classes=2)
        # Starting from the default boxes, nearly all background, spares a short schedule much.
        for name, parameter in self.head.named_parameters():
            if name.endswith("weight"):
                nn.init.normal_(parameter, std=0.001)
            elif name.startswith("classification"):
                nn.init.constant_(parameter[1::2], -3)

    @property
    def early(self) -> nn.Module:  # type: ignore[override]
        return self.backbone.early

    def late(self, conv4_3: Tensor) -> tuple[Tensor, Tensor]:
        """By default box: (B, A, 2) logits of background and object, and (B, A, 4) offsets."""
        return self._heads(self.backbone.stages(conv4_3))

    def decode(self, stages: list[Tensor]) -> Tensor:
        return self.candidates(*self._heads(stages))

    def candidates(self, logits: Tensor, offsets: Tensor) -> Tensor:
        """(B, A, 5): a confidence, then left, top, right and bottom from -1 to 1."""
        (center, half), (shift, growth) = self.anchors.chunk(2, dim=1), offsets.chunk(2, dim=2)
        center = center + 2 * half * shift * OFFSET_UNITS[0]
        half = half * (growth * OFFSET_UNITS[1]).clamp(max=4).exp()
        return torch.cat([logits.softmax(dim=2)[..., 1:], center - half, center + half], dim=2)

    def _heads(self, stages: list[Tensor]) -> tuple[Tensor, Tensor]:
        conv4_3, fc7 = stages
        maps = [self.scale.view(-1, 1, 1) * functional.normalize(conv4_3), fc7]
        for block in self.extra:
            maps.append(block(maps[-1]))
        outputs = self.head(maps)
        return outputs["cls_logits"].float(), outputs["bbox_regression"].float()


def multibox_loss(logits: Tensor, offsets: Tensor, anchors: Tensor, boxes: Tensor) -> Tensor:
    """`boxes` (B, M, 4) are padded with boxes of no size.

    It is torchvision's loss for a whole batch at once, but for one thing. There, a photo with no
    box has no hard negatives and teaches nothing; here it has as many as the batch's mean.
    """
    present = boxes[..., 2:].amin(dim=2, keepdim=True) > 0
    overlaps = box_iou(_edges(boxes).flatten(0, 1), _edges(anchors)).view(*boxes.shape[:2], -1)
    # However odd its shape, a box has the default box that fits it best.
    overlaps = overlaps.scatter(2, overlaps.argmax(dim=2, keepdim=True), 1.0) * present
    overlap, owner = overlaps.max(dim=1)
    positive = overlap >= SAME_OBJECT

    center, half = boxes.gather(1, owner[..., None].expand(-1, -1, 4)).chunk(2, dim=2)
    shift = (center - anchors[:, :2]) / (2 * anchors[:, 2:]) / OFFSET_UNITS[0]
    growth = (half.clamp(min=1e-6) / anchors[:, 2:]).log() / OFFSET_UNITS[1]
    misfit = functional.smooth_l1_loss(offsets, torch.cat([shift, growth], 2), reduction="none")

    entropy = functional.cross_entropy(logits.mT, positive.long(), reduction="none")
    counts = positive.sum(dim=1, keepdim=True).float()
    quota = NEGATIVES_PER_POSITIVE * counts.where(counts > 0, counts.mean().clamp(min=1))
    rank = entropy.masked_fill(positive, -1).argsort(dim=1, descending=True).argsort(dim=1)
    counted = positive | (rank < quota)
    total: Tensor = (entropy * counted).sum() + (misfit.sum(dim=2) * positive).sum()
    return total.div(counts.sum().clamp(min=len(boxes)))


def _edges(boxes: Tensor) -> Tensor:
    center, half = boxes.chunk(2, dim=-1)
    return torch.cat([center - half, center + half], dim=-1)


def _load_vgg(backbone: Vgg) -> str:
    """VGG-16's convolutions, then its first two dense layers, subsampled as SSD's authors did."""
    public = Backbone(VGG_16)
    *layers, fc6, fc7 = (
        dict(each.state_dict()) for each in public.body.modules() if isinstance(each, nn.Conv2d)
    )
    # With 9 of 49 inputs left, and 1 of 4, the weights grow so that their sums vary as before.
    fc6 = {"weight": fc6["weight"][::4, :, ::3, ::3] * 7 / 3, "bias": fc6["bias"][::4]}
    fc7 = {"weight": fc7["weight"][::4, ::4] * 2, "bias": fc7["bias"][::4]}
    convolutions = (each for each in backbone.modules() if isinstance(each, nn.Conv2d))
    for convolution, state in zip(convolutions, [*layers, fc6, fc7], strict=True):
        convolution.load_state_dict(state)
    return public.weights
