"""A chart as SVG, whose text stays text, and as PNG for a manuscript."""

import io
import threading
import warnings
from typing import Any

from ml.reports.document import Chart, Say

PRINT_DPI = 300
CHINESE_FONTS = (
    "Noto Sans CJK SC",
    "Noto Sans CJK JP",
    "Noto Sans SC",
    "Source Han Sans SC",
    "Microsoft YaHei",
    "PingFang SC",
    "Hiragino Sans GB",
    "SimHei",
    "WenQuanYi Micro Hei",
)
STYLE: dict[Any, Any] = {
    "axes.axisbelow": True,
    "axes.grid": True,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "font.size": 9,
    "grid.color": "#e6e6e6",
    "legend.frameon": False,
    "lines.linewidth": 1.5,
    "svg.fonttype": "none",
    "svg.hashsalt": "glossa",
    "text.parse_math": False,
}
_NO_METADATA: dict[str, dict[str, Any]] = {
    "svg": dict.fromkeys(["Creator", "Date", "Format", "Type"]),
    "png": {"Software": None},
}
# Matplotlib's settings belong to the whole process.
_ONE_AT_A_TIME = threading.Lock()


def chinese_fonts() -> list[str]:
    """Those that this machine has. A PNG needs one; a browser finds its own for an SVG."""
    from matplotlib.font_manager import get_font_names

    installed = set(get_font_names())
    return [name for name in CHINESE_FONTS if name in installed]


def render(chart: Chart, say: Say, form: str = "svg") -> bytes:
    import matplotlib
    from matplotlib.figure import Figure

    fonts: dict[Any, Any] = {"font.family": ["DejaVu Sans", *chinese_fonts()[:1], "sans-serif"]}
    file = io.BytesIO()
    with _ONE_AT_A_TIME, matplotlib.rc_context(STYLE | fonts), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        figure = Figure(figsize=chart.inches, layout="constrained")
        chart.draw(figure.add_subplot(), say)
        keys = {
            name: handle
            for axes in figure.axes
            for handle, name in zip(*axes.get_legend_handles_labels(), strict=True)
        }
        if len(keys) > 1:
            columns = max(1, min(len(keys), 100 // (8 + max(map(len, keys)))))
            figure.legend(keys.values(), keys, loc="outside lower center", ncols=columns)
        dpi = PRINT_DPI if form == "png" else 100
        figure.savefig(file, format=form, dpi=dpi, metadata=_NO_METADATA[form])
    return file.getvalue()
