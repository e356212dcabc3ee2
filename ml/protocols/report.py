"""A run's report: the paper's own sections, inside a frame that all protocols share."""

import json
from collections.abc import Callable, Iterator

import numpy as np

from ml.agreement.bootstrap import MAX_BLOCKS, RESAMPLES
from ml.answers import Choice, Kind
from ml.dataset.manifest import Split
from ml.dataset.samples import count_patients
from ml.evaluation.arms import Arm
from ml.messages import Message
from ml.phrases import paragraph
from ml.protocols import population
from ml.protocols.enrollment import patients_among
from ml.protocols.outcome import Outcome
from ml.protocols.outline import BUDGETS
from ml.protocols.references import DEFAULT, TRIVIAL
from ml.reports.comparisons import confusion_map, metric_name, metric_table
from ml.reports.document import Cell, Figure, Gallery, Part, Report, Section, Table, Text, in_words
from ml.reports.edition import Edition
from ml.reports.pictures import KEY, overlay

WORST_CASES = 8


def compose(outcome: Outcome) -> Report:
    protocol, winner = outcome.run.request.protocol, outcome.winner
    title = Message("{protocol}: {target}", protocol=protocol.title, target=outcome.cohort.name())
    sections = [
        Section(Message("Result"), list(_result(outcome))),
        population.patients(outcome),
        population.labels(outcome),
        *outcome.findings.sections,
        *([_worst_cases(outcome, winner), population.subgroups(outcome, winner)] if winner else []),
        *([_published(outcome)] if outcome.findings.published else []),
        Section(Message("Methods"), [paragraph(_methods(outcome))]),
        Section(Message("Trace"), [_trace(outcome)]),
    ]
    return Report(title, sections, list(_lead(outcome)))


def edition(
    outcome: Outcome, report: Report, translate: Callable[[str], str] = str, language: str = "en"
) -> Edition:
    names, spoken = outcome.cohort.manifest.provenance.names, language.partition("-")[0]
    titles = {path: each[spoken] for path, each in names.items() if spoken in each}
    return Edition(report, outcome.translator(translate, language), language, titles)


def files(outcome: Outcome, written: Edition) -> Iterator[tuple[str, bytes]]:
    """All that lies beside report.html and says nothing of any one patient, by path."""
    summary = json.dumps(outcome.summary(written.say), indent=2, ensure_ascii=False)
    yield "report.json", summary.encode()
    yield "methods.txt", written.say(paragraph(_methods(outcome))).encode()
    yield from written.files()


def _lead(outcome: Outcome) -> Iterator[Text]:
    request, cohort = outcome.run.request, outcome.cohort
    yield from _synthetic(outcome)
    cut = request.protocol.plans[request.budget].cut
    yield Message(
        "Budget: {budget}. {cut}",
        budget=BUDGETS[request.budget],
        cut=cut or Message("This is the paper's own schedule."),
    )
    roles = [
        Message(
            "{option} stands for {role}.",
            option=cohort.name(outcome.roles[each.name]),
            role=each.about,
        )
        for each in request.protocol.roles
    ]
    yield paragraph([Message("The study is {study}.", study=cohort.manifest.study), *roles])
    if cohort.binding.by_order:
        yield Message("The paper's classes went to the options by their order. Check that it fits.")
    yield from outcome.run.enrollment.notes


def _synthetic(outcome: Outcome) -> Iterator[Message]:
    if outcome.cohort.manifest.notes.get("synthetic"):
        yield Message("The study is synthetic: its scores say nothing about patients.")


