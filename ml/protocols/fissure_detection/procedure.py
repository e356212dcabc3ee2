"""One detector is trained on 70% of the patients, and answers for the others."""

from collections.abc import Mapping, Sequence
from typing import Any

from ml.dataset.samples import Example
from ml.evaluation.arms import Arm
from ml.evaluation.detection import LEAST_CONFIDENCE, Detection, detections_of
from ml.evaluation.folds import pick
from ml.fissures.finder import Finder
from ml.fissures.regimes import DETECTORS
from ml.fissures.suppression import LEAST_CANDIDATE, MOST_OVERLAP, answer
from ml.messages import Message
from ml.progress import Stage
from ml.protocols.cohort import Cohort
from ml.protocols.fissure_detection import PROTOCOL, sections
from ml.protocols.procedure import Findings, Procedure, Published
from ml.protocols.units import Bench, Results, Unit, Values
from ml.recipes.labels import count_boxes

SSD = "ssd300"
NAME = "SSD300"
TRAINING = 0.95
THRESHOLDS = (LEAST_CANDIDATE, 0.2, LEAST_CONFIDENCE, 0.5, 0.7)
PUBLISHED = [
    Published(NAME, "ap50", 0.85),
    Published(NAME, "precision", 0.81),
    Published(NAME, "recall", 0.88),
]


class FissureDetection(Procedure):
    def __init__(self, cohort: Cohort) -> None:
        super().__init__(cohort)
        (fold,) = cohort.folds
        self.train = pick(cohort.development, fold.train)
        self.scored = pick(cohort.development, fold.scored)
        count_boxes(cohort.target.key, self.train)

    def units(self) -> list[Unit]:
        seconds = PROTOCOL.plans[self.cohort.budget].cpu_seconds(len(self.train))
        return [Unit(SSD, Message("Training {method}", method=NAME), self._train, seconds=seconds)]

    def _train(self, bench: Bench) -> Values:
        regime = DETECTORS[self.cohort.budget]
        training = Stage(bench.progress, 0, TRAINING)
        finder = Finder.train(
            self.train, regime, bench.seed, bench.device, training, bench.curve(NAME)
        )
        unseen = [example.sample for example in (*self.scored, *self.cohort.test)]
        found = finder.detect(unseen, Stage(bench.progress, TRAINING, 1))
        candidates = [answer(each, LEAST_CANDIDATE) for each in found]
        return {"candidates": candidates, "settings": finder.settings}

    def findings(self, results: Results) -> Findings:
        loss = sections.training(results.curves(SSD).get(NAME, []))
        if not (values := results.get(SSD)):
            return Findings([], None, [loss], [], PUBLISHED, {})
        cohort = self.cohort
        found = [detections_of(each) for each in values["candidates"]]
        held_out, tested = found[: len(self.scored)], found[len(self.scored) :]
        by_threshold = {each: self._arm(self.scored, held_out, each) for each in THRESHOLDS}
        arm = by_threshold[LEAST_CONFIDENCE]
        return Findings(
            [arm],
            self._arm(cohort.test, tested, LEAST_CONFIDENCE) if tested else None,
            [
                sections.precision_and_recall(by_threshold),
                sections.detections(arm),
                loss,
            ],
            [
                *detector_methods(values["settings"]),
                Message("The same detector answered for the held-out and the test patients."),
            ],
            PUBLISHED,
            values["settings"],
        )

    def _arm(
        self, examples: Sequence[Example], found: Sequence[Sequence[Detection]], least: float
    ) -> Arm:
        answers = [answer(each, least) for each in found]
        return Arm.of(SSD, NAME, self.cohort.target, [(examples, answers)])


def detector_methods(settings: Mapping[str, Any]) -> list[Message]:
    """What a manuscript says of the detector, from the settings of a `Finder`."""
    sentences = [
        Message(
            "Each tongue was masked, scaled by its long side to {side} pixels and padded black. "
            "SSD300 on VGG-16, from ImageNet weights, was trained with {method} for {steps} steps "
            "of {batch} photos, which were shifted, scaled, turned, mirrored and changed in "
            "exposure.",
            side=settings["side"],
            method=settings["method"].upper().replace("ADAM", "Adam"),
            steps=settings["steps"],
            batch=settings["batch"],
        ),
        Message(
            "Boxes that overlapped a surer one by more than {overlap} were suppressed, and those "
            "with a confidence of {least} or more were kept.",
            overlap=MOST_OVERLAP,
            least=LEAST_CONFIDENCE,
        ),
    ]
    if settings["frozen_copies"]:
        sentences.insert(1, Message("Its layers up to conv4_3 stayed frozen."))
    return sentences
