"""The kinds of chart. Each holds its numbers, and draws itself in the reader's language."""

import math
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from ml.estimate import Estimate
from ml.reports.document import Chart, Say, Text

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Okabe and Ito's colors, each with dashes and a marker of its own: color is never the only signal.
COLORS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
DASHES: tuple[Any, ...] = ("-", "-.", ":", (0, (6, 1)), (0, (3, 1, 1, 1, 1, 1)))
MARKERS = "os^Dv<P>"
GRAY = "#555555"
WIDTH = 7.5
FEW_POINTS = 20


@dataclass(frozen=True, slots=True)
class Series:
    """Estimates are drawn with their intervals. A `baseline` is gray."""

    name: Text
    x: ArrayLike
    y: Sequence[Estimate | None] | ArrayLike
    baseline: bool = False


@dataclass(frozen=True, slots=True)
class Lines:
    """`square` is for ROC and precision-recall curves, where both axes run from 0 to 1."""

    series: Sequence[Series]
    x_name: Text
    y_name: Text
    log_x: bool = False
    square: bool = False

    @property
    def inches(self) -> tuple[float, float]:
        return WIDTH, 4.2 if self.square else 3.6

    def draw(self, axes: "Axes", say: Say) -> None:
        for series, color, dashes, marker in zip(
            self.series, cycle(COLORS), cycle(DASHES), cycle(MARKERS)
        ):
            x, (values, lows, highs) = np.asarray(series.x), _bounds(series.y)
            shown = len(x) <= FEW_POINTS and not (series.baseline or self.square)
            axes.plot(
                x,
                values,
                color=GRAY if series.baseline else color,
                linestyle="--" if series.baseline else dashes,
                marker=marker if shown else "",
                markersize=4,
                label=say(series.name),
            )
            band = GRAY if series.baseline else color
            axes.fill_between(x, lows, highs, color=band, alpha=0.12, linewidth=0)
        axes.set(xlabel=say(self.x_name), ylabel=say(self.y_name))
        if self.square:
            axes.set(xlim=(-0.01, 1.01), ylim=(-0.01, 1.01), aspect="equal")
        if self.log_x:
            axes.set_xscale("log")
            axes.xaxis.set_major_formatter("{x:g}")
            axes.xaxis.set_minor_formatter("")


@dataclass(frozen=True, slots=True)
class Scatter:
    series: Sequence[Series]
    x_name: Text = ""
    y_name: Text = ""
    inches: tuple[float, float] = (WIDTH, 4.2)

    def draw(self, axes: "Axes", say: Say) -> None:
        for series, color, marker in zip(self.series, cycle(COLORS), cycle(MARKERS)):
            y = _bounds(series.y)[0]
            axes.plot(series.x, y, marker, color=color, ms=3.5, alpha=0.7, label=say(series.name))
        axes.set(xlabel=say(self.x_name), ylabel=say(self.y_name))


@dataclass(frozen=True, slots=True)
class Bars:
    """A row per category, with a bar for each (name, values by category) in `series`."""

    categories: Sequence[Text]
    series: Sequence[tuple[Text, Sequence[Estimate | None] | ArrayLike]]
    value_name: Text

    @property
    def inches(self) -> tuple[float, float]:
        return WIDTH, 1 + len(self.categories) * (0.14 + 0.13 * len(self.series))

    def draw(self, axes: "Axes", say: Say) -> None:
        thickness = 0.8 / len(self.series)
        hatches = cycle(["", "///", "...", "xx", "\\\\\\"])
        for index, ((name, figures), color, hatch) in enumerate(
            zip(self.series, cycle(COLORS), hatches)
        ):
            values, lows, highs = _bounds(figures)
            rows = np.arange(len(values)) - 0.4 + thickness * (index + 0.5)
            label = say(name) if len(self.series) > 1 else None
            axes.barh(rows, values, thickness, color=color, hatch=hatch, ec="white", label=label)
            axes.hlines(rows, lows, highs, color="black", linewidth=0.9)
        _name_rows(axes, self.categories, say)
        axes.set_xlabel(say(self.value_name))


@dataclass(frozen=True, slots=True)
class BoxPlots:
    """A row per (name, values), with each value as a dot where they are few."""

    groups: Sequence[tuple[Text, ArrayLike]]
    value_name: Text

    @property
    def inches(self) -> tuple[float, float]:
        return WIDTH, 0.9 + 0.34 * len(self.groups)

    def draw(self, axes: "Axes", say: Say) -> None:
        for row, (_, numbers) in enumerate(self.groups):
            values = np.asarray(numbers, dtype=np.float64)
            values = values[np.isfinite(values)]
            axes.boxplot(
                values,
                positions=[row],
                widths=0.6,
                orientation="horizontal",
                medianprops={"color": COLORS[1]},
            )
            if len(values) <= FEW_POINTS:
                axes.plot(values, np.full(len(values), row), ".", color=COLORS[0])
        _name_rows(axes, [name for name, _ in self.groups], say)
        axes.locator_params(axis="x", nbins=4)
        axes.set_xlabel(say(self.value_name))


