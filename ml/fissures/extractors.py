"""The networks that classify a tongue (G) or its fissured region (L), and give its features."""

from dataclasses import dataclass
from enum import StrEnum

import torch
from torch import Tensor, nn
from torch.nn import functional

from ml.classical.rows import Floats, Numbers
from ml.fissures.regimes import Cell, Course
from ml.nn.backbone import Backbone
from ml.nn.canvases import Deck
from ml.nn.loop import optimize
from ml.nn.tonguenet import TongueNet
from ml.nn.views import Halves, Pictures, Views, views_for
from ml.nn.weights import INCEPTION_V3, RESNET_18
from ml.progress import Progress, Watch

MOST_TO_SETTLE_ON = 512
SETTLING_BATCH = 32


class Scope(StrEnum):
    GLOBAL = "G"
    LOCAL = "L"


class Family(StrEnum):
    TONGUENET = "TongueNet"
    RESNET = "ResNet18"
    INCEPTION = "InceptionV3"


BLOCKS = {Scope.GLOBAL: 7, Scope.LOCAL: 8}
STOCK = {Family.RESNET: (RESNET_18, "layer4"), Family.INCEPTION: (INCEPTION_V3, "Mixed_7c")}
"""The public weights, and the first layer of the late half."""


class Stock(Halves):
    def __init__(self, family: Family, classes: int, dropout: float) -> None:
        super().__init__()
        name, first_late = STOCK[family]
        public = Backbone(name)
        layers = dict(public.body.named_children())
        cut = list(layers).index(first_late)
        whole = nn.Sequential(public.standardized, *layers.values())
        self.early, self.describe = whole[: cut + 1], whole[cut + 1 :]
        self.classify = nn.Sequential(
            nn.Dropout(dropout), nn.Linear(public.body.num_features, classes)
        )
        self.weights = public.weights

    def late(self, maps: Tensor) -> tuple[Tensor, Tensor]:
        features = self.describe(maps)
        return self.classify(features), features


@dataclass(frozen=True, slots=True)
class Extractor:
    """A trained network, with the probabilities and the features of all its unchanged pictures."""

    network: TongueNet | Stock
    probabilities: Floats
    features: Floats


@dataclass(frozen=True, slots=True)
class Lessons:
    """The first pictures are those to learn from: one for each of `classes`, from 0 to `count`."""

    scope: Scope
    pictures: Pictures
    classes: Numbers
    count: int

    def train(
        self,
        family: Family,
        course: Course,
        cell: Cell,
        seed: int,
        progress: Progress,
        watch: Watch | None = None,
    ) -> Extractor:
        torch.manual_seed(seed)
        network = (
            TongueNet(self.count, self.pictures.side, BLOCKS[self.scope], cell.dropout)
            if family is Family.TONGUENET
            else Stock(family, self.count, cell.dropout)
        )
        photos, device = len(self.classes), self.pictures.device
        views = views_for(network, self.pictures, course.freezing.copies(photos), seed)
        classes, deck = torch.as_tensor(self.classes, device=device), Deck(photos, device)

        def loss(step: int, count: int) -> Tensor:
            chosen = deck.deal(count)
            logits, _ = network.late(views.draw(network, chosen)[0])
            return functional.cross_entropy(logits, classes[chosen])

        optimize(network, loss, course.schedule(cell, photos), progress, watch=watch)
        _settle(network, views, photos)
        blocks = views.outputs(network, range(self.pictures.count))
        logits, features = (torch.cat(each).double().cpu() for each in zip(*blocks, strict=True))
        return Extractor(network, logits.softmax(dim=1).numpy(), features.numpy())


def _settle(network: Halves, views: Views, photos: int) -> None:
    """Take batch norm's statistics again with dropout off, which is how the network will answer.

    Dropout widens what the next block sees, and over TongueNet's eight blocks the error adds up.
    """
    for layer in network.modules():
        if isinstance(layer, nn.BatchNorm2d) and layer.weight.requires_grad:
            layer.reset_running_stats()
            layer.momentum = None
            layer.train()
    deck = Deck(photos, views.pictures.device)
    with torch.no_grad():
        for _ in range(0, min(photos, MOST_TO_SETTLE_ON), SETTLING_BATCH):
            network.late(views.plain(network, deck.deal(SETTLING_BATCH)).float())
    network.eval()
