"""Training SSD300 to find the fissured region, and asking it."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, Self

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from ml.answers import Boxes
from ml.dataset.samples import Example, Sample
from ml.evaluation.detection import Detection
from ml.fissures.regimes import DetectorRegime
from ml.fissures.suppression import suppress
from ml.fissures.tongues import read_tongues
from ml.nn.canvases import Deck
from ml.nn.detector import boxes_in_view
from ml.nn.export import to_onnx
from ml.nn.letterbox import square_around
from ml.nn.loop import optimize
from ml.nn.ssd import Ssd, multibox_loss
from ml.nn.staged import Watchful
from ml.nn.views import Pictures, Views, views_for
from ml.nn.windows import Window
from ml.progress import Progress, Stage, Watch

READING = 0.05


@dataclass(frozen=True, slots=True)
class Finder:
    """A trained SSD, the pictures that it learned from, and its settings as JSON."""

    network: Ssd
    pictures: Pictures
    settings: dict[str, Any]

    @classmethod
    def train(
        cls,
        examples: Sequence[Example],
        regime: DetectorRegime,
        seed: int,
        device: str,
        progress: Progress,
        watch: Watch | None = None,
    ) -> Self:
        torch.manual_seed(seed)
        network = Ssd(regime.side)
        samples = [example.sample for example in examples]
        pictures, regions = read_tongues(samples, regime.side, device, Stage(progress, 0, READING))
        labels = [_on_picture(*each) for each in zip(examples, regions, strict=True)]
        boxes = pad_sequence(labels, batch_first=True).to(device)
        copies = regime.freezing.copies(len(examples))
        views, deck = views_for(network, pictures, copies, seed), Deck(len(examples), device)

        def loss(step: int, count: int) -> Tensor:
            chosen = deck.deal(count)
            features, frames = views.draw(network, chosen)
            logits, offsets = network.late(features)
            with torch.autocast(logits.device.type, enabled=False):
                shown = boxes_in_view(boxes[chosen], frames)
                return multibox_loss(logits, offsets, network.anchors, shown)

        schedule = regime.schedule(len(examples))
        optimize(network, loss, schedule, Stage(progress, READING, 1), watch=watch)
        plan = {"weights": network.weights, "side": regime.side, "frozen_copies": copies}
        return cls(network, pictures, plan | asdict(schedule))

    def detect(self, samples: Sequence[Sample], progress: Progress) -> list[list[Detection]]:
        pictures, regions = read_tongues(
            samples, self.pictures.side, self.pictures.device, progress
        )
        blocks = Views(pictures).outputs(self.network, range(len(samples)))
        found = (each for block in blocks for each in self.network.candidates(*block).cpu().numpy())
        return [suppress(*each) for each in zip(found, regions, strict=True)]

    def to_onnx(self) -> bytes:
        """Gives a picture's candidates and its strangeness. Moves the network to the CPU."""
        deck = Deck(self.pictures.count, self.pictures.device)
        typical = (self.pictures.changed(deck.deal(8))[0] for _ in range(6))
        watchful = Watchful(self.network, typical)
        return to_onnx(watchful, self.pictures.side, ["candidates", "strangeness"])


def _on_picture(example: Example, region: Window) -> Tensor:
    """(M, 4) centers and half sizes, cut off at the region. A box outside it is not seen."""
    parts = (Window.of(box).grown(1, region) for box in example.label_as(Boxes).boxes)
    seen = [part.on(square_around(region)) for part in parts if min(part.width, part.height) > 0]
    return torch.tensor(seen or [(0, 0, 0, 0)], dtype=torch.float32)
