"""How well one linear layer on a frozen backbone marks what readers drew."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ml.answers import Boxes, Mask
from ml.dataset.samples import Example, Pixels, Prediction
from ml.nn.backbone import Backbone
from ml.nn.weights import CONVNEXT
from ml.nn.windows import Window, bounds, mask_on

SIDE = 160
CELLS = SIDE // 8
MASK_CONTEXT = 1.5
PENALTY = 0.01


@dataclass(frozen=True, slots=True)
class Crop:
    """The part of a photo that a recipe looks at closely. `example` has a (CELLS, CELLS) mask."""

    picture: Pixels
    example: Example

    @classmethod
    def of(cls, example: Example) -> Self:
        sample, pixels = example.sample, example.sample.pixels()
        whole = Window.whole(pixels)
        if isinstance(example.label, Mask):
            inside = mask_on(pixels, example.label, sample.photo)
            window = (Window.around(inside) or whole).grown(MASK_CONTEXT, whole)
        else:
            inside = np.zeros(pixels.shape[:2], dtype=bool)
            for box in example.label_as(Boxes).boxes:
                inside[Window.of(box).slices] = True
            window = bounds(sample, pixels) or whole
        cells = Mask.from_array(window.cut(inside * np.uint8(255), CELLS) > 127)
        return cls(window.cut(pixels, SIDE), Example(sample, cells))


def probe(backbone: Path | None, train: Iterable[Crop], unseen: Sequence[Crop]) -> list[Prediction]:
    """Fit ridge regression to every cell of the training crops, and give the others' masks."""
    network = Backbone(CONVNEXT, backbone).eval()
    moments = torch.zeros((), dtype=torch.float64)
    for crop in train:
        inside = torch.from_numpy(crop.example.label_as(Mask).to_array()).reshape(-1, 1)
        rows = torch.cat([_cell_features(network, crop), inside * 2.0 - 1], dim=1)
        moments = moments + (rows.T @ rows).double()
    gram, wanted = moments[:-1, :-1], moments[:-1, -1]
    # Each feature is held back in proportion to its spread, so that no backbone wins by its scale.
    spread = gram.diagonal() - gram[0].square() / gram[0, 0]
    weights = torch.linalg.solve(gram + torch.diag(PENALTY * spread + 1e-3), wanted).float()
    found = ((_cell_features(network, crop) @ weights > 0).view(CELLS, CELLS) for crop in unseen)
    return [Prediction(Mask.from_array(cells.numpy()), 1.0) for cells in found]


@torch.no_grad()
def _cell_features(network: Backbone, crop: Crop) -> Tensor:
    """(CELLS × CELLS, 1 + C): a one, then every stage but the first, row by row."""
    stages = network(torch.from_numpy(crop.picture).permute(2, 0, 1)[None] / 255)[1:]
    cells = torch.cat([functional.interpolate(s, CELLS, mode="bilinear") for s in stages], dim=1)
    return functional.pad(cells[0].flatten(1).T, (1, 0), value=1.0)
