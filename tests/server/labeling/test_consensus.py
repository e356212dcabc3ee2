import pytest

from tests.server.clinic import boxes, choice, rectangle


def test_third_reader_is_not_asked_when_the_first_two_agree(clinic):
    photo = clinic.photo()
    first, second, third = clinic.people(3, "physician")
    first.read(color=choice("red"))
    second.read(color=choice("red"))
    assert third.post("queue")["idle"] == "done"
    assert clinic.case(photo).label.answer == choice("red")


@pytest.mark.parametrize(("last", "status"), [("pale", "final"), ("purple", "disputed")])
def test_third_reader_settles_or_disputes_a_disagreement(clinic, last, status):
    photo = clinic.photo()
    for reader, option in zip(clinic.people(3, "physician"), ["red", "pale", last], strict=True):
        assert clinic.case(photo).status == "pending"
        reader.read(color=choice(option))
    assert clinic.case(photo).status == status


def test_unanimous_rule_stops_at_the_first_disagreement(clinic, lead):
    lead.set("color", rule="3 of 3")
    photo = clinic.photo()
    first, second, third = clinic.people(3, "physician")
    first.read(color=choice("red"))
    second.read(color=choice("pale"))
    assert third.next() is None
    assert clinic.case(photo).status == "disputed"


def test_read_all_asks_everyone_after_the_outcome_is_certain(clinic, lead):
    lead.set("color", read_all=True)
    photo = clinic.photo()
    *three, fourth = clinic.people(4, "physician")
    for reader, option in zip(three, ["red", "red", "pale"], strict=True):
        reader.read(color=choice(option))
    assert fourth.next() is None
    assert (clinic.case(photo).votes, clinic.case(photo).label.choice) == (3, "red")


def test_two_who_cannot_assess_make_a_case_not_assessable(clinic):
    photo = clinic.photo()
    for reader, reason in zip(clinic.people(2, "physician"), ["blurry", "dark"], strict=True):
        reader.read(color={"cannot_assess": reason})
    case = clinic.case(photo)
    assert (case.status, case.label) == ("not_assessable", None)


def test_masks_and_boxes_that_agree_are_fused(clinic, lead):
    lead.set("tongue", rule="2 of 3")
    lead.set("fissures", rule="2 of 3")
    photo = clinic.photo()
    first, second = clinic.people(2, "annotator")
    first.read(tongue=rectangle(10, 4, 40, 40), fissures=boxes((10, 10, 20, 20)))
    second.read(tongue=rectangle(10, 4, 40, 40), fissures=boxes((12, 10, 20, 22)))
    assert clinic.case(photo, "tongue").label.answer == rectangle(10, 4, 40, 40)
    assert clinic.case(photo, "fissures").label.answer == boxes((11, 10, 20, 21))


def test_masks_below_the_least_dice_need_a_third_reader(clinic, lead):
    lead.set("tongue", rule="2 of 3")
    clinic.photo()
    first, second, third = clinic.people(3, "annotator")
    first.read(tongue=rectangle(0, 0, 40, 40), fissures=boxes())
    second.read(tongue=rectangle(8, 0, 40, 40))  # Dice 0.8
    assert [ask["question"] for ask in third.next()["asks"]] == ["tongue"]


def test_a_correction_can_reopen_a_final_case(clinic):
    photo = clinic.photo()
    first, second, third = clinic.people(3, "physician")
    first.read(color=choice("red"))
    assignment = second.read(color=choice("red"))
    second.answer(assignment, revision=1, color=choice("pale"))
    assert (clinic.case(photo).status, clinic.case(photo).label) == ("pending", None)
    third.read(color=choice("pale"))
    assert clinic.case(photo).label.choice == "pale"