@dataclass(frozen=True, slots=True)
class HeatMap:
    """`values` is (rows, columns); a small one has its numbers written in.

    `clustered` sorts rows and columns by average linkage, and draws their trees. With no names,
    rows go unnamed. Values on both sides of zero get a scale that centers on it.
    `groups` gives each column's class, which is marked in a strip below the map.
    """

    values: ArrayLike
    rows: Sequence[Text]
    columns: Sequence[Text]
    value_name: Text
    x_name: Text = ""
    y_name: Text = ""
    clustered: bool = False
    groups: Sequence[Text] = ()

    @property
    def inches(self) -> tuple[float, float]:
        return WIDTH, min(1.8 + 0.3 * np.shape(self.values)[0], 8.5)

    def draw(self, axes: "Axes", say: Say) -> None:
        values = np.asarray(self.values)
        rows, columns = (list(range(size)) for size in values.shape)
        if self.clustered:
            rows = _tree(axes, values, (-0.13, 0, 0.125, 1), "left")
            columns = _tree(axes, values.T, (0, 1.005, 1, 0.12), "top")
            axes.yaxis.tick_right()
        values = values[np.ix_(rows, columns)]
        reach, signed = np.nanmax(np.abs(values)), bool(np.nanmin(values) < 0)
        scale = ("RdBu_r", -reach) if signed else ("Blues", 0)
        image = axes.imshow(
            values, scale[0], vmin=scale[1], vmax=reach, aspect="auto", interpolation="none"
        )
        axes.figure.colorbar(image, ax=axes, label=say(self.value_name), shrink=0.7)
        named = [say(self.rows[row]) for row in rows] if self.rows else []
        axes.set_yticks(range(len(named)), named, fontsize=5 if len(named) > 30 else "medium")
        if self.groups:
            _strip(axes, [say(self.groups[column]) for column in columns])
        named = [say(self.columns[column]) for column in columns] if self.columns else []
        slanted: dict[str, Any] = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
        axes.set_xticks(range(len(named)), named, **(slanted if len(named) > 5 else {}))
        axes.set(xlabel=say(self.x_name), ylabel=say(self.y_name))
        axes.grid(visible=False)
        if values.size <= 12 * 12 and not self.clustered:
            for (row, column), value in np.ndenumerate(values):
                ink = "white" if abs(value) > 0.6 * reach else "black"
                words = "" if np.isnan(value) else f"{value:.{3 * bool(value % 1)}f}"
                axes.text(column, row, words, ha="center", va="center", color=ink)


@dataclass(frozen=True, slots=True)
class Panels:
    """Several (title, chart) in a grid. Series of one name should look alike in all of them."""

    charts: Sequence[tuple[Text, Chart]]
    columns: int = 2

    @property
    def inches(self) -> tuple[float, float]:
        tallest = max(chart.inches[1] for _, chart in self.charts)
        rows = math.ceil(len(self.charts) / self.columns)
        return WIDTH, 0.4 + rows * min(tallest + 0.3, 0.5 + 0.75 * WIDTH / self.columns)

    def draw(self, axes: "Axes", say: Say) -> None:
        figure = axes.figure
        axes.remove()
        rows = math.ceil(len(self.charts) / self.columns)
        for number, (title, chart) in enumerate(self.charts, 1):
            panel = figure.add_subplot(rows, self.columns, number)
            panel.set_title(textwrap.fill(say(title), 90 // self.columns), fontsize="medium")
            chart.draw(panel, say)


def _bounds(figures: Any) -> np.ndarray:
    """Values, lows and highs as (3, N), with NaN for what is not there."""
    rows = [
        (each.value, each.low, each.high) if isinstance(each, Estimate) else (each, None, None)
        for each in figures
    ]
    return np.array(rows, dtype=np.float64).reshape(-1, 3).T


def _name_rows(axes: "Axes", names: Sequence[Text], say: Say) -> None:
    axes.set_yticks(range(len(names)), [say(name) for name in names])
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.grid(axis="y", visible=False)


def _strip(axes: "Axes", groups: Sequence[str]) -> None:
    names = sorted(set(groups))
    height = 0.022 * len(names)
    strip = axes.inset_axes((0, -0.005 - height, 1, height))
    places = [np.flatnonzero(np.array(groups) == name) for name in names]
    colors = [color for _, color in zip(names, cycle(COLORS))]
    strip.eventplot(places, lineoffsets=range(len(names)), linelengths=0.9, colors=colors)
    strip.set(xlim=(-0.5, len(groups) - 0.5), xticks=[])
    _name_rows(strip, names, str)
    strip.yaxis.tick_right()


def _tree(
    axes: "Axes", rows: np.ndarray, place: tuple[float, float, float, float], side: str
) -> list[int]:
    """Draw the rows' tree beside the axes, and give their order in it."""
    from scipy.cluster.hierarchy import dendrogram, linkage

    if len(rows) < 2:
        return list(range(len(rows)))
    beside = axes.inset_axes(place)
    tree = dendrogram(
        linkage(rows, "average"),
        ax=beside,
        orientation=side,
        no_labels=True,
        link_color_func=lambda _: GRAY,
    )
    for branches in beside.collections:
        branches.set_linewidth(0.6)
    if side == "left":
        beside.invert_yaxis()
    beside.set_axis_off()
    return list(tree["leaves"])
