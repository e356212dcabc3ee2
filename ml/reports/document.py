"""What a report says, in no language or file format yet."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from ml.estimate import Estimate
from ml.messages import Message

if TYPE_CHECKING:
    from matplotlib.axes import Axes

NOT_A_DEVICE = Message("Glossa is research software, not a medical device.")

Text = Message | str
Say = Callable[[Text], str]
Cell = Text | Estimate | float | None
"""None and NaN stand for a figure that the data cannot tell."""


class Chart(Protocol):
    @property
    def inches(self) -> tuple[float, float]: ...

    def draw(self, axes: "Axes", say: Say) -> None: ...


@dataclass(frozen=True, slots=True)
class Table:
    """The first cell of each row names it. A table with a `key` is also the file KEY.csv."""

    headings: Sequence[Text]
    rows: Sequence[Sequence[Cell]]
    caption: Text = ""
    key: str = ""


@dataclass(frozen=True, slots=True)
class Figure:
    """It is also the files KEY.svg and KEY.png."""

    chart: Chart
    caption: Text
    key: str


@dataclass(frozen=True, slots=True)
class Picture:
    """A JPEG made from one photo, which is shown only while its patient's consent allows."""

    photo: str
    jpeg: bytes
    caption: Text = ""

    @property
    def key(self) -> str:
        return hashlib.sha256(self.photo.encode() + self.jpeg).hexdigest()[:20]


@dataclass(frozen=True, slots=True)
class Gallery:
    pictures: Sequence[Picture]
    caption: Text
    columns: int = 4


Part = Text | Table | Figure | Gallery


@dataclass(frozen=True, slots=True)
class Section:
    heading: Text
    parts: Sequence[Part]


@dataclass(frozen=True, slots=True)
class Report:
    """`lead` are its first lines, before any heading."""

    title: Text
    sections: Sequence[Section]
    lead: Sequence[Text] = ()

    @property
    def parts(self) -> list[Part]:
        return [part for section in self.sections for part in section.parts]

    @property
    def pictures(self) -> list[Picture]:
        galleries = (part for part in self.parts if isinstance(part, Gallery))
        return [picture for gallery in galleries for picture in gallery.pictures]


def speaking(translate: Callable[[str], str]) -> Say:
    return lambda text: text if isinstance(text, str) else text.render(translate)


def decimals(figure: Estimate) -> int:
    """Three for a share, and one for anything larger."""
    return 1 if max(abs(figure.low), abs(figure.high)) > 1.5 else 3


def in_words(figure: Estimate, *, signed: bool = False) -> Message:
    digits = decimals(figure)
    value, low, high = (
        format(number, f"{'+' * signed}.{digits}f")
        for number in (figure.value, figure.low, figure.high)
    )
    return Message("{value} ({low} to {high})", value=value, low=low, high=high)
