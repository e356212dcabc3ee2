import pytest

from ml.answers import from_json
from server.labeling.dashboard import comparisons
from tests.server.clinic import Person, rectangle

WHOLE, HALF = from_json(rectangle(0, 0, 20, 20)), from_json(rectangle(0, 0, 10, 20))


@pytest.fixture
def panel(make_panel):
    panel = make_panel(2, 'kind = "mask"', 'rule = "2 of 3"')
    panel.imports(ann=[WHOLE, WHOLE], bo=[WHOLE, HALF])
    return panel


def figure(panel, name):
    return panel.json("agreement")["overall"]["figures"][name]["value"]


def test_two_masks_are_compared_once(panel, monkeypatch):
    first = panel.json("agreement"), panel.readers()
    monkeypatch.delattr(comparisons, "compare")
    assert (panel.json("agreement"), panel.readers()) == first


def test_a_correction_and_a_new_threshold_show_at_once(panel):
    assert figure(panel, "dice") == pytest.approx((1 + 2 / 3) / 2)
    assert figure(panel, "percent_agreement") == 0.5
    Person(panel.lead).set("q", min_dice=0.6)
    assert figure(panel, "percent_agreement") == 1
    panel.imports(bo=[HALF, HALF])
    assert figure(panel, "dice") == pytest.approx(2 / 3)
