"""The default for boxes: a light anchor-free detector, on the region that bounds the question."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from ml.answers import Box, Boxes
from ml.dataset.samples import Prediction, Sample
from ml.evaluation.detection import LEAST_CONFIDENCE
from ml.nn.windows import Window, bounds
from ml.recipes.contract import Budget, Task
from ml.recipes.labels import count_boxes
from ml.recipes.network_recipe import Lessons, NetworkRecipe, fitting_side, largest_side
from ml.recipes.trust import trust_in

if TYPE_CHECKING:
    from ml.nn.pyramid import Pyramid

LARGEST_SIDE = {Budget.QUICK: 192, Budget.STANDARD: 224, Budget.FULL: 384}
MARGIN = 1.1
LEAST_VOTE = 0.05
SAME_BOX = 0.5

Floats = NDArray[np.float32]


class LightBoxes(NetworkRecipe):
    @classmethod
    def plan(cls, task: Task) -> dict[str, Any]:
        counts = count_boxes(task.target.key, task.train)
        some = [example.sample for example in task.train[:: len(counts) // 8 + 1]]
        regions = [region for sample in some if (region := bounds(sample, sample.pixels()))]
        span = max((max(region.width, region.height) for region in regions), default=0)
        return {
            "side": fitting_side(span / 2, 128, largest_side(task, LARGEST_SIDE)),
            "most_boxes": max(counts),
        }

    @classmethod
    def build(cls, task: Task, plan: Mapping[str, Any]) -> "tuple[Pyramid, Lessons]":
        from ml.nn.detector import BoxLessons, Detector

        return Detector(task.backbone), BoxLessons(
            len(task.train), plan["most_boxes"], plan["side"], MARGIN, task.device
        )

    def predict(self, samples: Sequence[Sample]) -> list[Prediction]:
        return [self._predict(sample) for sample in samples]

    def _predict(self, sample: Sample) -> Prediction:
        pixels = sample.pixels()
        if not (region := bounds(sample, pixels)):
            return Prediction(Boxes(()), 0.0)
        window = region.grown(MARGIN, Window.whole(pixels))
        grid, strangeness = self.network(window.cut(pixels, self.settings["side"]))
        if not (trust := trust_in(float(strangeness))):
            return Prediction(Boxes(()), 0.0)
        cells = grid.reshape(5, -1)
        beliefs, edges = expit(cells[0]), cells[1:].T.clip(-1, 1) + 1
        boxes: list[Box] = []
        confidences: list[float] = []
        for merged, confidence in merge_votes(edges, beliefs):
            boxes.append(_rounded(window.from_square(Window(*merged.tolist()), side=2)))
            confidences.append(confidence)
        # The answer is as sure as its weakest box, or as the absence of any.
        overall = trust * min(confidences, default=1 - float(beliefs.max()))
        return Prediction(Boxes(tuple(boxes)), overall, tuple(confidences))


def merge_votes(edges: Floats, beliefs: Floats) -> Iterator[tuple[Floats, float]]:
    """Cells that name one box average their (N, 4) edges. Yields the surest box first."""
    voting = beliefs > LEAST_VOTE
    edges, beliefs = edges[voting], beliefs[voting]
    while len(beliefs) and beliefs[best := beliefs.argmax()] >= LEAST_CONFIDENCE:
        areas = (edges[:, 2:] - edges[:, :2]).prod(axis=1)
        corner = np.maximum(edges[:, :2], edges[best, :2])
        shared = (np.minimum(edges[:, 2:], edges[best, 2:]) - corner).clip(0).prod(axis=1)
        agreeing = shared >= SAME_BOX * (areas + areas[best] - shared)
        merged = np.average(edges[agreeing], axis=0, weights=beliefs[agreeing] ** 2)
        yield merged, float(beliefs[best])
        # A box that lies mostly inside this one, or around it, is the same finding.
        others = shared < SAME_BOX * np.minimum(areas, areas[best])
        edges, beliefs = edges[others], beliefs[others]


def _rounded(window: Window) -> Box:
    """In whole pixels, at least one each way, and never past the window's own whole pixels."""
    left, top = int(window.left), int(window.top)
    return Box(left, top, max(1, round(window.right) - left), max(1, round(window.bottom) - top))
