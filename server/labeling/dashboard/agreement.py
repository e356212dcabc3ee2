"""How well the readers of a question agree: overall, per option and per pair of readers."""

from dataclasses import dataclass

import numpy as np

from ml.agreement.coefficients import choice_agreement
from ml.agreement.pairs import between_readers
from ml.agreement.ratings import Ratings
from ml.answers import Kind
from ml.messages import Message
from server.labeling.dashboard.matches import between_colleagues
from server.labeling.dashboard.scope import Scope
from server.labeling.dashboard.sources import ratings_of
from server.labeling.dashboard.statistics import Figures, Measured, Statistic, figures_of

# A crowd has thousands of pairs, each with too few items in common to say anything.
MOST_PAIRED_READERS = 40


@dataclass(frozen=True, slots=True)
class Agreement:
    overall: Measured
    options: dict[str, Figures]
    pairs: dict[tuple[str, str], Measured]


@dataclass(frozen=True, slots=True)
class Basis:
    """What the figures rest on, and what they leave out."""

    hidden: int
    """Cases, where the rest counts readings."""
    readings: int
    cannot_assess: int
    with_proposal: int
    accepted_proposal: int
    imported: int
    left_out: int
    """Asked for because of other answers."""
    uneven_import: bool
    """Some photos came with more readers than others, which no file says the reason for."""

    def notes(self) -> list[Message]:
        """What a paper has to say beside the figures."""
        counted = (
            (
                self.hidden,
                Message(
                    "Photos left out because you may still read them: {count}.", count=self.hidden
                ),
            ),
            (
                self.left_out,
                Message(
                    "Tie-breaking readings and re-reads, left out: {count}.", count=self.left_out
                ),
            ),
            (
                self.cannot_assess,
                Message(
                    'Readings of "cannot assess", treated as missing: {count}.',
                    count=self.cannot_assess,
                ),
            ),
            (
                self.with_proposal,
                Message(
                    "Readings made with a model's proposal in view: {count} of {readings}.",
                    count=self.with_proposal,
                    readings=self.readings,
                ),
            ),
            (
                self.uneven_import,
                Message(
                    "Some imported photos have more readers than others. If the further readers "
                    "were asked because the first differed, these figures are biased: draw a "
                    "random sample, and report that."
                ),
            ),
        )
        return [note for count, note in counted if count]


def question_agreement(scope: Scope) -> Agreement:
    question, said = scope.question, scope.said
    if question.kind == Kind.CHOICE:
        return rated_agreement(ratings_of(question, said.panels(said.counted)))
    pairs = between_colleagues(question, said)
    names, by_pair = pairs.said.names(), {}
    low, high = np.sort(pairs.said.reader[np.stack([pairs.first, pairs.second])], axis=0)
    keys = low * (max(names, default=0) + 1) + high
    for key in np.unique(keys):
        rows = np.flatnonzero(keys == key)
        one, other = sorted([names[low[rows[0]]], names[high[rows[0]]]])
        by_pair[one, other] = pairs.measured(rows)
    return Agreement(pairs.measured(), {}, dict(sorted(by_pair.items())))


def rated_agreement(ratings: Ratings) -> Agreement:
    result = choice_agreement(ratings)
    paired = between_readers(ratings) if len(ratings.readers) <= MOST_PAIRED_READERS else {}
    pairs = {readers: Measured.of(pair) for readers, pair in paired.items()}
    figures = figures_of(result)
    if len(pairs) == 1:
        # Cohen's kappa describes a whole study only when the study has two readers.
        (only,) = pairs.values()
        figures = only.figures | figures
    overall = Measured(result.items, {name: figures[name] for name in Statistic if name in figures})
    return Agreement(overall, {one.option: figures_of(one) for one in result.options}, pairs)


def basis(scope: Scope) -> Basis:
    counted = scope.said[scope.said.counted]
    _, sizes = np.unique(counted.case[counted.imported], return_counts=True)
    return Basis(
        hidden=scope.hidden(),
        readings=len(counted),
        cannot_assess=int(counted.cannot_assess.sum()),
        with_proposal=int(counted.aided.sum()),
        accepted_proposal=int(counted.accepted.sum()),
        imported=int(counted.imported.sum()),
        left_out=int(scope.said.regular.sum() - counted.regular.sum()),
        uneven_import=len(np.unique(sizes[sizes > 1])) > 1,
    )
