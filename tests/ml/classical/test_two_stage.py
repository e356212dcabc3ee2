import numpy as np
import pytest

from ml.classical.red_ranges import PUBLISHED, RedRanges
from ml.classical.rows import Answers
from ml.classical.two_stage import Reds, SecondStage


@pytest.mark.parametrize(
    ("lab", "light", "light_by_chroma", "in_range"),
    [
        ((55.9, 35, 8), False, False, True),
        ((56, 25, 17), True, True, True),
        ((60, 35, 8), True, False, False),
        ((40, 20, 20), False, True, False),
        ((50, 39, 10), False, False, True),
        ((50, 39.1, 10), False, False, False),
    ],
)
def test_the_published_rule_comes_down_to_lightness(lab, light, light_by_chroma, in_range):
    color = np.array([lab])
    assert PUBLISHED.is_light(color).tolist() == [light]
    assert PUBLISHED.is_light_by_chroma(color).tolist() == [light_by_chroma]
    assert PUBLISHED.holds(color).tolist() == [in_range]


def test_the_refitted_cut_makes_the_fewest_mistakes():
    red = np.array([(lightness, 30, 5) for lightness in (40, 42, 44, 60)])
    light = np.array([(lightness, 20, 9) for lightness in (48, 50, 52)])
    ranges = RedRanges.fit(red, light)
    assert (ranges.lightness, ranges.red.a, ranges.light_red.b) == (46, (30, 30), (9, 9))


def test_stage_two_divides_only_what_stage_one_calls_red():
    second = SecondStage(Reds(red=2, light_red=0, count=4), PUBLISHED, slope=np.log(3))
    # Stage 1 knows class 1, the reds and class 3.
    first = Answers(np.array([1, 1, 0, 2]), np.array([[0.1, 0.8, 0.1]] * 4))
    answers = second.complete(first, np.array([[57.0, 0, 0], [55, 0, 0], [70, 0, 0], [70, 0, 0]]))
    assert answers.classes.tolist() == [0, 2, 1, 3]
    assert answers.probabilities[0] == pytest.approx([0.6, 0.1, 0.2, 0.1])
