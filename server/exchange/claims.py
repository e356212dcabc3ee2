"""What a format's reader hands to the import: labels that are not yet checked against the study."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from ml.answers import Answer, Kind
from ml.messages import Message, Refusal
from server.exchange.cells import fold
from server.exchange.headers import column_key
from server.exchange.results import Result
from server.exchange.vocabulary import by_column
from server.studies.models import Question


class Standing(StrEnum):
    FINAL = "final"
    READINGS = "readings"
    PROPOSALS = "proposals"


class Size(NamedTuple):
    width: int
    height: int

    def __str__(self) -> str:
        return f"{self.width}×{self.height}"


@dataclass(frozen=True, slots=True)
class Claim:
    """One answer to one question on one photo, as a file states it.

    `answer` gets the upright photo's size. It is called once, in any thread, so that only a few
    masks are in memory at a time, and its refusals name their own place. `confidence` is read only
    for a proposal. `other_name` is tried where no photo is named `photo`, and `drawn_on` is the
    size of the picture that the file speaks of.
    """

    file: str
    place: str | Message
    photo: str
    question: Question
    answer: Callable[[Size], Answer]
    row: int | None = None
    reader: str = ""
    confidence: Callable[[], float | None] = lambda: None
    other_name: str = ""
    drawn_on: Size | None = None


# A result stands for something that gave no claim, and a message is a note on the whole import.
Claims = Iterator[Claim | Result | Message]


class Wanted:
    """The study's questions, the only one to import if the person named one, and as what.

    `renames` leads from the files' words to the study's. `one_voice` is set where all labels are
    to count as final, as proposals or as one person's.
    """

    def __init__(
        self,
        questions: Sequence[Question],
        only: Question | None,
        renames: Mapping[str, str] | None = None,
        one_voice: Standing | None = None,
    ) -> None:
        self.questions, self.only, self.one_voice = questions, only, one_voice
        self._named = by_column(questions)
        self._renames = {fold(theirs): ours for theirs, ours in (renames or {}).items()}

    def renamed(self, word: str) -> str:
        """Empty where the person asked to leave it out."""
        return self._renames.get(fold(word), word) if self._renames else word

    def named(self, name: str, *kinds: Kind) -> Question | None:
        question = self._named.get(column_key(self.renamed(name)))
        return question if question and question.kind in kinds else None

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
