"""A simulation in words, tables and a plot."""

from collections.abc import Mapping, Sequence

from ml.answers import Kind
from ml.messages import Message
from ml.reports.charts import Lines, Series
from ml.reports.document import Figure, Report, Section, Table, in_words
from ml.selection.curves import Curves, Strategy

NAMES = {
    Strategy.RANDOM: Message("Random order"),
    Strategy.DIVERSITY: Message("Diversity alone"),
    Strategy.UNCERTAINTY: Message("Uncertainty alone"),
    Strategy.GLOSSA: Message("Glossa's order"),
}


def metric_of(kind: Kind) -> str:
    return "accuracy" if kind is Kind.CHOICE else "patch_dice"


def finding(found: Curves) -> Message:
    """What the intervals allow one to say of the order that the queue uses."""
    gain = next(curve.gain for curve in found.curves if curve.strategy is Strategy.GLOSSA)
    lead = in_words(gain, signed=True)
    if gain.low > 0:
        return Message("Glossa's order beats random order here, on average by {lead}.", lead=lead)
    if gain.high < 0:
        return Message("Glossa's order trails random order here, on average by {lead}.", lead=lead)
    return Message(
        "These patients cannot tell Glossa's order from random order: they differ by {lead}.",
        lead=lead,
    )


def method(found: Curves, kind: Kind) -> list[Message]:
    if kind is Kind.CHOICE:
        learner = Message(
            "The learner is the default recipe's classifier, on color statistics and pretrained "
            "features, and answers with the most probable option."
        )
    else:
        learner = Message(
            "Training a network at every step would take days, so a linear classifier on a 16 by "
            "16 grid of pretrained features stands in for it. Its Dice on that grid serves to "
            "compare the orders, and is not the score that a trained model would have."
        )
    design = Message(
        "The final labels of {patients} train and validation patients ({photos} photos) were "
        "replayed with {seeds} seeds. Each seed holds out a fifth of the patients, reveals the "
        "others' labels {batch} at a time, and scores the learner on those held out. Test patients "
        "take no part. Intervals are 95%, from resampling patients.",
        patients=found.patients,
        photos=found.photos,
        seeds=found.plan.seeds,
        batch=found.labels[0],
    )
    return [design, learner]


def plot(found: Curves, kind: Kind) -> Lines:
    banded = (Strategy.RANDOM, Strategy.GLOSSA)
    series = [
        Series(
            NAMES[curve.strategy],
            found.labels,
            curve.scores if curve.strategy in banded else [each.value for each in curve.scores],
            baseline=curve.strategy is Strategy.RANDOM,
        )
        # The first line stands out.
        for curve in reversed(found.curves)
    ]
    return Lines(series, Message("Labels"), _metric_name(kind))


def report(
    found: Curves,
    question: str,
    kind: Kind,
    explanation: Sequence[Message],
    trace: Mapping[str, str],
) -> Report:
    names = [NAMES[curve.strategy] for curve in found.curves]
    scores = Table(
        [Message("Labels"), *names],
        [
            [str(count), *(in_words(curve.scores[step]) for curve in found.curves)]
            for step, count in enumerate(found.labels)
        ],
    )
    caption = Message("Scores on held-out patients. The bands are 95% intervals.")
    figure = Figure(plot(found, kind), caption, "curves")
    origin = Table([Message("Setting"), Message("Value")], [list(row) for row in trace.items()])
    return Report(
        Message("What to read next for {question}: a simulation", question=question),
        [
            Section(Message("Result"), [finding(found), figure, summary(found)]),
            Section(Message("Method"), explanation),
            Section(_metric_name(kind), [scores]),
            Section(Message("Trace"), [origin]),
        ],
    )


def summary(found: Curves) -> Table:
    most = found.labels[-1]
    return Table(
        [
            Message("Order"),
            Message("Average lead over random order"),
            Message("At {half} labels, against random order at {most}", half=found.half, most=most),
            Message("Labels to reach random order at {most}", most=most),
        ],
        [
            [
                NAMES[curve.strategy],
                "" if curve.strategy is Strategy.RANDOM else in_words(curve.gain, signed=True),
                in_words(curve.at_half, signed=True),
                str(curve.labels_to_match) if curve.labels_to_match else Message("Not reached"),
            ]
            for curve in found.curves
        ],
    )


def _metric_name(kind: Kind) -> Message:
    return Message("Accuracy") if kind is Kind.CHOICE else Message("Dice on the grid of patches")
