"""Dawid-Skene's second opinion on a choice. It points at final labels, and never changes one."""

from dataclasses import dataclass

from ml.agreement.votes import dawid_skene
from ml.answers import Kind
from ml.messages import Message
from server.labeling.dashboard.scope import Scope
from server.labeling.dashboard.sources import ratings_of

# With fewer, the readers' error rates are guesses.
FEWEST_CASES = 20
MOST_DOUBTS = 200


@dataclass(frozen=True, slots=True)
class Doubt:
    case: int
    photo: int
    final: str
    final_probability: float
    likeliest: str
    probability: float
    adjudicated: bool


@dataclass(frozen=True, slots=True)
class SecondOpinion:
    checked: int
    """How many final labels have two readings or more to be checked against."""
    doubted: int
    doubts: list[Doubt]
    """The least likely finals first, up to `MOST_DOUBTS`."""
    reason: Message | None = None


def second_opinion(scope: Scope) -> SecondOpinion:
    if scope.question.kind != Kind.CHOICE:
        return SecondOpinion(0, 0, [], Message("A second opinion is given on choices only."))
    ratings = ratings_of(scope.question, scope.this_round)
    if len(ratings.items) < FEWEST_CASES:
        reason = Message(
            "A second opinion needs {count} photos with two readings or more.", count=FEWEST_CASES
        )
        return SecondOpinion(0, 0, [], reason)
    fitted = dict(zip(ratings.items, dawid_skene(ratings).probabilities.tolist(), strict=True))
    finals = scope.cases.filter(label__isnull=False)
    checked, doubts = 0, []
    for case, photo, final, ruling in finals.values_list(
        "pk", "photo", "label__choice", "adjudication"
    ):
        if row := fitted.get(str(case)):
            checked += 1
            chances = dict(zip(ratings.options, row, strict=True))
            own, best = chances.get(final, 0.0), max(chances, key=chances.__getitem__)
            if own < 0.5 < chances[best]:
                doubts.append(Doubt(case, photo, final, own, best, chances[best], bool(ruling)))
    doubts.sort(key=lambda doubt: (doubt.final_probability, doubt.case))
    return SecondOpinion(checked, len(doubts), doubts[:MOST_DOUBTS])
