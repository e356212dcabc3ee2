import io
import re

import numpy as np
import pytest
from matplotlib.font_manager import findfont, get_font
from PIL import Image

from ml.estimate import Estimate
from ml.messages import Message
from ml.reports.charts import Bars, BoxPlots, HeatMap, Lines, Panels, Scatter, Series
from ml.reports.document import Report, Section, Table
from ml.reports.drawing import chinese_fonts, render
from ml.reports.edition import Edition

FIGURE = Estimate(0.5, 0.25, 0.75, 8)
NAME = "淡白 $x$"
SERIES = [Series(NAME, [1, 10], [FIGURE, None]), Series("other", [1, 10], [0.1, 0.2])]
GRID = np.random.default_rng(0).normal(size=(3, 4))


@pytest.mark.parametrize(
    "chart",
    [
        Lines(SERIES, "x", "y", log_x=True),
        Bars([NAME, "b"], [("one", [FIGURE, None]), ("two", [0.1, 0.2])], "y"),
        BoxPlots([(NAME, [0.1, np.nan, 0.3])], "y"),
        HeatMap(GRID, [NAME, "b", "c"], [], "z", clustered=True, groups=list("xyxy")),
        Panels([("left", Scatter(SERIES)), ("right", Scatter(SERIES))]),
    ],
    ids=lambda chart: type(chart).__name__,
)
def test_a_chart_names_its_data_once_in_text_that_stays_text(chart):
    assert render(chart, str).decode().count(f">{NAME}</text>") == 1


@pytest.mark.skipif(not chinese_fonts(), reason="This machine has no Chinese font.")
def test_a_png_draws_chinese_rather_than_boxes():
    assert get_font(findfont(chinese_fonts()[0])).get_char_index(ord("淡"))
    pictures = [
        np.asarray(Image.open(io.BytesIO(render(BoxPlots([("a", [1])], name), str, "png"))))
        for name in ("淡白", "青紫")
    ]
    assert not np.array_equal(*pictures)


def test_a_table_explains_its_gaps_and_its_csv_has_numbers_and_no_formula():
    rows = [["=1+1", FIGURE, 12000], [Message("Test"), None, float("nan")]]
    table = Table(["Method", "Dice", "Size"], rows, key="t")
    edition = Edition(Report("Title", [Section("Heading", [table])]))
    html = edition.to_html()
    assert re.findall(r"<td>([^<]*)", html) == ["0.500 ", "12,000", "–", "–"]
    assert "cannot tell" in html
    assert dict(edition.files())["tables/t.csv"].decode().splitlines() == [
        "Method,Dice,Dice low,Dice high,Dice n,Size",
        "'=1+1,0.5,0.25,0.75,8,12000",
        "Test,,,,,",
    ]