def _result(outcome: Outcome) -> Iterator[Part]:
    names, metric = outcome.cohort.manifest.provenance, outcome.metrics[0]
    ranked_by = metric_name(metric, outcome.cohort.target.key, names)
    winner, final = outcome.winner, outcome.final
    if winner and metric in winner.metrics:
        yield paragraph(_verdict(outcome, winner, ranked_by))
    caption = Message(
        "Scores on the {count} patients that the folds held out, with 95% intervals.",
        count=count_patients(outcome.arms[0].examples),
    )
    yield metric_table(outcome.arms, outcome.metrics, names, caption, "results")
    if final:
        caption = Message(
            "Scored once on {count} test patients, who had no part in training or in any choice.",
            count=count_patients(final.examples),
        )
        yield metric_table([final], outcome.metrics, names, caption, "test")
    if outcome.spent.diverged:
        caption = Message(
            "This work diverged, so its results are missing. All other work finished."
        )
        rows = [list(each) for each in outcome.spent.diverged]
        yield Table([Message("Work"), Message("Cause")], rows, caption, "diverged")


def _verdict(outcome: Outcome, winner: Arm, ranked_by: Message) -> Iterator[Message]:
    metric, rivals = outcome.metrics[0], len(outcome.findings.arms)
    yield Message(
        "{method}. {metric}: {figure}.",
        method=winner.name
        if rivals == 1
        else Message("The best of {count} methods is {method}", count=rivals, method=winner.name),
        metric=ranked_by,
        figure=in_words(winner.metrics[metric]),
    )
    for other in outcome.arms:
        if other.key in (DEFAULT, TRIVIAL) and (lead := winner.lead_over(other, metric)):
            values = {"other": other.name, "lead": in_words(lead, signed=True)}
            if lead.low > 0:
                yield Message("It is ahead of {other}: {lead}.", **values)
            elif lead.high < 0:
                yield Message("It is behind {other}: {lead}.", **values)
            else:
                yield Message("These patients cannot tell it from {other}: {lead}.", **values)
    if rivals > 1:
        yield Message(
            "It was picked on these same patients, so its score and its leads are somewhat high, "
            "and the intervals do not allow for that."
        )


def _worst_cases(outcome: Outcome, arm: Arm) -> Section:
    cohort = outcome.cohort
    confidence = np.array([each.confidence for each in arm.predictions])
    worst: dict[str, int] = {}
    for row in np.lexsort((-confidence, arm.ratings)):
        if len(worst) < WORST_CASES and arm.ratings[row] < 1:
            worst.setdefault(arm.examples[row].sample.photo, row)

    pictures = []
    for photo, row in worst.items():
        true, found = arm.examples[row].label, arm.predictions[row].answer
        words = Message("Photo {photo}: {rating}", photo=photo, rating=f"{arm.ratings[row]:.3f}")
        if isinstance(true, Choice) and isinstance(found, Choice):
            words = Message(
                "Photo {photo}: {label}, taken for {answer}",
                photo=photo,
                label=cohort.name(true.option),
                answer=cohort.name(found.option),
            )
        pictures.append(overlay(arm.examples[row].sample, true, found, words))

    caption = {
        Kind.MASK: Message("{method}: its lowest Dice scores. {key}", method=arm.name, key=KEY),
        Kind.BOXES: Message("{method}: its lowest F1 scores. {key}", method=arm.name, key=KEY),
        Kind.CHOICE: Message("{method}: its most confident mistakes.", method=arm.name),
    }[arm.target.kind]
    parts: list[Part] = [Gallery(pictures, caption) if pictures else Message("It made no mistake.")]
    if arm.target.kind is Kind.CHOICE:
        caption = Message("{method}: its answers in all folds.", method=arm.name)
        parts.append(
            Figure(confusion_map(arm, cohort.manifest.provenance), caption, "winner-confusion")
        )
    return Section(Message("Worst cases"), parts)


