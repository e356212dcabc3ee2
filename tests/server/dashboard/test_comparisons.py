import pytest

from ml.answers import from_json
from server.labeling.dashboard import ahead, comparisons
from server.labeling.imported import import_final
from server.labeling.models import Comparison
from server.patients.models import Purpose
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


def test_stored_overlaps_are_found_among_all_of_the_questions_too(panel, monkeypatch):
    first = panel.json("agreement"), panel.readers()
    monkeypatch.setattr(comparisons, "FEW", 0)
    monkeypatch.delattr(comparisons, "compare")
    assert (panel.json("agreement"), panel.readers()) == first


def test_a_worker_leaves_a_dashboard_nothing_to_compare(panel, monkeypatch):
    monkeypatch.setattr(ahead, "WINDOW", 3)
    monkeypatch.setattr(ahead, "SECONDS_A_TURN", 60)
    turn = ahead.Comparer()
    turn()
    panel.imports(cy=[HALF, "?"])
    import_final(panel.case(1).pk, HALF, None)
    turn()
    monkeypatch.delattr(comparisons, "compare")
    assert figure(panel, "dice") == pytest.approx(((1 + 2 / 3 + 2 / 3) / 3 + 2 / 3) / 2)
    assert panel.readers()["bo"]["against_finals"]["figures"]["dice"]["value"] == 1


def test_a_workers_turn_ends_when_its_time_is_up_and_the_next_goes_on(panel, monkeypatch):
    monkeypatch.setattr(ahead, "WINDOW", 1)
    monkeypatch.setattr(ahead, "SECONDS_A_TURN", 0)
    turn, pairs = ahead.Comparer(), Comparison.objects.filter(label=None)
    turn()
    assert pairs.count() == 1
    turn()
    assert pairs.count() == 2


def test_a_worker_leaves_the_drawings_of_a_patient_without_consent_alone(panel):
    panel.withdraw(0, Purpose.LABEL)
    ahead.Comparer()()
    assert [one.reading.seat.case for one in Comparison.objects.all()] == [panel.case(1)]
