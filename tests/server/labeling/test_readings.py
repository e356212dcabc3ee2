"""A confirmed reading is never lost or changed."""

import pytest
from django.db import IntegrityError, transaction

from server.labeling.models import Reading, Seat
from tests.server.clinic import HEIGHT, WIDTH, boxes, choice, rectangle


@pytest.fixture
def reader(clinic):
    clinic.photo()
    return clinic.person("reader", "physician", "annotator")


def stored():
    return list(Reading.objects.order_by("pk").values_list("answer", flat=True))


def test_submitting_twice_stores_once(reader):
    assignment = reader.read(color=choice("red"))
    reader.answer(assignment, color=choice("red"))
    assert stored() == [choice("red")]


def test_a_correction_is_a_new_row_and_a_late_retry_does_not_undo_it(reader):
    assignment = reader.read(color=choice("red"))
    reader.answer(assignment, revision=1, color=choice("pale"))
    reader.answer(assignment, color=choice("red"))
    assert stored() == [choice("red"), choice("pale")]


def test_the_later_of_two_tabs_is_told_and_can_correct(reader):
    assignment = reader.read(color=choice("red"))
    assert reader.answer(assignment, status=409, color=choice("pale"))["code"] == "conflict"
    (ask,) = [a for a in reader.get(f"assignments/{assignment['id']}")["asks"] if a["revision"]]
    reader.answer(assignment, revision=ask["revision"], color=choice("pale"))
    assert stored() == [choice("red"), choice("pale")]


def test_nobody_can_answer_or_see_another_readers_assignment(clinic, reader):
    assignment = reader.read(color=choice("red"))
    other = clinic.person("other", "physician", "lead")
    other.answer(assignment, status=404, revision=1, color=choice("pale"))
    other.get(f"assignments/{assignment['id']}", status=404)
    other.get(f"assignments/{assignment['id']}/picture", status=404)


@pytest.mark.parametrize(
    ("question", "answer", "cause"),
    [
        ("color", choice("green"), '"green" is not one of its options: pale, red, purple'),
        ("color", boxes(), 'kind "choice"'),
        ("color", {"choice": "red", "boxes": []}, "exactly one"),
        ("fissures", boxes((60, 10, 10, 10)), "lies off the photo"),
        ("fissures", boxes((1, 1, 0, 5)), "under one pixel"),
        ("tongue", {"mask": {"width": 8, "height": 8, "runs": [64]}}, "is 8×8 pixels"),
        ("tongue", {"mask": {"width": WIDTH, "height": HEIGHT, "runs": [5]}}, "add up"),
        ("tongue", {"mask": {"width": WIDTH, "height": HEIGHT, "runs": [3073, -1]}}, "add up"),
        ("tongue", {"mask": {"width": WIDTH, "height": HEIGHT, "runs": [1.5]}}, "whole numbers"),
        ("shape", choice("red"), '"shape" was not asked'),
    ],
)
def test_a_bad_answer_is_refused_with_its_cause_and_nothing_is_stored(
    reader, question, answer, cause
):
    answers = {"tongue": rectangle(0, 0, 5, 5), question: answer}
    detail = reader.answer(reader.next(), status=400, **answers)["detail"]
    assert cause in detail
    assert stored() == []


def test_a_reading_cannot_be_changed_or_deleted(reader):
    reader.read(color=choice("red"))
    reading = Reading.objects.get()
    for change in (reading.delete, Reading.objects.all().delete, Reading.objects.update):
        with pytest.raises(TypeError):
            change()
    with pytest.raises(IntegrityError), transaction.atomic():
        reading.save()


@pytest.mark.parametrize(
    ("who", "number"), [("newcomer", 0), ("newcomer", 3), ("reader", 1), ("reader", None)]
)
def test_the_database_keeps_a_round_to_n_seats_and_a_reader_to_one(clinic, reader, who, number):
    reader.read(color=choice("red"))
    case = Reading.objects.get().seat.case
    user = clinic.person(who, "physician").user
    with pytest.raises(IntegrityError), transaction.atomic():
        Seat.objects.create(case=case, round=1, reader=user, number=number, capacity=3)


def test_history_lists_own_answers_newest_first(clinic):
    clinic.photo()
    clinic.photo()
    reader = clinic.person("reader", "physician")
    reader.read(color=choice("red"))
    reader.read(color=choice("pale"))
    history = reader.get("assignments")["results"]
    assert [entry["asks"][0]["answer"] for entry in history] == [choice("pale"), choice("red")]