def _published(outcome: Outcome) -> Section:
    names, key = outcome.cohort.manifest.provenance, outcome.cohort.target.key
    published = outcome.findings.published
    methods = {str(each.method): each.method for each in published}
    metrics = list(dict.fromkeys(each.metric for each in published))
    values = {(str(each.method), each.metric): each.value for each in published}
    rows: list[list[Cell]] = [
        [method, *(values.get((words, metric), "") for metric in metrics)]
        for words, method in methods.items()
    ]
    caption = Message(
        "These figures are from other data, and cannot be compared with those above. {paper}",
        paper=outcome.run.request.protocol.paper,
    )
    headings = [Message("Method"), *(metric_name(metric, key, names) for metric in metrics)]
    return Section(
        Message("The paper's own figures"), [Table(headings, rows, caption, "published")]
    )


def _methods(outcome: Outcome) -> Iterator[Message]:
    yield from _synthetic(outcome)
    request, cohort = outcome.run.request, outcome.cohort
    used = outcome.flow[0]
    development = [row for row in used if row.split is not Split.TEST]
    yield Message(
        'We ran the "{protocol}" protocol of Glossa at its {budget} budget, on {photos} photos of '
        "{patients} patients, with {target} as the target.",
        protocol=request.protocol.name,
        budget=BUDGETS[request.budget],
        photos=len(used),
        patients=patients_among(used),
        target=cohort.name(),
    )
    if labeling := cohort.manifest.provenance.labeling.get(cohort.target.key):
        yield Message(
            "Of the dataset's labels, {read} came from blind readings under the rule {rule}, "
            "{adjudicated} were adjudicated and {imported} were imported.",
            read=labeling.read,
            rule=population.rule_of(labeling),
            adjudicated=labeling.adjudicated,
            imported=labeling.imported,
        )
    bounding = cohort.manifest.provenance.labeling.get(cohort.target.within or "")
    if bounding and bounding.by_model:
        yield Message(
            "For {count} photos with no final mask, a model's mask stood in.",
            count=bounding.by_model,
        )
    folding, count = request.protocol.plans[request.budget].folding, patients_among(development)
    if folding.share:
        yield Message(
            "The {patients} train and validation patients were split by patient, with {share} "
            "held out for scoring.",
            patients=count,
            share=f"{folding.share:.0%}",
        )
    else:
        yield Message(
            "The {patients} train and validation patients were dealt into {folds} folds, "
            "each with all of their photos.",
            patients=count,
            folds=folding.count,
        )
    if folding.repeats > 1:
        yield Message("That was repeated {repeats} times.", repeats=folding.repeats)
    yield from outcome.findings.methods
    yield Message("All fitting, and every choice of settings, used only the training side.")
    if len(outcome.findings.arms) > 1:
        yield Message("The winner was the method that scored best on the held-out patients.")
    if outcome.final:
        yield Message(
            "The winner was scored once on {count} test patients, who took no other part.",
            count=count_patients(outcome.final.examples),
        )
    yield Message(
        "Intervals are 95% bias-corrected and accelerated bootstrap intervals, from {count} "
        "resamples of patients, and widened for small samples.",
        count=RESAMPLES,
    )
    if count > MAX_BLOCKS:
        yield Message("Patients were resampled in {count} random blocks.", count=MAX_BLOCKS)


def _trace(outcome: Outcome) -> Table:
    request, spent, binding = outcome.run.request, outcome.spent, outcome.cohort.binding
    used = {**binding.keys, **outcome.roles, **binding.settings}
    rows: list[list[Cell]] = [
        [Message("Dataset fingerprint"), outcome.cohort.manifest.fingerprint],
        [Message("Protocol"), request.protocol.name],
        [Message("Inputs"), ", ".join(f"{name} = {key}" for name, key in used.items())],
        [Message("Budget"), request.budget.value],
        [Message("Seed"), str(request.seed)],
    ]
    for name, value in outcome.settings.items():
        words = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        rows.append([name, words])
    rows += [
        [Message("Device"), "; ".join(spent.devices)],
        [Message("CPU seconds"), round(spent.cpu_seconds)],
        [Message("Versions"), ", ".join(spent.versions)],
    ]
    return Table([Message("Setting"), Message("Value")], rows, key="trace")
