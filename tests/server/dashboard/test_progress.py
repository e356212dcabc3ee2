from datetime import timedelta

from django.utils import timezone

from ml.answers import CannotAssess, Choice
from server.labeling.eligibility import Desk
from server.labeling.imported import import_final
from server.labeling.models import Assignment
from server.labeling.queue import next_assignments
from server.labeling.readings import skip
from server.studies.members import set_roles
from tests.server.clinic import Person


def test_states_are_counted_and_only_early_stopping_saves_readings(make_panel):
    panel = make_panel(5)
    import_final(panel.case(4).pk, Choice("a"), None)
    for name, answers in ("ann", "aaa?."), ("bo", "abb?."), ("cy", ".ac.."):
        panel.reads(name, answers)
    found = panel.progress()
    assert {status: count for status, count in found["statuses"].items() if count} == {
        "final": 3,
        "disputed": 1,
        "not_assessable": 1,
    }
    assert (found["readings"], found["readings_saved"], found["readings_left"]) == (10, 2, 0)
    assert (found["expected_finish"], found["warnings"]) == (None, [])


def test_the_finish_is_the_readings_left_at_the_recent_rate_once_ten_are_made(make_panel):
    panel = make_panel(15)
    panel.reads("ann", "a" * 15, most=9)
    assert panel.progress()["expected_finish"] is None
    panel.reads("ann", "a" * 15, most=1)
    found = panel.progress()
    assert (found["readings_left"], found["readings_per_day"]) == (20, 10)
    assert found["expected_finish"] == str(timezone.localdate() + timedelta(days=2))


def test_imported_readings_set_no_rate(make_panel):
    panel = make_panel(10)
    panel.member("bo")
    panel.imports(ann="a" * 10)
    assert panel.progress()["expected_finish"] is None


def test_a_reader_who_leaves_can_leave_too_few(make_panel):
    panel = make_panel(1)
    members = [panel.member(name) for name in ("ann", "bo", "cy")]
    assert panel.progress()["warnings"] == []
    set_roles(panel.study, members[0].user, [], None)
    assert "Photos on which they differ will wait" in panel.progress()["warnings"][0]
    set_roles(panel.study, members[1].user, [], None)
    assert "Too few readers: the rule is 2 of 3" in panel.progress()["warnings"][0]


def test_a_photo_that_everyone_has_read_or_skipped_is_stuck_until_a_reader_joins(make_panel):
    panel = make_panel(2)
    cy = panel.member("cy")
    panel.reads("ann", "aa")
    panel.reads("bo", "ab")
    assert panel.progress()["stuck"] == 0
    skip(Assignment.objects.get(pk=next_assignments(Desk(cy), 1)[0]))
    assert panel.progress()["stuck"] == 1
    assert "read or skipped them: 1." in panel.progress()["warnings"][0]
    lead = Person(panel.lead)
    assert [case["id"] for case in lead.get("cases", stuck=True)["results"]] == [panel.case(1).pk]
    panel.member("di")
    assert panel.progress()["stuck"] == lead.get("cases", stuck=True)["count"] == 0


def test_the_lead_is_told_of_photos_that_wait_for_a_mask_that_will_not_come(clinic, lead):
    clinic.people(3, "physician")
    lead.set("color", hide_outside=True)
    clinic.photo()
    import_final(clinic.case(clinic.photo(), "tongue").pk, CannotAssess(), None)
    (warning,) = lead.get("progress")[-1]["warnings"]
    assert warning.startswith(
        "Photos that cannot be shown, because they get no mask for tongue: 1."
    )
