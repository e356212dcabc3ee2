"""What `verify` can find wrong."""

from collections import Counter
from dataclasses import dataclass, field
from enum import StrEnum

from ml.messages import Message
from server.backups.inventory import Named

MOST_OF_A_KIND = 100


class Kind(StrEnum):
    MISSING = "missing"
    DAMAGED = "damaged"
    ORPHAN = "orphan"
    CONSENSUS = "consensus"
    READINGS = "readings"
    DATABASE = "database"


@dataclass(frozen=True, slots=True)
class Finding:
    """`subject` is a file's name in storage, or a row, as "case 12"."""

    kind: Kind
    subject: str
    message: Message


@dataclass(slots=True)
class Verdict:
    """`counts` has all findings, and `findings` the first of each kind."""

    counts: Counter[Kind] = field(default_factory=Counter)
    findings: list[Finding] = field(default_factory=list)
    notes: list[Message] = field(default_factory=list)
    files: int = 0
    bytes: int = 0
    cases: int = 0

    @property
    def clean(self) -> bool:
        return not self.counts

    def add(self, finding: Finding) -> None:
        self.counts[finding.kind] += 1
        if self.counts[finding.kind] <= MOST_OF_A_KIND:
            self.findings.append(finding)


def missing(file: Named) -> Finding:
    message = Message("The file {name} of {owner} is missing.", name=file.name, owner=file.owner)
    return Finding(Kind.MISSING, file.name, message)


def damaged(file: Named) -> Finding:
    message = Message(
        "The file {name} of {owner} is not as it was stored.", name=file.name, owner=file.owner
    )
    return Finding(Kind.DAMAGED, file.name, message)
