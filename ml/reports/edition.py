"""A report in one language: its page, and its tables and figures as files.

A page is JSON that names pictures and holds none, so it can be stored, and become HTML later with
those pictures that consent then allows.
"""

import math
from base64 import b64encode
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from ml.dataset.tables import encode_table
from ml.estimate import Estimate
from ml.messages import Message, on_screen
from ml.reports.document import (
    NOT_A_DEVICE,
    Cell,
    Figure,
    Gallery,
    Part,
    Report,
    Table,
    Text,
    decimals,
    speaking,
)
from ml.reports.drawing import chinese_fonts, render

Page = Mapping[str, Any]
Pictures = Callable[[str, str], bytes | None]
"""Given a photo's id and a picture's key, the JPEG; or None where it may not be shown."""

UNKNOWN = "–"


@dataclass(frozen=True)
class Edition:
    """`translate` turns an English template into the language, and `titles` a study's keys."""

    report: Report
    translate: Callable[[str], str] = str
    language: str = "en"
    titles: Mapping[str, str] = field(default_factory=dict)

    def say(self, text: Text) -> str:
        titled = text if isinstance(text, str) else on_screen(text, self.titles.get)
        return speaking(self.translate)(titled)

    @cached_property
    def page(self) -> Page:
        return {
            "language": self.language,
            "title": self.say(self.report.title),
            "notice": self.say(NOT_A_DEVICE),
            "lead": [self.say(line) for line in self.report.lead],
            "withheld": self.say(Message("Not shown: the patient's consent does not allow it.")),
            "unknown": self.say(Message("A dash stands for a figure that the data cannot tell.")),
            "sections": [
                {
                    "heading": self.say(section.heading),
                    "parts": list(map(self._part, section.parts)),
                }
                for section in self.report.sections
            ],
        }

    def to_html(self) -> str:
        """With all of its pictures."""
        jpegs = {picture.key: picture.jpeg for picture in self.report.pictures}
        return to_html(self.page, lambda _, key: jpegs[key])

    def files(self) -> Iterator[tuple[str, bytes]]:
        """Each table as CSV, and each figure as SVG and PNG, by path."""
        for part in self.report.parts:
            if isinstance(part, Table) and part.key:
                yield f"tables/{part.key}.csv", self._csv(part)
            elif isinstance(part, Figure):
                yield f"figures/{part.key}.svg", self._svgs[part.key]
                yield f"figures/{part.key}.png", render(part.chart, self.say, "png")
        if self.language != "en" and not chinese_fonts():
            advice = Message(
                "The machine that drew these figures has no Chinese font, so the PNG files show "
                "boxes in place of Chinese. Use the SVG files, or install Noto Sans CJK there."
            )
            yield "figures/README.txt", self.say(advice).encode()

    @cached_property
    def _svgs(self) -> dict[str, bytes]:
        figures = [part for part in self.report.parts if isinstance(part, Figure)]
        svgs = {figure.key: render(figure.chart, self.say) for figure in figures}
        if len(svgs) < len(figures):
            raise ValueError(f"Figures share a key: {[figure.key for figure in figures]}.")
        return svgs

    def _part(self, part: Part) -> dict[str, Any]:
        match part:
            case Table(headings, rows, caption):
                return {
                    "kind": "table",
                    "caption": self.say(caption),
                    "headings": list(map(self.say, headings)),
                    "rows": [list(map(self._cell, row)) for row in rows],
                    "gaps": any(self._cell(cell)[0] == UNKNOWN for row in rows for cell in row),
                }
            case Figure(_, caption, key):
                svg = self._svgs[key].decode()
                return {"kind": "figure", "caption": self.say(caption), "svg": svg}
            case Gallery(pictures, caption, columns):
                shown = [
                    {"photo": each.photo, "key": each.key, "caption": self.say(each.caption)}
                    for each in pictures
                ]
                caption = self.say(caption)
                return {
                    "kind": "gallery",
                    "caption": caption,
                    "columns": columns,
                    "pictures": shown,
                }
            case _:
                return {"kind": "text", "text": self.say(part)}

    def _cell(self, cell: Cell) -> tuple[str, str]:
        """Its words, and its interval where it has one."""
        match cell:
            case Message() | str():
                return self.say(cell), ""
            case Estimate(value, low, high):
                digits = decimals(cell)
                ends = {"low": f"{low:.{digits}f}", "high": f"{high:.{digits}f}"}
                return f"{value:.{digits}f}", self.say(Message("{low} to {high}", **ends))
            case _:
                return _number(cell), ""

    def _csv(self, table: Table) -> bytes:
        """A column of estimates becomes four: the value, both ends of its interval, and n."""
        wide = {i for row in table.rows for i, cell in enumerate(row) if isinstance(cell, Estimate)}

        def cells(column: int, cell: Cell) -> list[object]:
            if isinstance(cell, Estimate):
                return [float(cell.value), float(cell.low), float(cell.high), cell.n]
            blanks = [None] * 3 * (column in wide)
            if isinstance(cell, Message | str):
                return [self.say(cell), *blanks]
            return [None if _number(cell) == UNKNOWN else cell, *blanks]

        header = [
            self.say(heading) + suffix
            for column, heading in enumerate(table.headings)
            for suffix in (("", " low", " high", " n") if column in wide else ("",))
        ]
        rows = [[each for pair in enumerate(row) for each in cells(*pair)] for row in table.rows]
        return encode_table(header, rows)


def to_html(page: Page, pictures: Pictures) -> str:
    """One file, which needs no other and no network, and prints well."""

    def picture(photo: str, key: str) -> str | None:
        jpeg = pictures(photo, key)
        return _address("image/jpeg", jpeg) if jpeg else None

    templates = Environment(
        loader=PackageLoader("ml.reports"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return templates.get_template("report.html").render(
        page, picture=picture, drawing=lambda svg: _address("image/svg+xml", svg.encode())
    )


def _address(media_type: str, content: bytes) -> str:
    return f"data:{media_type};base64,{b64encode(content).decode()}"


def _number(number: float | None) -> str:
    if number is None or not math.isfinite(number):
        return UNKNOWN
    if not isinstance(number, float) and number == int(number):
        return f"{int(number):,}"
    size = abs(number)
    if 0 < size < 0.001:
        return f"{number:.2g}"
    return f"{number:,.{3 if size < 10 else 1 if size < 1000 else 0}f}"
