"""The paper's tables and figures."""

from dataclasses import replace
from itertools import product

import numpy as np

from ml.messages import Message
from ml.protocols.color_cnn.comparison import Comparison
from ml.protocols.color_cnn.grid import (
    BOTH,
    CONTENDERS,
    HEADS,
    LAMBDAS,
    MASKED,
    NETWORKS,
    PLAIN,
    SIZES,
    VARIANTS,
    Cell,
    Head,
    Method,
    Stock,
)
from ml.protocols.procedure import Published
from ml.protocols.units import Results
from ml.reports.charts import Lines, Panels, Scatter, Series
from ml.reports.comparisons import METRICS, metric_table, paired_table
from ml.reports.document import Chart, Figure, Part, Section, Table, Text

TRAINING, VALIDATION = "training", "validation"
SCORES = ("accuracy", "kappa")

# The paper's Table 2: the SVM's accuracy on Tongue-2400, plain and with both additions.
_ACCURACIES = {
    "AlexNet": (0.9053, 0.9238),
    "VGG-16": (0.9088, 0.9683),
    "ResNet-18": (0.9179, 0.9542),
    "DenseNet": (0.9079, 0.9417),
}
PUBLISHED = [
    Published(
        Message("{network}, {variant}, {head}", network=name, variant=v.name, head=HEADS[Head.SVM]),
        "accuracy",
        accuracy,
    )
    for name, accuracies in _ACCURACIES.items()
    for v, accuracy in zip((PLAIN, BOTH), accuracies, strict=True)
] + [
    Published(Message("Its best: VGG-16 on its middle subset"), metric, value)
    for metric, value in zip(SCORES, (0.976, 0.968), strict=True)
]


def sections(comparison: Comparison, results: Results, shown: Stock) -> list[Section]:
    """`shown` is the network whose training is looked into."""
    tables = [_scores(comparison, size) for size in SIZES]
    return [
        Section(Message("Masking and center loss"), [_leads(comparison), *tables]),
        Section(Message("The weight of center loss"), [_against_lambda(comparison)]),
        Section(Message("Sensitivity by class"), [_sensitivity(comparison, s) for s in SIZES]),
        Section(Message("Losses and features"), _inside(comparison, results, shown)),
    ]


def _leads(comparison: Comparison) -> Table:
    pairs = [
        (first, second)
        for network in NETWORKS
        for more, less in ((BOTH, PLAIN), (MASKED, PLAIN), (BOTH, MASKED))
        if (first := comparison.arm(Method(network, more, Head.SVM)))
        and (second := comparison.arm(Method(network, less, Head.SVM)))
    ]
    caption = Message(
        "What each addition gains, on the largest subset. The p-values are not corrected for "
        "their number."
    )
    return paired_table(pairs, "accuracy", caption, "leads")


def _scores(comparison: Comparison, size: int) -> Table:
    columns = list(product(Head, SCORES))
    headings = [
        Message("{metric}: {option}", metric=METRICS[metric], option=HEADS[head])
        for head, metric in columns
    ]
    rows = [
        [
            Message(
                "{network}, {variant}",
                network=comparison.network_name(network),
                variant=variant.name,
            ),
            *(comparison.figure(Method(network, variant, head, size), m) for head, m in columns),
        ]
        for network, variant in product(NETWORKS, VARIANTS)
    ]
    return Table([Message("Method"), *headings], rows, _subset(comparison, size), f"scores-{size}")


def _sensitivity(comparison: Comparison, size: int) -> Table:
    cohort = comparison.cohort
    return metric_table(
        comparison.arms(replace(method, size=size) for method in CONTENDERS),
        [f"sensitivity:{option}" for option in cohort.target.options],
        cohort.manifest.provenance,
        _subset(comparison, size),
        f"sensitivity-{size}",
    )


def _subset(comparison: Comparison, size: int) -> Message:
    cells = (
        cell for each in CONTENDERS for cell in comparison.grid.chosen(replace(each, size=size))
    )
    counts = [comparison.grid[cell]["per_class"] for cell in cells]
    return Message(
        "Trained on the subset of {size}%: up to {count} pictures of each class, copies included.",
        size=size,
        count=max(counts, default=0),
    )


def _against_lambda(comparison: Comparison) -> Figure:
    def series(network: Stock, head: Head, size: int) -> Series:
        methods = (Method(network, replace(BOTH, lambdas=(each,)), head, size) for each in LAMBDAS)
        accuracies = [comparison.figure(method, "accuracy") for method in methods]
        return Series(comparison.network_name(network), LAMBDAS, accuracies)

    charts: list[tuple[Text, Chart]] = [
        (
            Message("{head}, subset of {size}%", head=HEADS[head], size=size),
            Lines([series(n, head, size) for n in NETWORKS], "λ", METRICS["accuracy"], log_x=True),
        )
        for head, size in product(Head, SIZES)
    ]
    caption = Message(
        "Accuracy on masked photos at each λ, with 95% intervals. A point is missing where "
        "training diverged. The tables take λ from the validation patients, not from these peaks."
    )
    return Figure(Panels(charts, columns=len(SIZES)), caption, "lambda")


def _inside(comparison: Comparison, results: Results, network: Stock) -> list[Part]:
    losses: list[tuple[Text, Chart]] = []
    points: list[tuple[Text, Chart]] = []
    for variant in (MASKED, BOTH):
        for cell in comparison.grid.chosen(Method(network, variant, Head.SVM))[:1]:
            title = Message("Without center loss")
            if cell.weight:
                title = Message("With center loss, λ = {weight}", weight=f"{cell.weight:g}")
            losses.append((title, _losses(results, cell)))
            points += [
                (Message("{loss}: {side}", loss=title, side=name), _points(comparison, cell, side))
                for side, name in (
                    ("learned", Message("training")),
                    ("scored", Message("held out")),
                )
            ]
    if not losses:
        return []
    name = comparison.network_name(network)
    on_losses = Message(
        "{network} on masked photos in the first fold: the whole loss, center loss included.",
        network=name,
    )
    on_points = Message(
        "The features of the same networks, on the first two principal components of the "
        "training pictures. Note the scales: center loss draws the features together."
    )
    return [
        Figure(Panels(losses), on_losses, "loss"),
        Figure(Panels(points), on_points, "features"),
    ]


def _losses(results: Results, cell: Cell) -> Lines:
    curves = results.curves(cell.unit)
    names = {TRAINING: Message("training"), VALIDATION: Message("validation")}
    series = [Series(name, *np.transpose(curves[key])) for key, name in names.items()]
    return Lines(series, Message("Training step"), Message("Loss"))


def _points(comparison: Comparison, cell: Cell, side: str) -> Scatter:
    cohort, values = comparison.cohort, comparison.grid[cell]
    points, classes = values[f"points.{side}"], values[f"classes.{side}"]
    options = enumerate(cohort.target.options)
    return Scatter([Series(cohort.name(each), *points[classes == n].T) for n, each in options])
