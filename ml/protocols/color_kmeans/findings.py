"""The sections of color-kmeans in its report."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from ml.answers import Choice
from ml.classical.red_ranges import PUBLISHED, Chroma, RedRanges
from ml.classical.two_stage import Reds, lab_of
from ml.dataset.samples import Example
from ml.evaluation.arms import Arm
from ml.features.clusters import cluster
from ml.features.coating import Layers
from ml.features.specimen import Specimen
from ml.messages import Message
from ml.protocols.color_kmeans.methods import ARMS, AS_PUBLISHED, PAPERS, RULES, Evidence, Method
from ml.protocols.color_kmeans.methods import METHODS as FIRST_STAGES
from ml.protocols.measured import Measured
from ml.protocols.procedure import Published
from ml.protocols.remarks import on_measuring
from ml.protocols.units import Values
from ml.reports.charts import Bars, Panels, Scatter, Series
from ml.reports.comparisons import paired_table
from ml.reports.document import Cell, Figure, Gallery, Picture, Section, Table
from ml.reports.pictures import picture_of

METHODS = (
    Message(
        "The coating and glare were removed, and k-means with k = 4 divided each tongue in CIE Lab "
        "into the black background and three clusters. The mean L, a, b and share of the cluster "
        "farthest from black and of the largest were its identifiers."
    ),
    Message(
        "In stage 1, SVMs with linear, RBF, quadratic and cubic kernels told deep red from the "
        "rest, with C chosen on three inner folds. They were compared with the same SVMs and a "
        "network of ten hidden units on 32×32 raw pixels."
    ),
    Message(
        "In stage 2, a cut on L told red from light red, and ranges of a and b alone were compared "
        "with it, both as published and as refitted on each training fold."
    ),
)
BY_LIGHTNESS = Message(
    "Which end of the ordered options is lighter was read from the training side of each fold."
)
TABLE_2 = (0.89, 0.63, 0.50, 0.50, 0.57, 0.50, 0.74, 0.50, 0.706)
PUBLISHED_FIGURES = (
    Published(ARMS[AS_PUBLISHED], "accuracy", 0.94),
    *(
        Published(Message("Stage 1: {method}", method=method.name), "accuracy", value)
        for method, value in zip(FIRST_STAGES, TABLE_2, strict=True)
    ),
    Published(Message("Stage 2: {method}", method=RULES[0].name), "accuracy", 0.63),
    Published(Message("Stage 2: {method}", method=RULES[1].name), "accuracy", 0.95),
)


def clusters(measured: Measured, layers: Callable[[Specimen, str], Layers]) -> Section:
    cohort, rows = measured.cohort, measured.rows(Evidence.IDENTIFIERS).take(measured.final.train)
    names = [cohort.name(option) for option in cohort.target.options]

    def pictures(example: Example) -> Iterator[Picture]:
        photo, specimen = example.sample.photo, Specimen.of(example.sample)
        body = layers(specimen, photo).body
        label = cohort.name(example.label_as(Choice).option)
        yield picture_of(photo, specimen.picture(specimen.inside), label)
        yield picture_of(photo, specimen.picture(body), Message("Without coating and glare"))
        found = cluster(specimen, body)
        for each in found.all:
            lightness, a, b = (f"{value:.0f}" for value in each.lab)
            words = Message("L {L}, a {a}, b {b}.", L=lightness, a=a, b=b)
            if each is found.farthest:
                words = Message("{words} Farthest from black.", words=words)
            if each is found.largest:
                words = Message("{words} Largest.", words=words)
            yield picture_of(photo, specimen.picture(each.inside), words)

    def plane(column: int, name: str) -> tuple[str, Scatter]:
        colors = [lab_of(rows.values)[rows.classes == each] for each in range(rows.count)]
        series = [
            Series(n, lab[:, column], lab[:, 0]) for n, lab in zip(names, colors, strict=True)
        ]
        return "", Scatter(series, name, "L")

    shown = [each for example in measured.first_of_each_class() for each in pictures(example)]
    return Section(
        Message("Clusters"),
        [
            *on_measuring(measured, {}),
            Gallery(shown, Message("A tongue of each class, and its three clusters."), columns=5),
            Figure(
                Panels([plane(1, "a"), plane(2, "b")]),
                Message("The cluster farthest from black, in each train and validation photo."),
                "identifiers",
            ),
        ],
    )


def first_stage(
    measured: Measured, reds: Reds, arms: Mapping[str, Arm], values: Sequence[Values]
) -> Section:
    options = measured.cohort.target.options
    alone = {method: _with_one_red(arms[method.key], options, reds) for method in FIRST_STAGES}

    def row(method: Method) -> list[Cell]:
        costs = [each[f"{method.key}.cost"] for each in values if f"{method.key}.cost" in each]
        vectors, fit, answer = np.mean(costs, axis=0).tolist()
        accuracies = (arm.metrics["accuracy"] for arm in (alone[method], arms[method.key]))
        return [
            method.name,
            *accuracies,
            round(vectors) or Message("None"),
            1e3 * fit,
            1e3 * answer,
        ]

    headings = [
        Message("Method"),
        Message("Stage 1"),
        Message("Both stages"),
        Message("Support vectors"),
        Message("Fitting (CPU ms)"),
        Message("Answering (CPU ms a photo)"),
    ]
    caption = Message(
        "Accuracy for deep red against the rest, and for all three colors with stage 2 refitted. "
        "Support vectors and times are means over the folds."
    )
    bars = Bars(
        [method.name for method in FIRST_STAGES],
        [
            (Message("Stage 1"), [arm.metrics["accuracy"] for arm in alone.values()]),
            (Message("Both stages"), [arms[each.key].metrics["accuracy"] for each in alone]),
        ],
        Message("Accuracy"),
    )
    pairs = [(alone[PAPERS], arm) for method, arm in alone.items() if method != PAPERS]
    against = Message("The paper's choice against each of the others, in stage 1.")
    return Section(
        Message("Stage 1: deep red against the rest"),
        [
            Table(headings, list(map(row, FIRST_STAGES)), caption, "stage-1"),
            Figure(bars, Message("Accuracy by method, with 95% intervals."), "stages"),
            paired_table(pairs, "accuracy", against, "stage-1-tests"),
        ],
    )


def second_stage(measured: Measured, reds: Reds, values: Sequence[Values]) -> Section:
    rows = measured.rows(Evidence.IDENTIFIERS).take(measured.final.train)
    is_red = np.isin(rows.classes, (reds.red, reds.light_red))
    photos = {example.sample.photo for example in compress(measured.examples, is_red)}
    arms = measured.arms({rule.key: rule.name for rule in RULES}, values).values()
    among = filter(None, (arm.among(lambda sample: sample.photo in photos) for arm in arms))
    accuracies = Table(
        [Message("Ranges"), Message("Accuracy")],
        [[arm.name, arm.metrics["accuracy"]] for arm in among],
        Message("On the photos that are truly red or light red."),
        "stage-2",
    )

    lab = lab_of(rows.values)[is_red]
    inside = Message(
        "Of {count} red and light red photos, {inside} lie inside the published ranges. Any other "
        "goes by L alone, so the rule comes down to its cut on L.",
        count=len(lab),
        inside=int(PUBLISHED.holds(lab).sum()),
    )
    refitted = [RedRanges.from_json(each["ranges"]) for each in values if "ranges" in each]
    named = [
        (Message("As published"), PUBLISHED),
        *((Message("Fold {fold}", fold=number), each) for number, each in enumerate(refitted, 1)),
    ]
    ranges = Table(
        [Message("Ranges"), Message("Cut on L"), Message("Red"), Message("Light red")],
        [[name, float(r.lightness), _spans(r.red), _spans(r.light_red)] for name, r in named],
        Message("Refitted ranges run from the 10th to the 90th percentile of the training side."),
        "ranges",
    )
    return Section(Message("Stage 2: red against light red"), [accuracies, inside, ranges])


def _with_one_red(arm: Arm, options: Sequence[str], reds: Reds) -> Arm:
    light, red = Choice(options[reds.light_red]), Choice(options[reds.red])
    return replace(
        arm,
        examples=[replace(e, label=red) if e.label == light else e for e in arm.examples],
        predictions=[replace(p, answer=red) if p.answer == light else p for p in arm.predictions],
    )


def _spans(chroma: Chroma) -> str:
    return "{:.1f} ≤ a ≤ {:.1f}, {:.1f} ≤ b ≤ {:.1f}".format(*chroma.a, *chroma.b)
