"""What became of each file, patient or label of an import."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Self

from ml.messages import Message
from server.exchange.tables import located


class Verdict(StrEnum):
    ADDED = "added"
    UPDATED = "updated"
    SKIPPED = "skipped"
    REFUSED = "refused"


@dataclass(frozen=True, slots=True)
class Result:
    """It never holds a photo's id, which would tell a reader the name of a photo that they read.

    A refusal's `message` names its place, so that it can be shown alone.
    """

    file: str
    verdict: Verdict
    message: Message | None = None
    row: int | None = None
    # What a photo that was added is flagged for.
    flags: Sequence[str] = ()

    @classmethod
    def refusal(cls, file: str, cause: Message) -> Self:
        return cls(file, Verdict.REFUSED, located(file, cause).message)


@dataclass(frozen=True, slots=True)
class Report:
    """`notes` concern the import as a whole."""

    results: list[Result] = field(default_factory=list)
    notes: list[Message] = field(default_factory=list)

    def count(self, verdict: Verdict) -> int:
        return sum(result.verdict is verdict for result in self.results)

    def in_file_order(self) -> "Report":
        return Report(sorted(self.results, key=lambda r: (r.file, r.row or 0)), self.notes)
