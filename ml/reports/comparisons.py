"""The tables and figures that every paper makes of its arms."""

from collections.abc import Sequence

import numpy as np

from ml.answers import Boxes, Choice
from ml.dataset.provenance import Provenance
from ml.evaluation.arms import Arm
from ml.evaluation.detection import match_detections
from ml.evaluation.significance import paired_permutation
from ml.messages import Message
from ml.reports.charts import BoxPlots, HeatMap, Lines, Series
from ml.reports.document import Table, Text

METRICS = {
    "accuracy": Message("Accuracy"),
    "balanced_accuracy": Message("Balanced accuracy"),
    "kappa": Message("Cohen's kappa"),
    "sensitivity": Message("Sensitivity"),
    "specificity": Message("Specificity"),
    "auc": Message("AUC"),
    "dice": Message("Dice"),
    "miou": Message("mIoU"),
    "pixel_accuracy": Message("Pixel accuracy"),
    "hd95": Message("Boundary error (HD95, pixels)"),
    "ap50": Message("AP at IoU 0.5"),
    "precision": Message("Precision"),
    "recall": Message("Recall"),
    "empty_accuracy": Message("No box where there is none"),
}


def metric_name(metric: str, target: str, names: Provenance) -> Message:
    name, _, option = metric.partition(":")
    if not option:
        return METRICS[name]
    return Message("{metric}: {option}", metric=METRICS[name], option=names.name(target, option))


def metric_table(
    arms: Sequence[Arm], metrics: Sequence[str], names: Provenance, caption: Text, key: str
) -> Table:
    """A row per arm. `names` is the manifest's provenance."""
    target = arms[0].target.key if arms else ""
    return Table(
        [Message("Method"), *(metric_name(metric, target, names) for metric in metrics)],
        [[arm.name, *map(arm.metrics.get, metrics)] for arm in arms],
        caption,
        key,
    )


def paired_table(pairs: Sequence[tuple[Arm, Arm]], metric: str, caption: Text, key: str) -> Table:
    """The first of each pair against the second. `metric` is "accuracy" or "dice"."""
    return Table(
        [
            Message("Method"),
            Message("Against"),
            Message("Lead in {metric}", metric=METRICS[metric]),
            Message("p, paired permutations"),
        ],
        [
            [one.name, other.name, one.lead_over(other, metric), paired_permutation(one, other)]
            for one, other in pairs
        ],
        caption,
        key,
    )


def fold_plots(arms: Sequence[Arm], metric: str) -> BoxPlots:
    return BoxPlots([(arm.name, arm.by_fold[metric]) for arm in arms], METRICS[metric])


def confusion_map(arm: Arm, names: Provenance) -> HeatMap:
    options = [names.name(arm.target.key, option) for option in arm.target.options]
    answer, label = Message("The method's answer"), Message("Final label")
    return HeatMap(arm.confusion, options, options, Message("Answers"), answer, label)


def roc_curves(curves: Sequence[tuple[Text, Arm, str]]) -> Lines:
    """A curve per (name, arm, option), for that option against the rest."""
    from sklearn.metrics import roc_curve

    series = []
    for name, arm, option in curves:
        if area := arm.metrics.get(f"auc:{option}"):
            positive = [example.label == Choice(option) for example in arm.examples]
            beliefs = [each.probabilities.get(option, 0.0) for each in arm.predictions]
            false, true, _ = roc_curve(positive, beliefs)
            words = Message("{name} (AUC {area})", name=name, area=f"{area.value:.3f}")
            series.append(Series(words, false, true))
    series.append(Series(Message("Chance"), [0, 1], [0, 1], baseline=True))
    return Lines(series, Message("1 − specificity"), METRICS["sensitivity"], square=True)


def precision_recall_curves(arms: Sequence[Arm]) -> Lines:
    series = []
    for arm in arms:
        truth = [example.label_as(Boxes) for example in arm.examples]
        recall, precision = match_detections(truth, arm.predictions).curve()
        series.append(Series(arm.name, np.append(0, recall), np.append(1, precision)))
    return Lines(series, METRICS["recall"], METRICS["precision"], square=True)
