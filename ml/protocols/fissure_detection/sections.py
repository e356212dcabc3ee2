"""The detection paper's own tables and figures."""

from collections.abc import Mapping, Sequence

import numpy as np

from ml.answers import Boxes
from ml.dataset.samples import Example
from ml.evaluation.arms import Arm
from ml.evaluation.detection import match_detections
from ml.messages import Message
from ml.protocols.units import Curve
from ml.reports.charts import Lines, Series
from ml.reports.comparisons import METRICS, precision_recall_curves
from ml.reports.document import Cell, Figure, Gallery, Part, Section, Table
from ml.reports.pictures import KEY, overlay

EXAMPLES = 8
SIZES = (Message("Smallest third"), Message("Middle third"), Message("Largest third"))


def precision_and_recall(by_threshold: Mapping[float, Arm]) -> Section:
    metrics = ("ap50", "precision", "recall", "empty_accuracy")
    table = Table(
        [Message("Least confidence"), Message("Regions found"), *(METRICS[m] for m in metrics)],
        [
            [str(threshold), _found(arm), *map(arm.metrics.get, metrics)]
            for threshold, arm in by_threshold.items()
        ],
        Message(
            "SSD300 at several thresholds. The first row's AP is over the whole curve, as "
            "benchmarks count it. The main table counts only boxes sure enough to be proposed."
        ),
        "thresholds",
    )
    curves = precision_recall_curves([by_threshold[min(by_threshold)]])
    caption = Message("Precision against recall at IoU 0.5, on the held-out patients.")
    return Section(
        Message("Precision and recall"), [Figure(curves, caption, "precision-recall"), table]
    )


def detections(arm: Arm) -> Section:
    fissured = [row for row, each in enumerate(arm.examples) if each.label_as(Boxes).boxes]
    by_size = sorted(fissured, key=lambda row: _extent(arm.examples[row]))
    spread = np.linspace(0, len(by_size) - 1, min(EXAMPLES, len(by_size))).round().astype(int)
    shown = [(arm.examples[by_size[each]], arm.predictions[by_size[each]]) for each in spread]
    pictures = [
        overlay(each.sample, each.label, found.answer, _confidences(found.box_confidences))
        for each, found in shown
    ]
    caption = Message("Held-out photos, from the smallest region to the largest. {key}", key=KEY)

    rows: list[list[Cell]] = []
    for name, third in zip(SIZES, np.array_split(by_size, len(SIZES)), strict=True):
        photos = {arm.examples[row].sample.photo for row in third}
        if part := arm.among(lambda sample: sample.photo in photos):  # noqa: B023
            rows.append([name, _found(part), part.metrics.get("recall")])
    table = Table(
        [Message("Fissured share of the tongue"), Message("Regions found"), METRICS["recall"]],
        rows,
        Message("Recall by size. The paper found that small fissures are overlooked."),
        "recall-by-size",
    )
    parts: list[Part] = [Gallery(pictures, caption), table]
    return Section(
        Message("Detected regions"),
        parts if fissured else [Message("No held-out photo has a box.")],
    )


def training(curve: Curve) -> Section:
    steps, losses = np.reshape(curve, (-1, 2)).T
    chart = Lines([Series("SSD300", steps, losses)], Message("Training step"), Message("Loss"))
    caption = Message("The detector's training loss, for class and position together.")
    return Section(Message("Training"), [Figure(chart, caption, "loss")])


def _found(arm: Arm) -> Message:
    matches = match_detections([each.label_as(Boxes) for each in arm.examples], arm.predictions)
    return Message(
        "{found} of {count}", found=int(matches.hit.sum()), count=int(matches.true.sum())
    )


def _extent(example: Example) -> float:
    assert example.sample.within
    area = sum(box.width * box.height for box in example.label_as(Boxes).boxes)
    return area / example.sample.within.area


def _confidences(confidences: Sequence[float]) -> Message:
    if not confidences:
        return Message("Nothing found")
    return Message("Confidence {values}", values=", ".join(f"{each:.2f}" for each in confidences))
