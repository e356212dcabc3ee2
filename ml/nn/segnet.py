"""SegNet: VGG-16, and its mirror image, which puts each maximum back where pooling found it."""

from torch import Tensor, nn
from torch.nn import functional

from ml.nn.segtongue import convolution


class SegNet(nn.Module):
    """`vgg` is the convolutional part of a VGG, whose filters the encoder takes over."""

    def __init__(self, vgg: nn.Sequential) -> None:
        super().__init__()
        self.encoder, self.decoder = nn.ModuleList(), nn.ModuleList()
        down, up = nn.Sequential(), nn.Sequential()
        for layer in vgg:
            if isinstance(layer, nn.Conv2d):
                before, after = layer.in_channels, layer.out_channels
                first = not self.encoder and not down
                up.insert(
                    0, nn.Conv2d(after, 1, 3, padding=1) if first else convolution(after, before, 3)
                )
                down.append(nn.Sequential(layer, nn.BatchNorm2d(after), nn.ReLU(inplace=True)))
            elif isinstance(layer, nn.MaxPool2d):
                self.encoder.append(down)
                self.decoder.insert(0, up)
                down, up = nn.Sequential(), nn.Sequential()

    def forward(self, features: Tensor) -> Tensor:
        """(B, 3, H, W) standardized photos, to (B, 1, H, W) logits. 32 divides H and W."""
        places = []
        for block in self.encoder:
            features, where = functional.max_pool2d(block(features), 2, return_indices=True)
            places.append(where)
        for block in self.decoder:
            features = block(functional.max_unpool2d(features, places.pop(), 2))
        return features
