"""A report as one HTML file, which needs no other file and no network, and prints well."""

from base64 import b64encode
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from jinja2 import Environment, PackageLoader, StrictUndefined

from ml.estimate import Estimate
from ml.messages import Message

Text = Message | str


@dataclass(frozen=True, slots=True)
class Table:
    """The first cell of each row names it."""

    headings: Sequence[Text]
    rows: Sequence[Sequence[Text]]


@dataclass(frozen=True, slots=True)
class Figure:
    svg: str
    caption: Text

    @property
    def address(self) -> str:
        return f"data:image/svg+xml;base64,{b64encode(self.svg.encode()).decode()}"


@dataclass(frozen=True, slots=True)
class Section:
    heading: Text
    parts: Sequence[Text | Table | Figure]


@dataclass(frozen=True, slots=True)
class Report:
    title: Text
    sections: Sequence[Section]

    def to_html(
        self, notice: Message, say: Callable[[Message], str] = str, language: str = "en"
    ) -> str:
        pages = Environment(
            loader=PackageLoader("ml.evaluation"),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            finalize=lambda value: say(value) if isinstance(value, Message) else value,
        )
        template = pages.get_template("report.html")
        return template.render(report=self, notice=notice, language=language)


def in_words(figure: Estimate, *, signed: bool = False) -> Message:
    value, low, high = (
        format(number, "+.3f" if signed else ".3f")
        for number in (figure.value, figure.low, figure.high)
    )
    return Message("{value} ({low} to {high})", value=value, low=low, high=high)
