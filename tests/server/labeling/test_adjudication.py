import pytest

from ml.answers import Choice
from server.labeling.imported import import_final, import_reading, reader_named
from server.labeling.models import Reading
from tests.server.clinic import boxes, choice, rectangle


@pytest.fixture
def readers(clinic):
    return clinic.people(3, "physician")


@pytest.fixture
def dispute(clinic, readers):
    photo = clinic.photo()
    for reader, option in zip(readers, ["red", "pale", "purple"], strict=True):
        reader.read(color=choice(option))
    return clinic.case(photo)


def test_picking_a_reading_settles_a_dispute(lead, dispute):
    record = lead.get(f"cases/{dispute.pk}")
    settled = lead.rule(dispute, "pick", reading=record["readings"][1]["id"])
    assert (settled["case"]["status"], settled["case"]["choice"]) == ("final", "pale")


def test_the_latest_ruling_stands_and_all_stay_on_record(lead, dispute):
    lead.rule(dispute, "edit", answer=choice("red"))
    record = lead.rule(dispute, "exclude", comment="Stained by coffee")
    assert (record["case"]["status"], record["case"]["choice"]) == ("excluded", None)
    assert [ruling["action"] for ruling in record["adjudications"]] == ["edit", "exclude"]
    assert len(record["readings"]) == 3


def test_a_ruling_on_a_case_that_changed_meanwhile_is_refused(lead, dispute):
    seen = lead.get(f"cases/{dispute.pk}")["version"]
    lead.rule(dispute, "edit", answer=choice("red"), version=seen)
    lead.rule(dispute, "edit", status=409, answer=choice("pale"), version=seen)


@pytest.mark.parametrize(
    "ruling",
    [
        {"action": "pick", "reading": 10**9},
        {"action": "edit"},
        {"action": "edit", "answer": choice("green")},
        {"action": "approve"},
        {"action": "send_back"},
    ],
)
def test_an_incomplete_ruling_changes_nothing(lead, dispute, ruling):
    lead.post(f"cases/{dispute.pk}/rulings", ruling, status=400)
    assert lead.get(f"cases/{dispute.pk}")["adjudications"] == []


def test_sending_back_opens_a_round_whose_readings_alone_decide(lead, dispute, readers):
    lead.rule(dispute, "send_back", comment="Judge the edges")
    (ask,) = readers[0].read(color=choice("pale"))["asks"]
    assert (ask["comment"], ask["earlier"]) == ("Judge the edges", choice("red"))
    assert lead.get(f"cases/{dispute.pk}")["case"]["status"] == "pending"
    readers[2].read(color=choice("pale"))
    assert lead.get(f"cases/{dispute.pk}")["case"]["choice"] == "pale"


def test_whoever_has_seen_why_it_was_sent_back_cannot_correct_their_blind_reading(
    lead, dispute, readers
):
    reader = readers[0]
    (blind,) = reader.get("assignments")["results"]
    lead.rule(dispute, "send_back", comment="It is pale")
    assert not reader.get(f"assignments/{blind['id']}")["asks"][0]["closed"]
    reader.next()
    assert reader.get(f"assignments/{blind['id']}")["asks"][0]["closed"]
    refusal = reader.answer(blind, status=400, revision=1, color=choice("pale"))
    assert "sent back" in refusal["detail"]


def test_under_review_an_annotators_mask_is_final_only_once_approved(clinic, lead):
    lead.set("tongue", review=True)
    photo = clinic.photo()
    clinic.person("annotator", "annotator").read(tongue=rectangle(2, 2, 9, 9), fissures=boxes())
    case = clinic.case(photo, "tongue")
    assert (case.status, case.label) == ("in_review", None)
    lead.rule(case, "approve")
    assert clinic.case(photo, "tongue").label.answer == rectangle(2, 2, 9, 9)


def test_importing_again_does_not_undo_an_adjudicators_correction(clinic, lead):
    photo = clinic.photo()
    case = clinic.case(photo)
    assert import_final(case.pk, Choice("red"), None)
    lead.rule(case, "edit", answer=choice("pale"))
    assert not import_final(case.pk, Choice("red"), None)
    assert clinic.case(photo).label.choice == "pale"


def test_imported_readings_past_n_are_kept_without_a_vote(clinic):
    photo = clinic.photo()
    for name, option in zip("abcde", ["red", "red", "pale", "pale", "pale"], strict=True):
        assert import_reading(clinic.case(photo).pk, reader_named(name), Choice(option))
    assert clinic.case(photo).label.choice == "red"
    assert (Reading.objects.count(), Reading.objects.voting().count()) == (5, 3)
