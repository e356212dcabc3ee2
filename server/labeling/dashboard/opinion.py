"""Dawid-Skene's second opinion on a choice. It points at final labels, and never changes one."""

from dataclasses import dataclass

import numpy as np

from ml.agreement.votes import dawid_skene
from ml.answers import Kind
from ml.messages import Message
from server.labeling.dashboard.scope import Scope
from server.labeling.dashboard.sources import options_in_use, ratings_of
from server.labeling.models import Case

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
    said = scope.said.panels(scope.said.regular & scope.said.this_round)
    ratings = ratings_of(scope.question, said)
    if len(ratings.items) < FEWEST_CASES:
        reason = Message(
            "A second opinion needs {count} photos with two readings or more.", count=FEWEST_CASES
        )
        return SecondOpinion(0, 0, [], reason)
    cases, starts = np.unique(said.case, return_index=True)
    labeled, finals = said.standard[starts] > 0, said.standard_option[starts]
    chances = dawid_skene(ratings).probabilities
    _, places = options_in_use(scope.question, said.option)
    own = np.where(places[finals] < 0, 0.0, chances[np.arange(len(cases)), places[finals]])
    doubted = np.flatnonzero(labeled & (own < 0.5) & (chances.max(axis=1) > 0.5))
    worst = doubted[np.argsort(own[doubted], kind="stable")[:MOST_DOUBTS]]
    rows = dict(zip(cases[worst].tolist(), worst, strict=True))
    facts = Case.objects.filter(pk__in=rows).values_list("pk", "photo", "adjudication")
    doubts = [
        Doubt(
            case,
            photo,
            scope.question.options[finals[row := rows[case]]].key,
            float(own[row]),
            ratings.options[chances[row].argmax()],
            float(chances[row].max()),
            bool(ruling),
        )
        for case, photo, ruling in facts
    ]
    doubts.sort(key=lambda doubt: (doubt.final_probability, doubt.case))
    return SecondOpinion(int(labeled.sum()), len(doubted), doubts)
