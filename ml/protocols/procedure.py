"""What a protocol does: its units of work, and what it makes of their results."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ml.evaluation.arms import Arm
from ml.messages import Message
from ml.protocols.cohort import Cohort
from ml.protocols.units import Results, Unit
from ml.reports.document import Section, Text


@dataclass(frozen=True, slots=True)
class Published:
    """A figure that the paper gives for its own data, such as ("SegTongue", "dice", 0.971)."""

    method: Text
    metric: str
    value: float


@dataclass(frozen=True, slots=True)
class Findings:
    """`arms` are the rows of the main table; one that diverged is simply not among them.

    `final` is the winner on the test patients, under the key of its arm. Without it the best arm
    is named the winner. `methods` are the sentences on what was trained and how.
    `metrics` picks the main table's columns, the one that ranks the arms first.
    `left_out` gives, by photo, the reason why it turned out to be of no use.
    `settings` is JSON: the schedule, the settings that were chosen, and the weights by name.
    `roles` gives the option that played each role, where the photos overruled the binding.
    """

    arms: Sequence[Arm]
    final: Arm | None = None
    sections: Sequence[Section] = ()
    methods: Sequence[Message] = ()
    published: Sequence[Published] = ()
    settings: Mapping[str, Any] = field(default_factory=dict)
    metrics: Sequence[str] = ()
    left_out: Mapping[str, Message] = field(default_factory=dict)
    roles: Mapping[str, str] = field(default_factory=dict)


class Procedure(ABC):
    """Each worker builds one, so building it is cheap, and gives the same units everywhere."""

    def __init__(self, cohort: Cohort) -> None:
        self.cohort = cohort

    @abstractmethod
    def units(self) -> list[Unit]:
        """Each unit comes after those that it needs."""

    @abstractmethod
    def findings(self, results: Results) -> Findings: ...
