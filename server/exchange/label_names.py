"""Which question another tool's label answers."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple, Self

from ml.answers import Kind
from ml.messages import Message, titled
from server.exchange.cells import fold
from server.exchange.claims import Wanted
from server.exchange.marks import Mark
from server.exchange.results import Result
from server.exchange.vocabulary import find_option
from server.studies.models import Question

_DRAWN = (Kind.MASK, Kind.BOXES)


class Use(NamedTuple):
    """A label as the files use it. A ticked option goes by its group's name, if it has one."""

    label: str
    group: str
    kind: Kind

    @classmethod
    def of(cls, mark: Mark) -> Self:
        in_group = mark.kind is Kind.CHOICE and mark.group
        return cls("" if in_group else mark.label, mark.group, mark.kind)

    @property
    def name(self) -> str:
        return self.label or self.group


class LabelNames:
    """A label is never guessed to be a question that it is not named like, unless the person
    named that question and the files have no other label that could be meant.
    """

    def __init__(self, wanted: Wanted, marks: Iterable[Mark], declared: Iterable[str]) -> None:
        self._wanted = wanted
        self._counts = Counter(map(Use.of, marks))
        self._questions = {use: self._by_name(use) for use in self._counts}
        self._remarks: list[Message] = []
        self._declared = [self.drawn_question(name) for name in declared]
        self._take_by_group()
        self._take_the_only_one()

    def question(self, mark: Mark) -> Question | None:
        return self._questions[Use.of(mark)]

    def drawn_question(self, label: str) -> Question | None:
        return self._named(label, *_DRAWN)

    def is_unknown(self, mark: Mark) -> bool:
        return self._is_open(Use.of(mark))

    def box_questions(self) -> list[Question]:
        """Those that the files speak of, so that a photo without a box was found to have none."""
        spoken = {*self._questions.values(), *self._declared}
        if not self._counts:
            spoken.add(self._wanted.only)
        return [q for q in self._candidates(Kind.BOXES) if q in spoken]

    def remarks(self, file: str) -> Iterator[Message | Result]:
        """A shape that is left out counts as refused where a question could have taken it."""
        yield from self._remarks
        only = self._wanted.only
        for use in filter(self._is_open, self._counts):
            cause = Message(
                'The label "{label}" names no question. Left out for that: {count}. The '
                'questions: {keys}. Say which it is, as in "{label}=QUESTION".',
                label=use.name,
                count=self._counts[use],
                keys=", ".join(q.key for q in self._wanted.questions),
                cli="--map",
            )
            if not use.name:
                cause = Message("The boxes have no label. Name the question that they answer.")
            served = only is not None and only in self._questions.values()
            harmless = served or use.kind is Kind.CHOICE or not self._takers(use)
            yield cause if harmless else Result.refusal(file, cause)

    def _by_name(self, use: Use) -> Question | None:
        if use.kind is Kind.CHOICE:
            return self._named(use.group, Kind.CHOICE) if use.group else self._offering(use.label)
        # Tools without choices give the tongue's box the name of its color.
        only = self._wanted.only
        as_option = self._offering(use.label) if only and only.kind == Kind.CHOICE else None
        return self.drawn_question(use.label) or as_option

    def _named(self, name: str, *kinds: Kind) -> Question | None:
        stem = _stem(self._wanted.renamed(name))
        alike = [
            question
            for question in self._wanted.questions
            if question.kind in kinds and stem in map(_stem, (question.key, question.en))
        ]
        return (self._wanted.named(name, *kinds) or _sole(alike)) if stem else None

    def _offering(self, option: str) -> Question | None:
        ours = self._wanted.renamed(option)
        return _sole([q for q in self._candidates(Kind.CHOICE) if find_option(q.options, ours)])

    def _take_by_group(self) -> None:
        """The labels of a control that is named after a question, such as grades of a fissure."""
        known = {use.group for use, question in self._questions.items() if question}
        for use in list(filter(self._is_open, self._counts)):
            if use.kind in _DRAWN and use.group not in known:
                self._take(use, self.drawn_question(use.group))

    def _take_the_only_one(self) -> None:
        still_open = [use for use in self._counts if self._is_open(use) and self._takers(use)]
        if len({use.name for use in still_open}) == 1:
            spoken = {*self._questions.values(), *self._declared}
            for use in still_open:
                question = _sole(self._takers(use))
                if question not in spoken and (self._wanted.only or not use.name):
                    self._take(use, question)

    def _take(self, use: Use, question: Question | None) -> None:
        self._questions[use] = question
        if question and use.name:
            self._remarks.append(
                Message(
                    '"{label}" was taken to answer {key}.', label=use.name, key=titled(question.key)
                )
            )

    def _is_open(self, use: Use) -> bool:
        waived = use.name and not self._wanted.renamed(use.name)
        return self._questions[use] is None and not waived

    def _takers(self, use: Use) -> list[Question]:
        """A region can stand for a box, but only where the person asks for boxes."""
        as_boxes = use.kind is Kind.MASK and self._wanted.only
        return self._candidates(*_DRAWN) if as_boxes else self._candidates(use.kind)

    def _candidates(self, *kinds: Kind) -> list[Question]:
        return [q for q in self._wanted.questions if q.kind in kinds and self._wanted.includes(q)]


def _stem(name: str) -> str:
    """`Fissures` is `fissure`, `tongue_mask` is `tongue`, and `body_colour` is `body_color`."""
    return re.sub(r"(_mask|_box|_boxes|s)$", "", fold(name).replace("colour", "color"))


def _sole(questions: list[Question]) -> Question | None:
    return questions[0] if len(questions) == 1 else None
