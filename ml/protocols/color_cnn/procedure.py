"""Train every cell of the grid, and the best method once more for the test patients."""

from collections.abc import Iterator
from dataclasses import asdict, replace
from functools import cached_property, partial
from statistics import mode

import numpy as np
import torch

from ml.classical.rows import Numbers
from ml.evaluation.arms import Arm, choices
from ml.evaluation.folds import Folding, draw_folds, pick
from ml.evaluation.metrics import class_numbers
from ml.messages import Message, Refusal
from ml.nn.center_loss import CENTER_RATE
from ml.nn.color_network import FEATURES, Trunk
from ml.nn.color_training import ColorLessons, Snapshots, Subset, TurnedPictures
from ml.nn.letterbox import Letterbox
from ml.nn.weights import ALEXNET, identify, weights_file
from ml.protocols.cohort import Cohort
from ml.protocols.color_cnn import heads
from ml.protocols.color_cnn.comparison import Comparison
from ml.protocols.color_cnn.grid import (
    CONTENDERS,
    LAMBDAS,
    NETWORKS,
    SIZES,
    Cell,
    Grid,
    Method,
    all_cells,
)
from ml.protocols.color_cnn.sections import PUBLISHED, TRAINING, VALIDATION, sections
from ml.protocols.procedure import Findings, Procedure
from ml.protocols.units import Bench, Results, Unit, Values
from ml.recipes.center_loss import FEWEST_STEPS, MOST_OF_A_CLASS, PAPER, WEIGHT_DECAY, Regime
from ml.recipes.contract import Budget

REGIMES = {
    Budget.QUICK: Regime(112, frozen=True, epochs=15),
    Budget.STANDARD: Regime(224, frozen=True, epochs=30),
    Budget.FULL: PAPER,
}
SECONDS_PER_PHOTO = {Budget.QUICK: 0.002, Budget.STANDARD: 0.008, Budget.FULL: 4.0}
CHECKED = Folding(share=0.2)
WEIGHTS, TEST = "weights", "test"


