"""The parts of a report about its patients: who took part, how they were labeled, and subgroups."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from statistics import mean, stdev

from ml.answers import Choice, Kind
from ml.dataset.manifest import Split
from ml.dataset.provenance import Labeling, Provenance
from ml.dataset.samples import Example, Sample, count_patients
from ml.evaluation.arms import Arm
from ml.messages import Message
from ml.protocols.enrollment import patients_among
from ml.protocols.outcome import Outcome
from ml.recipes.card import FEWEST_PATIENTS_TO_SCORE
from ml.reports.comparisons import metric_name
from ml.reports.document import Cell, Part, Section, Table, Text

AGE_BANDS = (
    (40, Message("Under 40")),
    (60, Message("40 to 59")),
    (float("inf"), Message("60 and over")),
)
AGREEMENT = {
    "fleiss_kappa": Message("Fleiss' kappa"),
    "krippendorff_alpha": Message("Krippendorff's alpha"),
    "gwet_ac1": Message("Gwet's AC1"),
    "dice": Message("Dice"),
    "iou": Message("IoU"),
}
SPLITS = {
    Split.TRAIN: Message("Train"),
    Split.VALIDATION: Message("Validation"),
    Split.TEST: Message("Test"),
}
PATIENTS, PHOTOS = Message("Patients"), Message("Photos")
NOT_RECORDED = Message("Not recorded")


def patients(outcome: Outcome) -> Section:
    return Section(PATIENTS, [_flow(outcome), _characteristics(outcome)])


def labels(outcome: Outcome) -> Section:
    names, keys = outcome.cohort.manifest.provenance, outcome.cohort.binding.keys.values()
    known = {key: names.labeling[key] for key in keys if key in names.labeling}
    heading = Message("Labels and reader agreement")
    if not known:
        return Section(heading, [Message("The dataset does not say how its labels were made.")])
    sources = Table(
        [
            Message("Question"),
            Message("Rule"),
            Message("From blind readings"),
            Message("Adjudicated"),
            Message("Imported"),
            Message("From a model"),
            Message("Disputed"),
            Message("Not assessable"),
        ],
        [[names.name(key), rule_of(each), *_counts(each)] for key, each in known.items()],
        Message("Where the labels came from, in photos. Glossa cannot vouch for imported ones."),
        "labels",
    )
    rows: list[list[Cell]] = [
        [names.name(key), AGREEMENT[statistic], figure, figure.n]
        for key, each in known.items()
        for statistic, figure in each.agreement.items()
    ]
    agreement: Part = Message("No photo was read by several readers, so agreement is unknown.")
    if rows:
        headings = [Message("Question"), Message("Statistic"), Message("Value"), PATIENTS]
        agreement = Table(headings, rows, Message("Agreement between readers."), "agreement")
    return Section(heading, [sources, agreement])


def subgroups(outcome: Outcome, arm: Arm) -> Section:
    names, metrics = outcome.cohort.manifest.provenance, outcome.metrics[:2]
    rows: list[list[Cell]] = []
    for trait, group_of in _traits(names):
        found = {str(group): group for each in arm.examples if (group := group_of(each.sample))}
        groups = sorted(found.items(), key=lambda each: _place(each[1]))
        for words, group in [*groups, ("", NOT_RECORDED)] if groups else []:
            if part := arm.among(_belonging(group_of, words)):
                name = Message("{trait}: {group}", trait=trait, group=group)
                count = count_patients(part.examples)
                # Fewer would tell nothing of the method, and much of those patients.
                figures = part.metrics if count >= FEWEST_PATIENTS_TO_SCORE else {}
                rows.append([name, count, *map(figures.get, metrics)])
    heading = Message("Results by sex, age and site")
    if not rows:
        return Section(heading, [Message("No sex, age or site is recorded for these patients.")])
    columns = [metric_name(metric, arm.target.key, names) for metric in metrics]
    caption = Message(
        "{method}, on the patients that each fold held out. A group needs {needed} to be scored.",
        method=arm.name,
        needed=FEWEST_PATIENTS_TO_SCORE,
    )
    return Section(
        heading, [Table([Message("Group"), PATIENTS, *columns], rows, caption, "subgroups")]
    )


def rule_of(labeling: Labeling) -> Message:
    return Message("{needed} of {seats}", needed=labeling.needed, seats=labeling.seats)


def _counts(each: Labeling) -> list[int]:
    final = [each.read, each.adjudicated, each.imported, each.by_model]
    return [*final, each.disputed, each.not_assessable]


def _flow(outcome: Outcome) -> Table:
    used, left_out = outcome.flow
    test = [row for row in used if row.split is Split.TEST]
    development = [row for row in used if row.split is not Split.TEST]
    enrolled = patients_among(used) + sum(each.patients for each in left_out)
    rows: list[list[Cell]] = [
        [
            Message("Enrolled in the study"),
            enrolled,
            len(used) + sum(each.photos for each in left_out),
        ],
    ]
    for each in left_out:
        rows.append([Message("Left out: {reason}", reason=each.reason), each.patients, each.photos])
    rows += [
        [Message("Used in the folds"), patients_among(development), len(development)],
        [Message("Used for the test"), patients_among(test), len(test)],
    ]
    caption = Message("Patient flow. A patient counts as left out where their last photo is.")
    return Table([Message("Step"), PATIENTS, PHOTOS], rows, caption, "patient-flow")


def _characteristics(outcome: Outcome) -> Table:
    cohort, split_of = outcome.cohort, {row.photo: row.split for row in outcome.flow[0]}
    names = cohort.manifest.provenance
    columns = [
        [each for each in cohort.everyone if split_of.get(each.sample.photo) is split]
        for split in Split
    ]
    people = [
        list({each.sample.patient: each.sample for each in part}.values()) for part in columns
    ]
    rows: list[list[Cell]] = [[PATIENTS, *map(len, people)], [PHOTOS, *map(len, columns)]]
    for key in cohort.manifest.attributes:
        values = [[each.attributes.get(key) for each in part] for part in people]
        known = {value for part in values for value in part if value is not None}
        if known and key in cohort.manifest.numeric:
            name = Message("{name}, mean (SD)", name=names.name(key))
            rows.append([name, *map(_mean_and_deviation, values)])
        # Free text stays out of a report, so an attribute must be known to have options.
        elif known and (key == "sex" or all(f"{key}.{value}" in names.names for value in known)):
            rows += _shares(
                names.name(key),
                values,
                {each: names.name(key, str(each)) for each in sorted(known)},
            )
    sites = [[each.site or None for each in part] for part in people]
    if known_sites := sorted({site for part in sites for site in part if site}):
        rows += _shares(Message("Site"), sites, {site: site for site in known_sites})
    if cohort.target.kind is Kind.CHOICE:
        chosen = [[_option(each) for each in part] for part in columns]
        name = Message("{name}, in photos", name=cohort.name())
        rows += _shares(name, chosen, {each: cohort.name(each) for each in cohort.target.options})
    caption = Message("Patient characteristics by split.")
    return Table([Message("Characteristic"), *SPLITS.values()], rows, caption, "characteristics")


def _option(example: Example) -> str:
    return example.label_as(Choice).option


def _mean_and_deviation(values: Sequence[str | float | None]) -> Cell:
    numbers = [float(value) for value in values if value is not None]
    if len(numbers) < 2:
        return None
    words = f"{mean(numbers):.1f} ({stdev(numbers):.1f})"
    missing = len(values) - len(numbers)
    return (
        Message("{words}; {count} not recorded", words=words, count=missing) if missing else words
    )


def _shares(
    trait: Text, columns: Sequence[Sequence[object]], groups: dict[object, Text]
) -> Iterator[list[Cell]]:
    counts = [Counter(column) for column in columns]
    for value, group in [*groups.items(), (None, NOT_RECORDED)]:
        if any(count[value] for count in counts):
            cells = [
                f"{each[value]} ({each[value] / each.total():.0%})" if each else "0"
                for each in counts
            ]
            yield [Message("{trait}: {group}", trait=trait, group=group), *cells]


def _traits(names: Provenance) -> list[tuple[Text, Callable[[Sample], Text]]]:
    """Each with a photo's group in it, which is empty where that is not recorded."""

    def sex(sample: Sample) -> Text:
        return (
            names.name("sex", str(sample.attributes["sex"])) if "sex" in sample.attributes else ""
        )

    def age(sample: Sample) -> Text:
        years = sample.attributes.get("age")
        if not isinstance(years, float):
            return ""
        return next(band for end, band in AGE_BANDS if years < end)

    return [(Message("Sex"), sex), (Message("Age"), age), (Message("Site"), lambda each: each.site)]


def _belonging(group_of: Callable[[Sample], Text], words: str) -> Callable[[Sample], bool]:
    return lambda sample: str(group_of(sample)) == words


def _place(group: Text) -> tuple[int, str]:
    """Age bands go by age, and other groups by name."""
    bands: list[Text] = [band for _, band in AGE_BANDS]
    return bands.index(group) if group in bands else 0, str(group)
