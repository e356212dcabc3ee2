"""Train each network in each fold, and the best of them once more for the test patients."""

import math
import time
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from functools import partial
from statistics import fmean

from torch import nn

from ml.agreement.overlap import dice
from ml.answers import Mask
from ml.dataset.samples import Prediction
from ml.evaluation.arms import Arm
from ml.evaluation.folds import Fold, Folding, draw_folds, pick
from ml.messages import Message, Refusal
from ml.nn.loop import Validation, optimize
from ml.nn.schedule import Pace, Schedule
from ml.nn.weights import RESNET_18, VGG_16, identify, weights_file
from ml.nn.whole_photos import WholePhotos
from ml.protocols.binding import with_flags
from ml.protocols.cohort import Cohort
from ml.protocols.procedure import Findings, Procedure, Published
from ml.protocols.segmentation.networks import (
    BACKBONE_NAMES,
    BACKBONES,
    CONTENDERS,
    PUBLISHED_METRICS,
    Contender,
)
from ml.protocols.segmentation.sections import Trained, sections
from ml.protocols.units import Bench, Results, Unit, Values
from ml.recipes.contract import Budget
from ml.recipes.segtongue import BATCH, EFFORT, Effort, enlarged
from ml.recipes.trust import expected_dice

EFFORTS = EFFORT | {Budget.QUICK: Effort(RESNET_18, 128, 8, 80)}
VALIDATION = Folding(share=0.1)
PATIENCE = 10
"""Epochs."""
SECONDS_PER_STEP = {Budget.QUICK: 0.2, Budget.STANDARD: 1.7, Budget.FULL: 6.0}
WEIGHTS, TEST, LOSS = "weights", "test", "loss"


