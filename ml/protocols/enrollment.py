"""Which photos take part in a run, and whether they are enough. It needs no pixels."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import mode

from ml.answers import Kind
from ml.dataset.manifest import Split, Target
from ml.dataset.provenance import LeftOut
from ml.messages import Message, titled
from ml.protocols.binding import Binding, with_flags
from ml.protocols.outline import Protocol
from ml.recipes.card import FEWEST_PATIENTS_TO_SCORE
from ml.recipes.contract import Budget


@dataclass(frozen=True, slots=True)
class Row:
    """One photo. `answers` has a key for each final label: the option, or "" for a drawing.

    `unfit` is a reason, known only to those who have seen the labels, why it cannot be used.
    """

    photo: str
    patient: str
    split: Split
    answers: Mapping[str, str]
    group: str = ""
    unfit: Message | None = None


@dataclass(frozen=True, slots=True)
class Enrollment:
    """A run may start when there are no `problems`. `notes` say what it will lack.

    `target` has lost the options that no patient outside the test shows.
    """

    target: Target
    development: Sequence[Row]
    test: Sequence[Row]
    left_out: Sequence[LeftOut]
    problems: Sequence[Message]
    notes: Sequence[Message]


def enroll(protocol: Protocol, binding: Binding, budget: Budget, rows: Sequence[Row]) -> Enrollment:
    target = binding.target
    needed = [
        binding.keys[each.name] for each in protocol.inputs if not (each.optional or each.sparse)
    ]

    def obstacle(row: Row) -> Message | None:
        if missing := next((key for key in needed if key not in row.answers), None):
            return Message('No final label for "{key}"', key=titled(missing))
        if target.kind is Kind.CHOICE and row.answers[target.key] not in target.options:
            return Message(
                'The option "{option}" takes no part',
                option=titled(target.key, row.answers[target.key]),
            )
        return row.unfit

    used, left_out = sift(rows, obstacle)
    development = [row for row in used if row.split is not Split.TEST]
    notes = []
    if target.kind is Kind.CHOICE and not protocol.roles:
        shown = {row.answers[target.key] for row in development}
        if absent := [option for option in target.options if option not in shown]:
            notes.append(
                Message(
                    "No train or validation patient shows {options}, so the run leaves that out.",
                    options=titled(target.key, *absent),
                )
            )
            target = replace(target, options=tuple(filter(shown.__contains__, target.options)))
            used, left_out = sift(rows, obstacle)

    test = [row for row in used if row.split is Split.TEST]
    if (tested := patients_among(test)) < FEWEST_PATIENTS_TO_SCORE:
        notes.append(
            Message(
                "The winner is not scored on test patients: that takes {needed} with labels, "
                "and there are {count}.",
                needed=FEWEST_PATIENTS_TO_SCORE,
                count=tested,
            )
        )
        if test:
            left_out.append(LeftOut(Message("Too few test patients to score"), tested, len(test)))
        test = []
    needs = max(protocol.plans[budget].folding.fewest_patients, protocol.fewest_patients)
    problems = _too_few(protocol, target, needs, development)
    for wanted in protocol.inputs:
        if wanted.sparse:
            question = replace(binding.inputs[wanted.name], within=target.within)
            keys = {question.key, target.within} - {None}
            labeled = [r for r in rows if r.split is not Split.TEST and keys <= r.answers.keys()]
            problems += _too_few(protocol, question, needs, labeled)
    if not development and left_out:
        problems = [_nobody(left_out)]
    elif problems and (unfit := [row.unfit for row in rows if row.unfit]):
        as_planned = [replace(row, unfit=None) for row in rows]
        if not enroll(protocol, binding, budget, as_planned).problems:
            problems = [too_many_unusable(unfit)]
    return Enrollment(target, development, test, left_out, problems, notes)


def sift(
    rows: Sequence[Row], obstacle: Callable[[Row], Message | None]
) -> tuple[list[Row], list[LeftOut]]:
    """Keep the rows with no obstacle. A patient who loses every photo counts under one reason."""
    kept: list[Row] = []
    reasons: dict[str, Message] = {}
    dropped: dict[str, list[Row]] = defaultdict(list)
    for row in rows:
        if reason := obstacle(row):
            reasons[str(reason)] = reason
            dropped[str(reason)].append(row)
        else:
            kept.append(row)
    counted = {row.patient for row in kept}
    left_out = []
    for words in reversed(dropped):
        gone = {row.patient for row in dropped[words]} - counted
        counted |= gone
        left_out.append(LeftOut(reasons[words], len(gone), len(dropped[words])))
    return kept, left_out[::-1]


def _too_few(protocol: Protocol, target: Target, needed: int, rows: Sequence[Row]) -> list[Message]:
    if target.kind is not Kind.CHOICE:
        shortage = Message(
            'Train and validation patients with a final label for "{key}": {count}. '
            "The folds need {needed}. Label more photos.",
            key=titled(target.key),
            count=_independent(rows),
            needed=needed,
        )
        return [shortage] if _independent(rows) < needed else []
    if len(target.options) < 2:
        return [
            Message(
                'Train and validation patients show fewer than two options of "{key}", so there '
                "is nothing to tell apart. Label photos that show another option.",
                key=titled(target.key),
            )
        ]
    counts = {
        option: _independent(row for row in rows if row.answers[target.key] == option)
        for option in target.options
    }
    enough = [option for option, count in counts.items() if count >= needed]
    fix = Message("Label more photos that show it.")
    if len(enough) >= 2 and not protocol.roles:
        fix = with_flags(
            Message("Label more photos that show it, or leave that option out."),
            f"options={','.join(enough)}",
        )
    return [
        Message(
            'Train and validation patients whose "{key}" is "{option}": {count}. '
            "The folds need {needed} of each class. {fix}",
            key=titled(target.key),
            option=titled(target.key, option),
            count=count,
            needed=needed,
            fix=fix,
        )
        for option, count in counts.items()
        if count < needed
    ]


def _nobody(left_out: Sequence[LeftOut]) -> Message:
    commonest = max(left_out, key=lambda each: each.photos)
    return Message(
        "No train or validation photo can be used. The commonest reason, with {photos} photos: "
        "{reason}. Label photos for every input of the protocol.",
        photos=commonest.photos,
        reason=commonest.reason,
    )


def too_many_unusable(reasons: Sequence[Message]) -> Message:
    """Only a worker finds this, and blind readers see its errors: it names no class or photo."""
    commonest = mode(reason.template for reason in reasons)
    return Message(
        "Too few patients are left for the folds, because {count} photos cannot be used. Correct "
        "them, or label more photos. The commonest reason: {reason}",
        count=len(reasons),
        reason=next(reason for reason in reasons if reason.template == commonest),
    )


def patients_among(rows: Iterable[Row]) -> int:
    return len({row.patient for row in rows})


def _independent(rows: Iterable[Row]) -> int:
    return len({row.group or row.patient for row in rows})
