"""SegNet: VGG-16, and its mirror image, which puts each maximum back where pooling found it."""

from torch import Tensor, nn
from torch.nn import functional

from ml.nn.backbone import Backbone
from ml.nn.segtongue import convolution
from ml.nn.weights import VGG_16


class SegNet(nn.Module):
    """The encoder has VGG-16's pretrained filters, each followed by a batch norm of its own."""

    def __init__(self) -> None:
        super().__init__()
        self.backbone = vgg_16()
        self.norms, self.decoder = nn.ModuleList(), nn.ModuleList()
        for layer in self.backbone.body.features:
            if isinstance(layer, nn.Conv2d):
                before, after = layer.in_channels, layer.out_channels
                self.norms.append(nn.BatchNorm2d(after))
                if self.decoder:
                    self.decoder.insert(0, convolution(after, before, 3))
                else:
                    self.decoder.append(nn.Conv2d(after, 1, 3, padding=1))
            elif isinstance(layer, nn.MaxPool2d):
                self.decoder.insert(0, nn.MaxUnpool2d(2))

    def forward(self, photos: Tensor) -> Tensor:
        """(B, 3, H, W) sRGB from 0 to 1, to (B, 1, H, W) logits. 32 divides H and W."""
        features: Tensor = self.backbone.standardized(photos)
        norms, places = iter(self.norms), []
        for layer in self.backbone.body.features:
            if isinstance(layer, nn.Conv2d):
                features = next(norms)(layer(features)).relu_()
            elif isinstance(layer, nn.MaxPool2d):
                features, where = functional.max_pool2d(features, 2, return_indices=True)
                places.append(where)
        for layer in self.decoder:
            unpools = isinstance(layer, nn.MaxUnpool2d)
            features = layer(features, places.pop()) if unpools else layer(features)
        return features


def vgg_16() -> Backbone:
    """Its convolutions alone. The dense layers, which timm keeps, hold 120 million weights."""
    backbone = Backbone(VGG_16)
    backbone.body.pre_logits = nn.Identity()
    return backbone
