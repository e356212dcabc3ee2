"""Plots for reports, as SVG whose text stays text: the browser has fonts for every language."""

import io
import warnings
from collections.abc import Sequence
from dataclasses import dataclass

from ml.estimate import Estimate

# Okabe and Ito's colors, each with its own dashes, so that color is never the only signal.
STYLES = (("#0072b2", "-"), ("#d55e00", "-."), ("#009e73", ":"), ("#cc79a7", (0, (6, 1))))
BASELINE = ("#555555", "--")


@dataclass(frozen=True, slots=True)
class Line:
    name: str
    x: Sequence[float]
    y: Sequence[Estimate]
    banded: bool = True


def plot_lines(lines: Sequence[Line], x_name: str, y_name: str) -> str:
    """Up to five lines, of which the last is the baseline. Bands show the intervals."""
    import matplotlib
    from matplotlib.figure import Figure

    matplotlib.rcParams["svg.fonttype"] = "none"
    matplotlib.rcParams["svg.hashsalt"] = "glossa"
    matplotlib.rcParams["text.parse_math"] = False
    figure = Figure(figsize=(8, 4.2), layout="constrained")
    axes = figure.subplots()
    for line, (color, dashes) in zip(lines, [*STYLES[: len(lines) - 1], BASELINE], strict=True):
        values = [each.value for each in line.y]
        axes.plot(line.x, values, color=color, linestyle=dashes, linewidth=2, label=line.name)
        if line.banded:
            lows, highs = [each.low for each in line.y], [each.high for each in line.y]
            axes.fill_between(line.x, lows, highs, color=color, alpha=0.13, linewidth=0)
    axes.set(xlabel=x_name, ylabel=y_name)
    axes.grid(axis="y", color="#e6e6e6")
    axes.set_axisbelow(True)
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, loc="lower right")
    svg = io.StringIO()
    with warnings.catch_warnings():
        # Matplotlib's own font only measures the text, and has no Chinese.
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        bare = dict.fromkeys(["Creator", "Date", "Format", "Type"])
        figure.savefig(svg, format="svg", metadata=bare)
    return svg.getvalue()
