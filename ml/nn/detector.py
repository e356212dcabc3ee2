"""An anchor-free detector: each cell says whether it is a box's center, and where its edges are."""

from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from ml.answers import Boxes
from ml.dataset.samples import Example
from ml.nn import augment
from ml.nn.canvases import Canvases, Deck
from ml.nn.pyramid import Pyramid
from ml.nn.windows import Window, bounds

STRIDE = 8
CONTEXT = 1.4
UNBOUNDED_SHARE = 0.25
"""How often a photo with a `within` mask is shown whole, as it is where no mask is at hand."""


class Detector(Pyramid):
    def __init__(self, backbone: Path | None = None) -> None:
        super().__init__(outputs=5, stride=STRIDE, backbone=backbone)
        nn.init.normal_(self.head.weight, std=0.01)
        # Nearly every cell is background, and a typical box is a third of the picture.
        self.head.bias = nn.Parameter(torch.tensor([-4.0, -1.2, -1.2, -1.2, -1.2]))

    def decode(self, stages: list[Tensor]) -> Tensor:
        """(B, 5, H / 8, W / 8): a logit, then left, top, right and bottom, from -1 to 1."""
        logit, before, after = super().decode(stages).float().tensor_split([1, 3], dim=1)
        cells = _cells(logit)
        return torch.cat([logit, cells - before.exp(), cells + after.exp()], dim=1)


def _cells(like: Tensor) -> Tensor:
    """(2, H, W) x and y of each cell's center."""
    down, across = ((torch.arange(n, device=like.device) * 2 + 1) / n - 1 for n in like.shape[2:])
    return torch.stack(torch.meshgrid(across, down, indexing="xy"))


class BoxLessons:
    def __init__(self, count: int, most_boxes: int, side: int, margin: float, device: str) -> None:
        self.side, self.margin = side, margin
        self.canvas_side = side * 5 // 4
        # Each photo has two canvases: whole at an even index, and around its mask at the next.
        self.canvases = Canvases(2 * count, self.canvas_side, 3, device)
        self.windows = torch.empty(2 * count, 4, device=device)
        self.boxes = torch.zeros(2 * count, most_boxes, 4, device=device)
        self.deck = Deck(count, device)

    def add(self, index: int, example: Example) -> None:
        pixels = example.sample.pixels()
        whole = Window.whole(pixels)
        boxes = [Window.of(box) for box in example.label_as(Boxes).boxes]
        for slot, region in enumerate((whole, bounds(example.sample, pixels) or whole), 2 * index):
            canvas = region.grown(CONTEXT, whole)
            self.canvases[slot] = canvas.cut(pixels, self.canvas_side)
            self.windows[slot] = torch.tensor(region.grown(self.margin, whole).on(canvas))
            if boxes:
                self.boxes[slot, : len(boxes)] = torch.tensor([box.on(canvas) for box in boxes])

    def loss(self, network: nn.Module, step: int, count: int) -> Tensor:
        views, boxes = self._draw(count)
        outputs = network(views)
        with torch.autocast(outputs.device.type, enabled=False):
            return box_loss(outputs, boxes)

    def typical(self, count: int) -> Tensor:
        return self._draw(count)[0]

    def _draw(self, count: int) -> tuple[Tensor, Tensor]:
        photos = self.deck.deal(count)
        chosen = 2 * photos + augment.chance(photos, 1 - UNBOUNDED_SHARE)
        frames = augment.frames(self.windows[chosen], zoom=0.15, shift=0.12, degrees=8)
        views = augment.expose(self.canvases.views(chosen, frames, self.side), 0.25)
        with torch.autocast(frames.device.type, enabled=False):
            boxes = boxes_in_view(self.boxes[chosen], frames)
        return views.contiguous(memory_format=torch.channels_last), boxes


def boxes_in_view(boxes: Tensor, frames: Tensor) -> Tensor:
    """(B, M, 4) centers and half sizes on the canvases, to the same in the views."""
    back = torch.linalg.inv_ex(frames[:, :, :2]).inverse.mT
    center = (boxes[..., :2] - frames[:, None, :, 2]) @ back
    # What a box holds is rounder than the box, so it is turned as an ellipse.
    half = (boxes[..., 2:].square() @ back.square()).sqrt()
    return torch.cat([center, half], dim=2)


def box_loss(outputs: Tensor, boxes: Tensor) -> Tensor:
    """Quality focal loss on a bell around each center, and generalized IoU under the bell.

    `boxes` (B, M, 4) are centers and half sizes, padded with boxes of no size.
    """
    logits, edges = outputs[:, 0].flatten(1), outputs[:, 1:].flatten(2).mT
    center, half = boxes.chunk(2, dim=2)
    present = (half.amin(dim=2) > 0) & (center.abs().amax(dim=2) < 1)
    cells = _cells(outputs).flatten(1).T
    width = (half / 2.5).clamp(min=1 / outputs.shape[-1])
    bells = (-((cells - center[:, :, None]) / width[:, :, None]).square().sum(dim=3) / 2).exp()
    bells = bells / bells.amax(dim=2, keepdim=True).clamp(min=1e-6) * present[..., None]
    heat, owner = bells.max(dim=1)
    mass = bells.sum(dim=2).clamp(min=1).gather(1, owner)

    entropy = functional.binary_cross_entropy_with_logits(logits, heat, reduction="none")
    finding = (entropy * (logits.sigmoid() - heat).square()).sum() / heat.sum().clamp(min=10)
    corners = torch.cat([center - half, center + half], dim=2).clamp(-1, 1)
    wanted = corners.gather(1, owner[..., None].expand(-1, -1, 4))
    misfit = 1 - generalized_iou(edges, wanted)
    return 2 * finding + (misfit * heat / mass).sum() / present.sum().clamp(min=1)


def generalized_iou(a: Tensor, b: Tensor) -> Tensor:
    """Of (..., 4) edges, pair by pair. torchvision's makes a graphics card wait for the host."""
    lower, upper = torch.minimum(a, b), torch.maximum(a, b)
    shared = _area(upper[..., :2], lower[..., 2:])
    hull = _area(lower[..., :2], upper[..., 2:])
    union = _area(a[..., :2], a[..., 2:]) + _area(b[..., :2], b[..., 2:]) - shared
    return shared / (union + 1e-7) - (hull - union) / (hull + 1e-7)


def _area(corner: Tensor, opposite: Tensor) -> Tensor:
    width, height = (opposite - corner).clamp(min=0).unbind(dim=-1)
    return width * height
