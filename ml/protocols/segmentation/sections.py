"""The paper's comparison of the networks, as tables and figures."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ml.evaluation.arms import Arm
from ml.messages import Message
from ml.protocols.segmentation.networks import SEGTONGUE
from ml.protocols.units import Curve
from ml.reports.charts import BoxPlots, Lines, Panels, Series
from ml.reports.comparisons import METRICS, fold_plots, paired_table
from ml.reports.document import Figure, Gallery, Part, Section, Table
from ml.reports.pictures import KEY, overlay

HARD_EXAMPLES = 3


@dataclass(frozen=True, slots=True)
class Trained:
    """`loss` is that of the first fold."""

    arm: Arm
    parameters: int
    seconds_per_photo: float
    loss: Curve


def sections(trained: Sequence[Trained], size: tuple[int, int]) -> list[Section]:
    if not trained:
        return []
    arms = [each.arm for each in trained]
    return [
        Section(Message("The networks compared"), [*_leads(arms), *_spreads(arms)]),
        Section(Message("Side by side"), [_examples(arms)]),
        Section(Message("Training and cost"), [_losses(trained), _costs(trained, size)]),
    ]


def _leads(arms: Sequence[Arm]) -> list[Part]:
    first, *rivals = arms
    if first.key != SEGTONGUE.key or not rivals:
        return []
    caption = Message("SegTongue against each other network, on the same photos.")
    return [paired_table([(first, rival) for rival in rivals], "dice", caption, "leads")]


def _spreads(arms: Sequence[Arm]) -> list[Part]:
    metrics = ("pixel_accuracy", "dice", "miou", "hd95")
    by_fold = Panels([("", fold_plots(arms, metric)) for metric in metrics])
    by_photo = BoxPlots([(arm.name, arm.ratings) for arm in arms], METRICS["dice"])
    return [
        Figure(by_fold, Message("Each network's scores, with a dot for each fold."), "folds"),
        Figure(by_photo, Message("The Dice of each photo. Circles are outliers."), "photos"),
    ]


def _examples(arms: Sequence[Arm]) -> Gallery:
    by_difficulty = np.argsort(np.mean([arm.ratings for arm in arms], axis=0), kind="stable")
    rows = dict.fromkeys([by_difficulty[len(by_difficulty) // 2], *by_difficulty[:HARD_EXAMPLES]])
    pictures = [
        overlay(
            arm.examples[row].sample,
            arm.examples[row].label,
            arm.predictions[row].answer,
            Message("{method}: {dice}", method=arm.name, dice=f"{arm.ratings[row]:.3f}"),
        )
        for row in rows
        for arm in arms
    ]
    caption = Message(
        "A typical photo, and then those that were hardest for the networks on average, each "
        "with its Dice. {key}",
        key=KEY,
    )
    return Gallery(pictures, caption, columns=len(arms))


def _losses(trained: Sequence[Trained]) -> Figure:
    series = [Series(each.arm.name, *np.transpose(each.loss)) for each in trained]
    chart = Lines(series, Message("Training step"), Message("Loss"))
    return Figure(chart, Message("Training loss in the first fold."), "loss")


def _costs(trained: Sequence[Trained], size: tuple[int, int]) -> Table:
    headings = [
        Message("Method"),
        Message("Parameters, millions"),
        Message("Milliseconds per photo"),
    ]
    caption = Message(
        "The time is that of the network alone, in PyTorch, on batches of photos of "
        "{width}×{height} pixels. On a CPU it is the sum over all threads.",
        width=size[0],
        height=size[1],
    )
    rows = [
        (each.arm.name, f"{each.parameters / 1e6:.1f}", f"{each.seconds_per_photo * 1000:.1f}")
        for each in trained
    ]
    return Table(headings, rows, caption, "cost")
