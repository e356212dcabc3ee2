"""The sections of the diabetes protocol in its report."""

from collections.abc import Callable, Container, Iterator, Mapping

import numpy as np

from ml.answers import Choice
from ml.classical.genetic_svm import Search, components_kept
from ml.classical.personal import Personal
from ml.classical.rows import Floats, Rows
from ml.dataset.samples import Example
from ml.evaluation.arms import Arm
from ml.evaluation.significance import paired_permutation
from ml.features.coating import Layers
from ml.features.specimen import Specimen
from ml.messages import Message
from ml.protocols.cohort import Cohort
from ml.protocols.diabetes.methods import PAPERS, RAW, RIVALS, SCALED, WITHOUT_PHOTO
from ml.protocols.measured import Measured
from ml.protocols.procedure import Published
from ml.protocols.remarks import on_measuring
from ml.protocols.units import Results
from ml.recipes.genetic_svm import absent_attributes
from ml.reports.charts import Lines, Panels, Series
from ml.reports.comparisons import METRICS, paired_table, roc_curves
from ml.reports.document import Cell, Figure, Gallery, Part, Picture, Section, Table, Text
from ml.reports.pictures import picture_of

SEARCHED = (PAPERS, SCALED, RAW, WITHOUT_PHOTO)
PUBLISHED_FIGURES = (
    Published(PAPERS.name, "accuracy", 0.7972),
    Published(PAPERS.name, "auc", 0.9037),
    Published(SCALED.name, "accuracy", 0.7877),
    Published(SCALED.name, "auc", 0.9065),
    Published(RAW.name, "accuracy", 0.7783),
    Published(RAW.name, "auc", 0.8773),
)


def methods(width: int, search: Search, personal: Personal) -> list[Message]:
    sentences = [
        Message(
            "Body and coating were separated by split-and-merge and a chrominance threshold, or by "
            "a final coating mask. Each gave its mean RGB, Lab and HSI, and four gray-level "
            "difference measures. Where there was no coating, the body's stood in."
        ),
        Message(
            "With the patient's attributes ({names}) that made {count} inputs. The median of the "
            "training side stood in for a missing value.",
            names=", ".join(personal.levels),
            count=width,
        )
        if personal.levels
        else Message("With no sex, age or BMI on record, that made {count} inputs.", count=width),
        Message(
            "The training side was evened out by SMOTE, scaled to [−1, 1] and reduced by PCA to "
            "95% of its variance."
        ),
        Message(
            "A genetic search with {population} members and {generations} generations chose C and "
            "gamma of an RBF SVM, by accuracy on {folds} inner folds that each did their own "
            "SMOTE, scaling and PCA.",
            population=search.population,
            generations=search.generations,
            folds=search.folds,
        ),
        Message(
            "It was compared with the same search on raw and on scaled inputs, and with kNN "
            "(k = 5), naive Bayes and a network of ten hidden units."
        ),
    ]
    paired = Message("What the photo adds to the attributes was tested by paired permutations.")
    return sentences + [paired] * bool(personal.levels)


def inputs(
    measured: Measured,
    personal: Personal,
    layers: Callable[[Specimen, str], Layers],
    drawn: Container[str],
) -> Section:
    def pictures(example: Example) -> Iterator[Picture]:
        photo, specimen = example.sample.photo, Specimen.of(example.sample)
        found = layers(specimen, photo)
        label = measured.cohort.name(example.label_as(Choice).option)
        yield picture_of(photo, specimen.picture(specimen.inside), label)
        yield picture_of(photo, specimen.picture(found.body), Message("Body"))
        yield picture_of(photo, specimen.picture(found.coating), Message("Coating"))

    remarks = {Message("No coating: the body's measures stand in."): ~measured.arrays["coated"]}
    for name, known in zip(personal.levels, personal.rows(measured.examples).T, strict=True):
        words = Message("No {name}: the median of the training side stands in.", name=name)
        remarks[words] = np.isnan(known)
    corrected = sum(example.sample.photo in drawn for example in measured.examples)
    shown = [each for example in measured.first_of_each_class() for each in pictures(example)]
    return Section(
        Message("Inputs"),
        [
            *([absent_attributes(personal)] if personal.absent else []),
            Message(
                "Photos with a final coating mask: {count}. In the others the coating was found "
                "automatically.",
                count=corrected,
            ),
            *on_measuring(measured, remarks),
            Gallery(shown, Message("A tongue of each class, as it is measured."), columns=6),
        ],
    )


