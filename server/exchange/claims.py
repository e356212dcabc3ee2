"""What a format's reader hands to the import: labels that are not yet checked against the study."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from ml.answers import Answer, Kind
from ml.messages import Message, Refusal
from server.exchange.headers import column_key
from server.exchange.results import Result
from server.exchange.vocabulary import by_column
from server.studies.models import Question


@dataclass(frozen=True, slots=True)
class Claim:
    """One answer to one question on one photo, as a file states it.

    `answer` is called once, in any thread, so that only a few masks are in memory at a time. Its
    refusals name their own place. `confidence` is read only for a proposal.
    """

    file: str
    place: str | Message
    photo: str
    question: Question
    answer: Callable[[], Answer]
    row: int | None = None
    reader: str = ""
    confidence: Callable[[], float | None] = lambda: None


# A result stands for something that gave no claim, and a message is a note on the whole import.
Claims = Iterator[Claim | Result | Message]


class Wanted:
    """The study's questions, and the only one to import if the person named one."""

    def __init__(self, questions: Sequence[Question], only: Question | None) -> None:
        self.questions, self.only = questions, only
        self._named = by_column(questions)

    def named(self, name: str, kind: Kind) -> Question | None:
        question = self._named.get(column_key(name))
        return question if question and question.kind == kind else None

    def includes(self, question: Question) -> bool:
        return self.only in (None, question)

    def keys(self, kind: Kind) -> str:
        return ", ".join(q.key for q in self.questions if q.kind == kind) or "-"

    def sole(self, kind: Kind) -> Question:
        """The question meant by a file that names none."""
        fitting = [q for q in self.questions if q.kind == kind and self.includes(q)]
        if len(fitting) != 1:
            raise Refusal(
                'Name the question that this answers. Questions of the kind "{kind}": {keys}.',
                kind=kind.value,
                keys=self.keys(kind),
            )
        return fitting[0]
