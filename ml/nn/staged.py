"""Networks that read the stages of a backbone, and can tell from them that a photo is strange."""

from abc import abstractmethod
from collections.abc import Iterable

import torch
from torch import Tensor, nn

from ml.nn.backbone import Backbone


class Staged(nn.Module):
    backbone: Backbone

    def forward(self, photos: Tensor) -> Tensor:
        """(B, 3, H, W) sRGB from 0 to 1, to what `decode` gives."""
        return self.decode(self.backbone(photos))

    @abstractmethod
    def decode(self, stages: list[Tensor]) -> Tensor: ...


class Watchful(nn.Module):
    """A trained network that also says how strange a photo is beside some typical ones."""

    def __init__(self, network: Staged, typical: Iterable[Tensor]) -> None:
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
