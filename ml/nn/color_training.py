"""Training a color classifier on a balanced subset, with its snapshot picked on validation."""

from copy import deepcopy
from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ml.classical.rows import Floats, Numbers
from ml.messages import Diverged
from ml.nn import augment
from ml.nn.canvases import Deck
from ml.nn.color_network import ColorNetwork, Trunk
from ml.nn.loop import Validation, optimize
from ml.nn.schedule import Schedule
from ml.nn.views import BLOCK, FrozenViews, Pictures, Views
from ml.progress import Progress, Watch

DEGREES = 30
FROZEN_COPIES = 3


class TurnedPictures(Pictures):
    """Half are turned and half are mirrored. Light stays as it is: pale and dark are classes."""

    def changed(self, chosen: Tensor) -> tuple[Tensor, Tensor]:
        whole = augment.whole(len(chosen), self.device)
        turned, upright = (augment.frames(whole, 0, 0, degrees) for degrees in (DEGREES, 0))
        frames = torch.where(augment.chance(whole, 0.5, 1, 1), turned, upright)
        return self._through(chosen, frames), frames


@dataclass(frozen=True, slots=True)
class Subset:
    """Pictures to learn from, as many of each class. `copies` repeat some of the `originals`."""

    originals: Numbers
    copies: Numbers

    @classmethod
    def balanced(cls, rows: Numbers, classes: Numbers, each: int, seed: int) -> Self:
        """`classes` is of all pictures. With one seed, a smaller subset lies within a larger."""
        shuffled = np.random.default_rng(seed).permutation(rows)
        by_class = [shuffled[classes[shuffled] == number] for number in np.unique(classes[rows])]
        originals = [own[:each] for own in by_class]
        copies = [np.resize(own, each - len(own)) for own in originals]
        return cls(np.concatenate(originals), np.concatenate(copies))

    @property
    def rows(self) -> Numbers:
        return np.concatenate([self.originals, self.copies])


@dataclass(frozen=True, slots=True)
class Snapshots:
    """The network is scored on the pictures `rows` `every` so many steps, and its best is kept."""

    rows: Numbers
    every: int
    patience: int | None = None
    watch: Watch | None = None


class ColorLessons:
    """One trunk and one set of pictures, from which any number of classifiers can be trained."""

    def __init__(self, trunk: Trunk, pictures: Pictures, classes: Numbers, seed: int) -> None:
        self.trunk, self.device = trunk, pictures.device
        self.classes = torch.as_tensor(classes, device=self.device)
        frozen = trunk.frozen
        self.views = (
            FrozenViews(pictures, trunk, FROZEN_COPIES, seed) if frozen else Views(pictures)
        )

    def train(
        self,
        subset: Subset,
        weight: float,
        schedule: Schedule,
        snapshots: Snapshots | None,
        progress: Progress,
        watch: Watch | None = None,
    ) -> ColorNetwork:
        trunk = self.trunk if self.trunk.frozen else deepcopy(self.trunk)
        network = ColorNetwork(trunk, int(self.classes.max()) + 1)
        self.views.prepare(network)
        rows = torch.as_tensor(subset.rows, device=self.device)
        deck = Deck(len(rows), self.device)

        def loss(step: int, count: int) -> Tensor:
            chosen = rows[deck.deal(count)]
            logits, features = network.late(self.views.draw(network, chosen)[0])
            return network.loss(logits, features, self.classes[chosen], weight)

        validation = None
        if snapshots:
            validation = self._validation(network, weight, snapshots)
        try:
            optimize(network, loss, schedule, progress, validation=validation, watch=watch)
        except Diverged as error:
            raise Diverged(
                "With λ = {weight}, the loss grew past all bounds at step {step}.",
                weight=weight,
                step=error.message.values["step"],
            ) from error
        return network

    def outputs(self, network: ColorNetwork, rows: Numbers) -> tuple[Floats, Floats]:
        """The probabilities and the features of unchanged pictures."""
        logits, features = self._outputs(network, rows)
        return logits.double().softmax(dim=1).cpu().numpy(), features.double().cpu().numpy()

    def features(self, network: ColorNetwork, subset: Subset) -> Floats:
        """For each of the subset's rows. The copies are turned and mirrored."""
        features = [self._outputs(network, subset.originals)[1]]
        with torch.no_grad():
            for start in range(0, len(subset.copies), BLOCK):
                chosen = torch.as_tensor(subset.copies[start : start + BLOCK], device=self.device)
                features.append(network.late(self.views.draw(network, chosen)[0])[1])
        return torch.cat(features).double().cpu().numpy()

    def _outputs(self, network: ColorNetwork, rows: Numbers) -> tuple[Tensor, Tensor]:
        logits, features = zip(*self.views.outputs(network, rows.tolist()), strict=True)
        return torch.cat(logits), torch.cat(features)

    def _validation(self, network: ColorNetwork, weight: float, snapshots: Snapshots) -> Validation:
        classes = self.classes[snapshots.rows]

        def score() -> tuple[float, float]:
            logits, features = self._outputs(network, snapshots.rows)
            loss = network.loss(logits, features, classes, weight)
            # Center loss is also low where all the features have shrunk to nothing.
            return -functional.cross_entropy(logits, classes).item(), loss.item()

        return Validation(score, snapshots.every, snapshots.patience, snapshots.watch)
