"""The rows, their targets, and the table of both."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum


class Row(Enum):
    SMALL_CLICK = "Submit click to next photo painted, 768×576: median", "ms", 10
    SMALL_SLOW_CLICK = "The same: 95th percentile", "ms", 10
    LARGE_CLICK = "Submit click to next photo painted, 12 megapixels: median", "ms", 10
    LARGE_SLOW_CLICK = "The same at 12 megapixels: 95th percentile", "ms", 10
    SUBMIT = "Storing a reading and giving the next photo", "ms", 4
    CROWD = "Eight readers at once", "readings/s", 5
    LIST = "A page of the photo list", "ms", 4
    EXPORT = "Export of all readings", "s", 10
    EXPORT_MEMORY = "Peak memory of the process that exports", "MiB", 10
    SCRIPT = "Compressed script and style for the reading screen", "kB", 10
    START = "Start to sign-in page", "s", 3
    IDLE_MEMORY = "Idle memory of the web processes", "MiB", 2

    def __init__(self, title: str, unit: str, target: int) -> None:
        self.title, self.unit, self.target = title, unit, target

    def times_better(self, ours: float, theirs: float) -> float:
        return ours / theirs if self is Row.CROWD else theirs / ours

    def format(self, value: float) -> str:
        return f"{value:,.0f} {self.unit}" if value >= 100 else f"{value:.3g} {self.unit}"


@dataclass(frozen=True, slots=True)
class Figure:
    row: Row
    value: float
    remark: str = ""

    def __str__(self) -> str:
        remark = f" ({self.remark})" if self.remark else ""
        return f"{self.row.title}: {self.row.format(self.value)}{remark}"


def markdown(columns: Mapping[str, Mapping[Row, float]], peer: str, ours: str) -> str:
    """A column of figures for each product. The targets are for `ours` against `peer`."""
    lines = [["Measure", *columns, "Times better", "Target", ""], ["---"] * (len(columns) + 4)]
    for row in Row:
        found = {name: column[row] for name, column in columns.items() if row in column}
        cells = [row.format(found[name]) if name in found else "" for name in columns]
        verdict = ["", str(row.target), "not measured"]
        if peer in found and ours in found:
            ratio = row.times_better(found[ours], found[peer])
            verdict = [f"{ratio:.1f}", str(row.target), "met" if ratio >= row.target else "missed"]
        if found:
            lines.append([row.title, *cells, *verdict])
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)
