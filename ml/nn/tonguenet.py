"""TongueNet: LeNet with batch norm and dropout, and as many blocks as a search finds best."""

from torch import Tensor, nn

from ml.nn.views import Halves

WIDTHS = (8, 16, 16, 24, 32, 32, 32, 40)
"""The paper gives none. With these, InceptionV3 has 415 times the parameters of eight blocks."""
LARGE_KERNELS = 2
FEATURES = 128


class TongueNet(Halves):
    weights = ""
    """It starts from no public ones."""

    def __init__(self, classes: int, side: int, blocks: int, dropout: float) -> None:
        super().__init__()
        self.early = nn.Sequential()
        before = 3
        for depth, width in enumerate(WIDTHS[:blocks]):
            kernel = 5 if depth < LARGE_KERNELS else 3
            self.early.append(
                nn.Sequential(
                    nn.Conv2d(before, width, kernel, padding=kernel // 2, bias=False),
                    nn.BatchNorm2d(width),
                    nn.ReLU(inplace=True),
                    # A picture under 256 pixels is down to one before the eighth block.
                    nn.MaxPool2d(2, ceil_mode=side == 1),
                    nn.Dropout(dropout),
                )
            )
            before, side = width, max(side // 2, 1)
        self.describe = nn.Sequential(
            nn.Flatten(), nn.Linear(before * side**2, FEATURES), nn.ReLU()
        )
        self.classify = nn.Sequential(nn.Dropout(dropout), nn.Linear(FEATURES, classes))

    def late(self, maps: Tensor) -> tuple[Tensor, Tensor]:
        """(B, classes) logits, and the (B, 128) features from which they come."""
        features = self.describe(maps)
        return self.classify(features), features
