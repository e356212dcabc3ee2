"""The sample, hidden repeats, hidden references and examples."""

import random

import pytest

from ml.answers import Choice
from server.labeling.dashboard.scope import ASKED_ANYWAY
from server.labeling.hidden_checks import REPEAT_GAP
from server.labeling.imported import import_final
from server.labeling.models import Reading
from tests.server.clinic import choice


@pytest.fixture
def final(clinic):
    case = clinic.case(clinic.photo())
    import_final(case.pk, Choice("purple"), None)
    return case


def read_everything(reader, option):
    random.seed(3)
    seen = []
    while assignment := reader.next():
        reader.answer(assignment, color=choice(option))
        seen.append(assignment)
    return seen


def test_every_reader_reads_the_sample_and_an_imported_final_stands(clinic, lead, final):
    assert lead.post("questions/color/sample", {"size": 5}) == {"cases": 1}
    for reader in clinic.people(4, "physician"):
        assert len(read_everything(reader, "red")) == 1
    assert Reading.objects.filter(ASKED_ANYWAY).count() == 4
    assert clinic.case(final.photo).label.choice == "purple"


def test_a_tie_breakers_reading_is_no_input_to_agreement(clinic):
    clinic.photo()
    readers = clinic.people(3, "physician")
    for reader, option in zip(readers, ["red", "pale", "red"], strict=True):
        reader.read(color=choice(option))
    counted = {reading.seat.reader for reading in Reading.objects.filter(ASKED_ANYWAY)}
    assert counted == {readers[0].user, readers[1].user}


def test_a_reader_who_was_asked_regardless_is_not_called_off(clinic, lead):
    lead.set("color", rule="3 of 3")
    clinic.photo()
    first, second, third = clinic.people(3, "physician")
    held = first.next()
    second.read(color=choice("red"))
    third.read(color=choice("pale"))
    assert first.next() == held


def test_hidden_repeats_look_new_and_do_not_vote(clinic, lead):
    lead.set("color", repeat_share=0.5)
    photos = [clinic.photo() for _ in range(REPEAT_GAP + 10)]
    seen = read_everything(clinic.person("reader", "physician"), "red")
    assert len(seen) > len(photos)
    assert all(assignment["asks"] == seen[0]["asks"] for assignment in seen)
    assert {clinic.case(photo).votes for photo in photos} == {1}
    assert Reading.objects.filter(ASKED_ANYWAY).count() == len(photos)


def test_a_hidden_reference_is_read_once_and_does_not_vote(clinic, lead, final):
    lead.set("color", reference_share=0.5)
    lead.call("put", f"cases/{final.pk}/marks", {"reference": True, "example": False})
    for _ in range(12):
        clinic.photo()
    assert len(read_everything(clinic.person("reader", "physician"), "red")) == 13
    assert (clinic.case(final.photo).votes, clinic.case(final.photo).label.choice) == (0, "purple")


def test_readers_see_an_example_and_never_read_it_afterward(clinic, lead, final):
    reader = clinic.person("reader", "physician")
    lead.call("put", f"cases/{final.pk}/marks", {"reference": False, "example": True})
    (example,) = reader.get("examples")
    assert (example["question"], example["choice"]) == ("color", "purple")
    assert reader.get(f"examples/{example['id']}/picture")[:2] == b"\xff\xd8"
    lead.call("put", f"cases/{final.pk}/marks", {"reference": False, "example": False})
    lead.post("questions/color/sample", {"size": 5})
    assert reader.next() is None


def test_only_a_final_case_can_be_marked(clinic, lead):
    marks = {"reference": True, "example": False}
    lead.call("put", f"cases/{clinic.case(clinic.photo()).pk}/marks", marks, status=400)


def test_an_example_keeps_its_label_under_a_stricter_rule(clinic, lead):
    photo = clinic.photo()
    for reader in clinic.people(2, "physician"):
        reader.read(color=choice("red"))
    lead.call("put", f"cases/{clinic.case(photo).pk}/marks", {"reference": False, "example": True})
    lead.set("color", rule="3 of 3")
    assert clinic.case(photo).status == "final"
    assert [example["choice"] for example in lead.get("examples")] == ["red"]


@pytest.fixture
def held_reference(clinic, lead, final, monkeypatch):
    """A reader who holds `final` as a hidden reference, and then the one other photo."""
    monkeypatch.setattr(random, "random", lambda: 0.0)
    lead.call("put", f"cases/{final.pk}/marks", {"reference": True, "example": False})
    clinic.photo()
    reader = clinic.person("reader", "physician")
    reference, other = reader.post("queue", {"count": 2})["assignments"]
    reader.answer(other, color=choice("red"))
    return reader, reference


def test_a_reference_that_is_sent_back_while_held_still_gets_that_readers_vote(
    clinic, lead, final, held_reference
):
    reader, reference = held_reference
    lead.rule(final, "send_back", comment="Look again.")
    reader.answer(reference, color=choice("red"))
    read_everything(reader, "red")
    assert clinic.case(final.photo).votes == 1


def test_a_skipped_reference_that_is_then_sampled_is_not_all_done(lead, held_reference):
    reader, reference = held_reference
    reader.post(f"assignments/{reference['id']}/skip")
    lead.post("questions/color/sample", {"size": 5})
    assert reader.post("queue")["idle"] == "skipped"