class ColorCnn(Procedure):
    def __init__(self, cohort: Cohort) -> None:
        super().__init__(cohort)
        self.regime = REGIMES[cohort.budget]
        self.cells = all_cells(len(cohort.folds))
        # The final training waits for these alone.
        self.contending = list(
            dict.fromkeys(
                cell for each in CONTENDERS for f in cohort.folds for cell in each.cells(f.number)
            )
        )
        self._pictures: dict[bool, TurnedPictures] = {}
        self._loaded: dict[tuple[str, bool], ColorLessons] = {}

    def units(self) -> list[Unit]:
        seconds = 0.4 + SECONDS_PER_PHOTO[self.cohort.budget] * len(self.cohort.development)
        units = [Unit(WEIGHTS, Message("Fetching pretrained weights"), _fetch_weights)]
        units += [
            Unit(cell.unit, _title(cell), partial(self._fold, cell), (WEIGHTS,), seconds)
            for cell in self.cells
        ]
        if self.cohort.test:
            needs = (WEIGHTS, *(cell.unit for cell in self.contending))
            title = Message("The winner, on the test patients")
            units.append(Unit(TEST, title, self._test, needs, seconds))
        return units

    def findings(self, results: Results) -> Findings:
        cohort, weights = self.cohort, results[WEIGHTS]
        grid = Grid(results, self.cells, len(cohort.folds))
        comparison = Comparison(cohort, grid, weights.keys())
        winner, final = self._winner(grid), None
        settings = asdict(self.regime) | {"weights": list(weights.values())}
        if winner and cohort.test and (tested := results.get(TEST)):
            rows = [(cohort.test, choices(cohort.target.options, tested[winner.head]))]
            final = Arm.of(winner.key, comparison.name(winner), cohort.target, rows)
            settings["winner_lambda"] = tested["lambda"]
        return Findings(
            comparison.arms(CONTENDERS),
            final,
            sections(comparison, results, winner.network) if winner else [],
            list(self._methods(ALEXNET in weights)),
            PUBLISHED,
            settings,
        )

    def _winner(self, grid: Grid) -> Method | None:
        truth = np.concatenate([self._classes[fold.scored] for fold in self.cohort.folds])

        def right(method: Method) -> int:
            return int(np.sum(np.concatenate(grid.beliefs(method)).argmax(axis=1) == truth))

        return max(filter(grid.chosen, CONTENDERS), key=right, default=None)

    def _fold(self, cell: Cell, bench: Bench) -> Values:
        fold = self.cohort.folds[cell.fold]
        return self._train(cell, fold.train, fold.scored, bench)

    def _test(self, bench: Bench) -> Values:
        grid = Grid(bench.results, self.contending, len(self.cohort.folds))
        if not (winner := self._winner(grid)):
            return {}
        weight = mode(cell.weight for cell in grid.chosen(winner))
        final = self.cohort.final
        cell = replace(winner.cells(final.number)[0], weight=weight)
        return {"lambda": weight, **self._train(cell, final.train, final.scored, bench)}

    def _train(self, cell: Cell, train: Numbers, scored: Numbers, bench: Bench) -> Values:
        """`train` and `scored` are positions among everyone."""
        lessons, classes = self._lessons(cell, bench), self._classes
        # The cells of a fold share their draws, so that they differ by their settings alone.
        seed = (self.cohort.seed + cell.fold) % 2**32
        torch.manual_seed(seed)
        (inner,) = draw_folds(pick(self.cohort.everyone, train), CHECKED, seed)
        learned, checked = train[inner.train], train[inner.scored]
        largest = min(np.bincount(classes[learned]).max(), MOST_OF_A_CLASS)
        each = round(largest * cell.size / 100)
        subset = Subset.balanced(learned, classes, each, seed)

        watch, epoch = bench.curve(TRAINING), self.regime.epoch(len(subset.rows))
        network = lessons.train(
            subset,
            cell.weight,
            self.regime.schedule(len(subset.rows)),
            Snapshots(checked, epoch, self.regime.patience, bench.curve(VALIDATION)),
            bench.progress,
            watch,
        )
        features = lessons.features(network, subset)
        on_checked, on_scored = (
            heads.Seen(*lessons.outputs(network, r)) for r in (checked, scored)
        )
        values = heads.answer(
            features, classes[subset.rows], on_checked, classes[checked], on_scored, seed
        )
        if (cell.fold, cell.size, cell.masked) == (0, SIZES[0], True):
            values["points.learned"], values["points.scored"] = heads.flatten(
                features, on_scored.features
            )
            values |= {"classes.learned": classes[subset.rows], "classes.scored": classes[scored]}
        return values | {"per_class": each}

    @cached_property
    def _classes(self) -> Numbers:
        labels = [example.label for example in self.cohort.everyone]
        return class_numbers(self.cohort.target.options, labels)

    def _lessons(self, cell: Cell, bench: Bench) -> ColorLessons:
        name = cell.network.weights
        if (name, cell.masked) not in self._loaded:
            pretrained = name == ALEXNET and ALEXNET in bench.results[WEIGHTS]
            # An AlexNet from scratch starts the same in every process.
            torch.manual_seed(self.cohort.seed)
            trunk = Trunk(name, self.regime.frozen, weights_file(ALEXNET) if pretrained else None)
            pictures = self._decoded(cell.masked, bench.device)
            lessons = ColorLessons(trunk, pictures, self._classes, self.cohort.seed)
            self._loaded = {(name, cell.masked): lessons}
        return self._loaded[name, cell.masked]

    def _decoded(self, masked: bool, device: str) -> TurnedPictures:
        if masked not in self._pictures:
            everyone, side = self.cohort.everyone, self.regime.side
            pictures = TurnedPictures(len(everyone), side, device)
            for index, example in enumerate(everyone):
                sample = example.sample if masked else replace(example.sample, within=None)
                pictures[index] = Letterbox.of(sample).picture(side)
            self._pictures[masked] = pictures
        return self._pictures[masked]

    def _methods(self, alexnet_pretrained: bool) -> Iterator[Message]:
        yield Message(
            "AlexNet, VGG-16, ResNet-18 and DenseNet-121, pretrained on ImageNet, each got a layer "
            "of {features} features. They saw pictures of {side} pixels: the whole photo, or the "
            "tongue cut out by its mask.",
            features=FEATURES,
            side=self.regime.side,
        )
        if not alexnet_pretrained:
            yield Message("AlexNet's weights could not be had, so it started from random ones.")
        if self.regime.frozen:
            yield Message(
                "The convolutions stayed as they started, and the dense layers read the mean of "
                "each stage."
            )
        yield Message(
            "A fifth of each fold's training patients were set aside for validation. From the "
            "rest, subsets of three sizes were balanced with turned and mirrored copies."
        )
        yield Message(
            "Training was given {epochs} epochs, and no fewer than {steps} steps, of SGD with a "
            "rate of up to {rate}, momentum 0.9, weight decay {decay} and batches of {batch}. The "
            "loss was softmax loss plus λ times center loss, with centers updated at a rate of "
            "{center_rate}.",
            steps=FEWEST_STEPS,
            epochs=self.regime.epochs,
            rate=self.regime.rate,
            decay=WEIGHT_DECAY,
            batch=self.regime.batch,
            center_rate=CENTER_RATE,
        )
        yield Message(
            "The softmax layer, an RBF SVM and a random forest of {trees} trees answered from the "
            "features. The validation patients picked the snapshot, and λ among {lambdas}.",
            trees=heads.TREES,
            lambdas=", ".join(f"{each:g}" for each in LAMBDAS),
        )


def _fetch_weights(bench: Bench) -> Values:
    """Settles for all workers, before anything trains, whether AlexNet starts from scratch."""
    found = {}
    for network in reversed(NETWORKS):
        try:
            found[network.weights] = identify(network.weights, weights_file(network.weights))
        except Refusal as refusal:
            if network.weights != ALEXNET:
                raise
            bench.progress.log(
                Message("AlexNet starts from scratch. {cause}", cause=refusal.message)
            )
    return found


def _title(cell: Cell) -> Message:
    return Message(
        "{network}, {picture}, λ = {weight}, subset of {size}%, fold {fold}",
        network=cell.network.name,
        picture=Message("masked") if cell.masked else Message("whole photo"),
        weight=f"{cell.weight:g}",
        size=cell.size,
        fold=cell.fold + 1,
    )
