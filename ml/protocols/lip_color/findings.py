"""The sections of lip-color in its report."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from ml.answers import Choice
from ml.classical.projection import standardized
from ml.classical.ranking import Selector
from ml.classical.rows import Floats, Numbers
from ml.classical.selection import SIZES
from ml.dataset.samples import Example
from ml.evaluation.arms import Arm
from ml.evaluation.significance import corrected_t_test
from ml.features.specimen import Specimen
from ml.features.vectors import LIP_FAMILIES, LIP_FEATURES
from ml.messages import Message
from ml.protocols.lip_color.methods import CLASSIFIERS, SELECTIONS, Classifier, Method
from ml.protocols.measured import Measured
from ml.protocols.procedure import Published
from ml.protocols.remarks import on_measuring
from ml.protocols.units import Values
from ml.reports.charts import Bars, HeatMap, Lines, Panels, Series
from ml.reports.document import Cell, Figure, Gallery, Part, Picture, Section, Table
from ml.reports.pictures import picture_of

SIGNIFICANT = 0.05
DEEPEST_COLOR = 3
FAMILIES = {"color": Message("Color"), "texture": Message("Texture"), "moments": Message("Moments")}
METHODS = (
    Message(
        "Inside each mask, 84 features were measured: the mean and variance of RGB, HSI, YCbCr and "
        "YIQ, 13 Haralick features and 47 Zernike moments. They were turned into z-scores."
    ),
    Message(
        "SVM-RFE, mRMR and information gain ranked them, and the number to keep (1 to 12, 16, 20, "
        "26, 40 or 84) was chosen by an SVM's accuracy on three inner folds."
    ),
    Message(
        "The classifiers were a one-against-one SVM with a polynomial kernel of degree 2 and "
        "C = 1, the same with weighted classes, MAPLSC, naive Bayes and kNN (k = 5). They were "
        "compared by the corrected resampled t-test."
    ),
)
PUBLISHED_FIGURES = tuple(
    Published(Method(selector, classifier).name, "accuracy", value)
    for selector, values in (
        (Selector.SVM_RFE, (0.84, 0.81, 0.79, 0.81, 0.77)),
        (None, (0.80, 0.82, 0.78, 0.76, 0.71)),
    )
    for classifier, value in zip(Classifier, values, strict=True)
)


def features(measured: Measured) -> Section:
    cohort = measured.cohort

    def picture(example: Example) -> Picture:
        specimen = Specimen.of_lips(example.sample)
        label = cohort.name(example.label_as(Choice).option)
        return picture_of(example.sample.photo, specimen.picture(specimen.inside), label)

    unmasked = np.array([example.sample.within is None for example in measured.examples])
    remarks = {Message("No final mask: the lips were found in the face."): unmasked}
    _, rows = standardized(measured.rows("lips").take(measured.final.train))
    heat_map = HeatMap(
        rows.values.T.clip(-DEEPEST_COLOR, DEEPEST_COLOR),
        LIP_FEATURES,
        (),
        Message("z-score"),
        clustered=True,
        groups=[cohort.name(cohort.target.options[each]) for each in rows.classes],
    )
    caption = Message(
        "The features of each train and validation photo, both clustered by average linkage. "
        "The marks below give each photo's class."
    )
    return Section(
        Message("Features"),
        [
            *on_measuring(measured, remarks),
            Gallery(
                list(map(picture, measured.first_of_each_class())),
                Message("A photo of each class, as it is measured."),
            ),
            Figure(heat_map, caption, "heat-map"),
        ],
    )


def selection(values: Sequence[Values]) -> Section:
    def by_fold(selector: Selector, name: str) -> Numbers:
        return np.concatenate([each[f"{selector}.{name}"] for each in values])

    places = {each: by_fold(each, "ranking").argsort(axis=1) + 1 for each in Selector}
    kept = {each: places[each] <= by_fold(each, "size")[:, None] for each in Selector}
    family_of = np.array([family for family, names in LIP_FAMILIES.items() for _ in names])

    curves = [Series(SELECTIONS[s], SIZES, by_fold(s, "curve").mean(axis=0)) for s in Selector]
    chart = Lines(curves, Message("Features kept"), Message("Accuracy"), log_x=True)
    sizes = Table(
        [Message("Selection"), Message("Median"), Message("Mean"), *FAMILIES.values()],
        [
            [
                SELECTIONS[each],
                round(np.median(kept[each].sum(axis=1))),
                float(kept[each].sum(axis=1).mean()),
                *(float(kept[each][:, family_of == f].sum(axis=1).mean()) for f in FAMILIES),
            ]
            for each in Selector
        ],
        Message("How many features a fold kept, and the mean from each family."),
        "features-kept",
    )
    ranking = Table(
        [
            Message("Feature"),
            *(Message("{selection}: rank", selection=SELECTIONS[each]) for each in Selector),
            Message("Share of folds where SVM-RFE kept it"),
        ],
        [
            [
                LIP_FEATURES[column],
                *(round(places[each][:, column].mean()) for each in Selector),
                f"{kept[Selector.SVM_RFE][:, column].mean():.0%}",
            ]
            for column in places[Selector.SVM_RFE].mean(axis=0).argsort(kind="stable")
        ],
        Message("Each feature's mean rank over all folds."),
        "ranking",
    )
    caption = Message("The SVM's accuracy on inner folds, by the number of features.")
    return Section(Message("Feature selection"), [Figure(chart, caption, "sizes"), sizes, ranking])


def accuracies(measured: Measured, arms: Mapping[str, Arm]) -> Section:
    cohort = measured.cohort
    metrics = [*(f"sensitivity:{option}" for option in cohort.target.options), "accuracy"]
    names = [*map(cohort.name, cohort.target.options), Message("Overall")]
    repeat_of = [fold.repeat for fold in measured.folds]

    def row(classifier: Classifier, arm: Arm) -> list[Cell]:
        by_repeat = replace(arm, folds=[repeat_of[fold] for fold in arm.folds]).by_fold
        return [CLASSIFIERS[classifier], *(_mean_and_variance(by_repeat[m]) for m in metrics)]

    parts: list[Part] = []
    panels = []
    for selector, title in SELECTIONS.items():
        own = {each: arms[Method(selector, each).key] for each in Classifier}
        caption = Message(
            "{selection}: accuracy by class and overall, as mean ± variance over the repeats.",
            selection=title,
        )
        rows = [row(*each) for each in own.items()]
        key = f"accuracy-{selector or 'all'}"
        parts.append(Table([Message("Classifier"), *names], rows, caption, key))
        series = [(CLASSIFIERS[c], [arm.metrics.get(m) for m in metrics]) for c, arm in own.items()]
        panels.append((title, Bars(names, series, Message("Accuracy"))))
    caption = Message("Accuracy for each class and overall, with 95% intervals.")
    return Section(
        Message("Accuracy by class"), [*parts, Figure(Panels(panels), caption, "classes")]
    )


def tests(measured: Measured, arms: Mapping[str, Arm]) -> Section:
    folds = measured.folds
    ratio = sum(len(fold.scored) for fold in folds) / sum(len(fold.train) for fold in folds)
    wins: Counter[Classifier] = Counter()
    losses: Counter[Classifier] = Counter()
    rows = []
    for pair in combinations(Classifier, 2):
        first, second = map(CLASSIFIERS.__getitem__, pair)
        row: list[Cell] = [Message("{first} against {second}", first=first, second=second)]
        for selector in SELECTIONS:
            ours, theirs = (arms[Method(selector, each).key].by_fold["accuracy"] for each in pair)
            row.append(p := corrected_t_test(ours, theirs, ratio))
            if p < SIGNIFICANT:
                winner, loser = pair if ours.mean() > theirs.mean() else pair[::-1]
                wins[winner] += 1
                losses[loser] += 1
        rows.append(row)

    p_values = Table(
        [Message("Pair"), *SELECTIONS.values()],
        rows,
        Message(
            "p-values of the corrected resampled t-test on each fold's accuracy. They are not "
            "adjusted for the number of pairs."
        ),
        "p-values",
    )
    ranked = sorted(Classifier, key=lambda each: losses[each] - wins[each])
    standings = Table(
        [Message("Classifier"), Message("Wins"), Message("Losses"), Message("Wins less losses")],
        [
            [CLASSIFIERS[each], wins[each], losses[each], wins[each] - losses[each]]
            for each in ranked
        ],
        Message("A win is a higher accuracy with p below 0.05, under any of the four selections."),
        "wins",
    )
    return Section(Message("Classifiers compared"), [p_values, standings])


def _mean_and_variance(values: Floats) -> str:
    return f"{values.mean():.3f} ± {values.var(ddof=1):.5f}"
