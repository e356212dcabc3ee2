"""Blind means that the server does not send it. `test_every_route` walks the rest of the API."""

import io

import numpy as np
import pytest
from PIL import Image

from ml.answers import Choice, from_json
from server.audit.models import Event
from server.labeling.imported import import_final
from server.labeling.models import Reading
from server.labeling.proposals import propose
from server.patients.models import Patient
from tests.server.clinic import HEIGHT, WIDTH, boxes, choice, rectangle


@pytest.fixture
def photo(clinic):
    photo = clinic.photo(name="ward3/zhang.png", age=54)
    clinic.person("first", "physician").read(color=choice("red"))
    clinic.person("second", "physician").read(color=choice("pale"))
    return photo


@pytest.fixture
def chief(clinic):
    return clinic.person("chief", "lead", "adjudicator", "coordinator", "physician")


def test_a_tie_breakers_assignment_looks_like_a_first_readers(clinic, photo, chief):
    clinic.photo()
    tie, fresh = chief.post("queue", {"count": 2})["assignments"]
    assert {**tie, "id": None} == {**fresh, "id": None}


def test_browsing_hides_what_a_reader_may_still_read_and_costs_them_nothing(photo, chief):
    (row,) = chief.get("photos")["results"]
    assert (row["name"], row["patient"]) == (None, None)
    assert [case["hidden"] for case in row["cases"]] == [False, False, True]
    assert chief.get(f"cases/{row['cases'][2]['id']}")["readings"] == []
    assert chief.get("patients")["results"][0]["attributes"] is None
    assert chief.next() is not None


@pytest.mark.parametrize(
    "query", [{"search": "zhang"}, {"split": "train"}, {"question": "color", "status": "pending"}]
)
def test_a_filter_does_not_give_away_what_is_hidden(photo, chief, lead, query):
    assert lead.call("get", "photos", query)["count"] == 1
    assert chief.call("get", "photos", query)["count"] == 0


def test_revealing_is_audited_and_gives_up_the_seat(clinic, photo, chief):
    held = chief.next()
    record = chief.post(f"cases/{clinic.case(photo).pk}/reveal")
    assert [reading["reader"] for reading in record["readings"]] == ["first", "second"]
    assert Event.objects.filter(action="case.reveal", actor=chief.user).exists()
    assert chief.next() is None
    chief.answer(held, status=400, color=choice("red"))
    assert clinic.person("third", "physician").next() is not None


def test_revealing_ends_corrections(clinic, photo, chief):
    assignment = chief.read(color=choice("purple"))
    assert chief.get("cases", question="color")["count"] == 0
    assert chief.post("questions/color/reveal", {"scope": "disputed"}) == {"cases": 1}
    assert chief.get("cases", question="color")["count"] == 1
    chief.answer(assignment, status=400, revision=1, color=choice("red"))


def test_revealing_a_question_leaves_what_awaits_the_reader(clinic, photo, chief):
    import_final(clinic.case(clinic.photo()).pk, Choice("red"), None)
    assert chief.post("questions/color/reveal", {"scope": "decided"}) == {"cases": 1}
    assert chief.next() is not None


def test_revealing_disputes_includes_those_for_which_no_reader_is_left(clinic, chief):
    colleague = clinic.person("colleague", "physician")
    clinic.photo()
    chief.read(color=choice("red"))
    assert chief.post("questions/color/reveal", {"scope": "disputed"}) == {"cases": 0}
    colleague.read(color=choice("pale"))
    assert chief.post("questions/color/reveal", {"scope": "disputed"}) == {"cases": 1}
    assert chief.get("cases", stuck=True)["count"] == 1


def test_dropping_the_reading_role_lifts_no_blinding(clinic, photo, chief):
    chief.call("put", f"members/{chief.user.pk}", {"roles": ["lead", "adjudicator"]})
    assert chief.get(f"cases/{clinic.case(photo).pk}")["case"]["hidden"]
    chief.rule(clinic.case(photo), "edit", status=400, answer=choice("red"))


def test_a_note_is_hidden_from_a_lead_who_may_still_read_the_photo(clinic, chief, lead):
    clinic.photo()
    reader = clinic.person("reader", "physician")
    for _ in range(2):
        reader.post(f"assignments/{reader.next()['id']}/notes", {"text": "Red from candy?"})
    assert [note["text"] for note in lead.get("notes")["results"]] == ["Red from candy?"]
    assert chief.get("notes")["count"] == 0


def test_physicians_get_no_proposal_unless_the_question_says_so(clinic, lead):
    propose(clinic.case(clinic.photo()).pk, Choice("red"), 0.8, 1)
    first, second = clinic.people(2, "physician")
    assert first.read(color=choice("red"))["asks"][0]["proposal"] is None
    lead.set("color", show_proposals=True)
    assert second.read(color=choice("red"))["asks"][0]["proposal"]["answer"] == choice("red")
    marks = [(r.proposal_id is not None, r.accepted) for r in Reading.objects.order_by("pk")]
    assert marks == [(False, False), (True, True)]


def test_test_patients_get_no_proposal(clinic):
    case = clinic.case(clinic.photo(split="test"), "fissures")
    assert not propose(case.pk, from_json(boxes((1, 1, 5, 5))), 0.8, 1)
    assert clinic.person("reader", "annotator").next()["asks"][1]["proposal"] is None


def test_all_outside_the_mask_is_blanked_in_the_picture_itself(clinic, lead):
    lead.set("color", hide_outside=True)
    photo = clinic.photo(pixels=np.full((HEIGHT, WIDTH, 3), (200, 40, 60), np.uint8))
    import_final(clinic.case(photo, "tongue").pk, from_json(rectangle(32, 0, 32, HEIGHT)), None)
    reader = clinic.person("reader", "physician")
    for size in ("thumbnail", "screen", "full"):
        content = reader.get(f"assignments/{reader.next()['id']}/picture", size=size)
        pixels = np.asarray(Image.open(io.BytesIO(content))).astype(int)
        assert np.ptp(pixels[:, :32]) <= 1
        assert np.abs(pixels[:, 32:] - (200, 40, 60)).max() <= 3
    reader.get(f"photos/{photo.pk}/picture", status=403)


def test_removing_an_option_does_not_tell_whether_a_colleague_chose_it(photo, chief):
    options = ["pale", "red", "purple"]
    refusals = {
        chief.post("questions/color/effect", {"options": others}, status=400)["detail"]
        for others in ([other for other in options if other != option] for option in options)
    }
    assert len(refusals) == 1


def test_a_patient_named_after_a_hidden_photo_is_found_only_by_the_whole_code(photo, chief):
    Patient.objects.update(code="ward3/zhang", named_after_photo=True)
    assert chief.get("patients", search="zhang")["count"] == 0
    (found,) = chief.get("patients", search="ward3/zhang")["results"]
    assert (found["id"], found["code"], found["attributes"]) == (photo.patient_id, None, None)