def preparation(cohort: Cohort, train: Rows, even: Rows, explained: Floats) -> Section:
    """`even` is `train` after SMOTE, and `explained` the variance along its principal axes."""
    sizes = zip(cohort.target.options, train.sizes.tolist(), even.sizes.tolist(), strict=True)
    smote = Table(
        [cohort.name(), Message("Before SMOTE"), Message("After SMOTE")],
        [[cohort.name(option), before, after] for option, before, after in sizes],
        Message("Rows on the training side. Scored patients are never oversampled."),
        "smote",
    )
    components = np.arange(1, len(explained) + 1)
    series = [
        Series(Message("Up to this component"), components, explained.cumsum()),
        Series(Message("This component"), components, explained),
        Series("95%", components[[0, -1]], [0.95, 0.95], baseline=True),
    ]
    caption = Message(
        "PCA keeps {kept} components of {count} inputs.",
        kept=components_kept(explained),
        count=train.values.shape[1],
    )
    chart = Lines(series, Message("Component"), Message("Share of the variance"))
    return Section(Message("Oversampling and PCA"), [smote, Figure(chart, caption, "variance")])


def searches(arms: Mapping[str, Arm], results: Results) -> Section:
    rows: list[list[Cell]] = []
    curves = []
    for method in (each for each in SEARCHED if each.key in arms):
        found = results[method.key]
        chosen = [found[name] for name in ("inputs", "C", "gamma", "tried")]
        rows.append([method.name, *chosen, found["best"][-1]])
        generations = range(1, len(found["best"]) + 1)
        series = [
            Series(Message("Best"), generations, found["best"]),
            Series(Message("Mean"), generations, found["mean"]),
        ]
        curves.append((method.name, Lines(series, Message("Generation"), Message("Fitness"))))
    headings: list[Text] = [
        Message("Method"),
        Message("Inputs"),
        "C",
        "gamma",
        Message("Genomes tried"),
        Message("Fitness"),
    ]
    caption = Message(
        "Fitness is accuracy on inner folds. The search picks the highest, so it is no estimate "
        "for new patients."
    )
    figure = Figure(Panels(curves), Message("Fitness in each generation."), "fitness")
    return Section(
        Message("The genetic search"), [Table(headings, rows, caption, "search"), figure]
    )


def comparison(cohort: Cohort, arms: Mapping[str, Arm], results: Results) -> Section:
    positive = cohort.binding.roles["positive"]
    times = Table(
        [Message("Method"), METRICS["accuracy"], Message("Training (CPU seconds)")],
        [[arm.name, arm.metrics["accuracy"], results[key]["seconds"]] for key, arm in arms.items()],
        Message("The time of a genetic SVM includes its search."),
        "training-time",
    )

    def curves(key: str, caption: Message, *methods: str) -> Figure:
        shown = [(arms[each].name, arms[each], positive) for each in methods if each in arms]
        return Figure(roc_curves(shown), caption, key)

    name = cohort.name(positive)
    return Section(
        Message("Classifiers compared"),
        [
            times,
            curves(
                "roc-inputs",
                Message("ROC curves for {option}, by what the SVM is given.", option=name),
                *(each.key for each in SEARCHED),
            ),
            curves(
                "roc-classifiers",
                Message("ROC curves for {option}, by classifier.", option=name),
                *(each.key for each in (PAPERS, *RIVALS)),
            ),
            paired_table(
                [(arms[PAPERS.key], arms[each.key]) for each in (SCALED, RAW, *RIVALS)],
                "accuracy",
                Message("The paper's choice against each of the others."),
                "tests",
            ),
        ],
    )


def what_the_photo_adds(arms: Mapping[str, Arm], personal: Personal) -> Section:
    part: Part = Message(
        "This cannot be tested, because no patient has a sex, an age or a BMI. Import them, and "
        "run the protocol again."
    )
    if alone := arms.get(WITHOUT_PHOTO.key):
        both = arms[PAPERS.key]
        part = Table(
            [
                Message("Metric"),
                Message("With the photo"),
                Message("Without it"),
                Message("The photo adds"),
            ],
            [
                [METRICS[m], both.metrics.get(m), alone.metrics.get(m), both.lead_over(alone, m)]
                for m in ("accuracy", "balanced_accuracy", "auc")
            ],
            Message(
                "The paper's method against {names} alone, on the same patients. For accuracy, "
                "paired permutations give p = {p}.",
                names=", ".join(personal.levels),
                p=f"{paired_permutation(both, alone):.2g}",
            ),
            "what-the-photo-adds",
        )
    return Section(Message("What the photo adds"), [part])
