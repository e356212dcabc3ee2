"""Center loss (Wen et al., 2016), which draws each photo's features to the center of its class."""

import torch
from torch import Tensor, nn
from torch.nn import functional

CENTER_RATE = 0.5


class CenterLoss(nn.Module):
    """The centers are no parameters: each training batch moves them by a rule of their own."""

    centers: Tensor

    def __init__(self, classes: int, width: int) -> None:
        super().__init__()
        self.register_buffer("centers", torch.zeros(classes, width))

    def forward(self, features: Tensor, classes: Tensor) -> Tensor:
        """Half the mean squared distance of (B, width) features from the centers as they were."""
        offsets = self.centers[classes] - features.float()
        if self.training:
            # A product adds up in the same order every time, on a graphics card too.
            with torch.no_grad(), torch.autocast(features.device.type, enabled=False):
                members = functional.one_hot(classes, len(self.centers)).T.float()
                self.centers -= CENTER_RATE * (members @ offsets) / (1 + members.sum(1, True))
        return offsets.square().sum(dim=1).mean() / 2