class Segmentation(Procedure):
    def __init__(self, cohort: Cohort) -> None:
        super().__init__(cohort)
        self.effort = EFFORTS[cohort.budget]
        self.resnet = BACKBONES.get(
            cohort.binding.settings.get("backbone", ""), self.effort.backbone
        )
        self.size = self.effort.width, self.effort.width * 3 // 4
        self._decoded: dict[str, WholePhotos] = {}

    def units(self) -> list[Unit]:
        step = SECONDS_PER_STEP[self.cohort.budget]
        units = [
            Unit(
                _unit(contender, fold),
                Message("{method}, fold {fold}", method=contender.name, fold=fold.number + 1),
                partial(self._train, contender, fold),
                (WEIGHTS,),
                contender.effort * step * self._schedule(len(fold.train)).steps,
            )
            for contender in CONTENDERS
            for fold in self.cohort.folds
        ]
        if self.cohort.test:
            title, needs = Message("The winner, on the test patients"), [u.name for u in units]
            units.append(Unit(TEST, title, self._test, tuple(needs), units[0].seconds))
        return [Unit(WEIGHTS, Message("Fetching pretrained weights"), self._weights), *units]

    def findings(self, results: Results) -> Findings:
        cohort = self.cohort
        scored = [pick(cohort.development, fold.scored) for fold in cohort.folds]
        trained = []
        for contender, folds in self._finished(results):
            answers = zip(scored, (each["predictions"] for each in folds), strict=True)
            trained.append(
                Trained(
                    Arm.of(contender.key, contender.name, cohort.target, answers),
                    folds[0]["parameters"],
                    fmean(each["seconds_per_photo"] for each in folds),
                    results.curves(_unit(contender, cohort.folds[0]))[LOSS],
                )
            )
        arms, final = [each.arm for each in trained], None
        if cohort.test and (tested := results.get(TEST)):
            winner = next(arm for arm in arms if arm.key == tested["winner"])
            rows = [(cohort.test, tested["predictions"])]
            final = Arm.of(winner.key, winner.name, cohort.target, rows)

        schedule = self._schedule(len(cohort.folds[0].train))
        return Findings(
            arms,
            final,
            sections(trained, self.size),
            list(self._methods(schedule)),
            [
                Published(contender.name, metric, value)
                for contender in CONTENDERS
                for metric, value in zip(PUBLISHED_METRICS, contender.published, strict=True)
            ],
            {"size": list(self.size), "schedule": asdict(schedule), **results[WEIGHTS]},
        )

    def _weights(self, bench: Bench) -> Values:
        """Missing weights stop the run before it has trained anything."""
        try:
            resnet = weights_file(self.resnet)
        except Refusal as refusal:
            why = Message(
                "{cause} Or choose another backbone: {names}.",
                cause=refusal.message,
                names=", ".join(key for key, name in BACKBONES.items() if name != self.resnet),
            )
            raise Refusal("{why}", why=with_flags(why, "backbone=NAME")) from refusal
        return {"weights": [identify(self.resnet, resnet), identify(VGG_16, weights_file(VGG_16))]}

    def _test(self, bench: Bench) -> Values:
        def mean_dice(entry: tuple[Contender, list[Values]]) -> float:
            return fmean(score for fold in entry[1] for score in fold["dice"])

        if not (finished := list(self._finished(bench.results))):
            return {}
        winner, _ = max(finished, key=mean_dice)
        return {"winner": winner.key, **self._train(winner, self.cohort.final, bench)}

    def _train(self, contender: Contender, fold: Fold, bench: Bench) -> Values:
        photos, everyone = self._photos(bench.device), self.cohort.everyone
        train, scored = fold.train.tolist(), fold.scored.tolist()
        network = contender.build(self.resnet).to(bench.device)
        validation = None
        if self.cohort.budget is Budget.FULL:
            (inner,) = draw_folds([everyone[row] for row in train], VALIDATION, self.cohort.seed)
            checked, train = photos.among(pick(train, inner.scored)), pick(train, inner.train)
            epoch = math.ceil(len(train) / BATCH)
            validation = Validation(lambda: -checked.mean_loss(network), epoch, PATIENCE)
        optimize(
            network,
            partial(photos.among(train).loss, network),
            self._schedule(len(train)),
            bench.progress,
            validation=validation,
            watch=bench.curve(LOSS),
        )
        truth = [everyone[row].label_as(Mask) for row in scored]
        return _scores(network, photos.among(scored), truth)

    def _photos(self, device: str) -> WholePhotos:
        if device not in self._decoded:
            photos = WholePhotos(len(self.cohort.everyone), self.size, False, device)
            for index, example in enumerate(self.cohort.everyone):
                photos.add(index, example)
            self._decoded[device] = photos
        return self._decoded[device]

    def _schedule(self, photos: int) -> Schedule:
        schedule = self.effort.schedule(photos)
        as_published = self.cohort.budget is Budget.FULL
        return replace(schedule, pace=Pace.CONSTANT, clip=None) if as_published else schedule

    def _finished(self, results: Results) -> Iterator[tuple[Contender, list[Values]]]:
        """The networks that diverged in no fold."""
        for contender in CONTENDERS:
            folds = [results.get(_unit(contender, fold)) for fold in self.cohort.folds]
            if all(folds):
                yield contender, list(filter(None, folds))

    def _methods(self, schedule: Schedule) -> Iterator[Message]:
        yield Message(
            "SegTongue, FCN, U-Net and DeepLabV3+ were built on {resnet}, and SegNet on VGG-16, "
            "both pretrained on ImageNet. Photos were stretched to {width}×{height} pixels, and "
            "masks were scored at each photo's own size.",
            resnet=BACKBONE_NAMES[self.resnet],
            width=self.size[0],
            height=self.size[1],
        )
        yield Message(
            "Each network learned from cross-entropy plus soft Dice, with Adam and batches of "
            "{batch}, on photos that were randomly moved, scaled, turned, mirrored and brightened.",
            batch=schedule.batch,
        )
        if self.cohort.budget is Budget.FULL:
            yield Message(
                "It trained at a rate of {rate} for up to {epochs} epochs, and kept the state "
                "with the lowest loss on a tenth of the training patients, set aside for that.",
                rate=schedule.rate,
                epochs=self.effort.epochs,
            )
        else:
            yield Message(
                "In the first fold it trained for {steps} steps, at rates that fell from "
                "{backbone_rate} in the pretrained layers and from {rate} in the others.",
                steps=schedule.steps,
                backbone_rate=schedule.backbone_rate,
                rate=schedule.rate,
            )


def _unit(contender: Contender, fold: Fold) -> str:
    return f"{contender.key}/{fold.number}"


def _scores(network: nn.Module, photos: WholePhotos, truth: Sequence[Mask]) -> Values:
    # On a CPU, the process's own clock leaves out whatever else the machine is doing.
    clock = time.process_time if photos.device == "cpu" else time.perf_counter
    started = clock()
    outputs = [each.numpy() for each in photos.logits(network)]
    seconds = clock() - started
    masks = [
        Mask.from_array(enlarged(logits, true.width, true.height))
        for logits, true in zip(outputs, truth, strict=True)
    ]
    return {
        "predictions": list(map(Prediction, masks, map(expected_dice, outputs))),
        "dice": list(map(dice, truth, masks)),
        "parameters": sum(each.numel() for each in network.parameters()),
        "seconds_per_photo": seconds / len(truth),
    }
