"""Changing what a study asks while it runs."""

from unittest.mock import Mock

from server.api.questions import patched
from server.labeling import consensus
from server.labeling.questions import revise
from server.studies.definition import QuestionSerializer
from tests.server.clinic import choice
from tests.server.queries import statements


def read_by_all(clinic, readers, *options):
    photo = clinic.photo()
    for reader, option in zip(readers, options, strict=False):
        reader.read(color=choice(option))
    return photo


def test_a_rules_preview_is_what_then_happens(clinic, lead):
    readers = clinic.people(3, "physician")
    photos = [
        read_by_all(clinic, readers, "red", "pale", "red"),
        read_by_all(clinic, readers, "red", "pale", "purple"),
        read_by_all(clinic, readers, "red", "red"),
    ]
    assert lead.post("questions/color/effect", {"rule": "3 of 3"}) == {
        "moves": [
            {"before": "final", "after": "disputed", "cases": 1},
            {"before": "final", "after": "pending", "cases": 1},
        ],
        "unchanged": 1,
        "hidden": 0,
    }
    assert [clinic.case(photo).status for photo in photos] == ["final", "disputed", "final"]
    lead.set("color", rule="3 of 3")
    assert [clinic.case(photo).status for photo in photos] == ["disputed", "disputed", "pending"]
    readers[2].read(color=choice("red"))
    assert clinic.case(photos[2]).status == "final"


def test_fewer_seats_take_votes_away_and_more_give_them_back(clinic, lead):
    photo = read_by_all(clinic, clinic.people(3, "physician"), "red", "pale", "pale")
    lead.set("color", rule="1 of 1")
    assert (clinic.case(photo).votes, clinic.case(photo).label.choice) == (1, "red")
    lead.set("color", rule="2 of 3")
    assert (clinic.case(photo).votes, clinic.case(photo).label.choice) == (3, "pale")


def test_a_rule_change_decides_each_case_once(clinic, lead, monkeypatch):
    read_by_all(clinic, clinic.people(3, "physician"), "red", "pale", "pale")
    monkeypatch.setattr(consensus, "decide", decide := Mock(wraps=consensus.decide))
    lead.set("color", rule="3 of 3")
    assert [len(call.args[1]) for call in decide.call_args_list if call.args[1]] == [3]


def test_renaming_and_reordering_options_changes_no_label(clinic, lead):
    photo = read_by_all(clinic, clinic.people(2, "physician"), "red", "red")
    lead.set("color", options=["purple", {"key": "red", "en": "Crimson"}, "pale"])
    assert clinic.case(photo).label.answer == choice("red")


def test_a_used_option_can_be_retired_but_not_deleted(clinic, lead):
    read_by_all(clinic, clinic.people(1, "physician"), "red")
    refusal = lead.call("patch", "questions/color", {"options": ["pale", "purple"]}, status=400)
    assert refusal["detail"] == '"red" is in use. Retire it instead.'
    lead.set("color", options=["pale", "dusky", {"key": "red", "retired": True}])


def test_a_new_question_is_asked_of_the_photos_already_there(clinic, lead):
    clinic.photo()
    lead.post("questions", {"key": "moist", "kind": "choice", "options": ["yes", "no"]})
    asks = clinic.person("reader", "physician").next()["asks"]
    assert [ask["question"] for ask in asks] == ["color", "moist"]


def test_a_change_that_crosses_another_leaves_the_consensus_in_step(clinic, lead):
    photo = read_by_all(clinic, clinic.people(2, "physician"), "red", "red")
    stale = clinic.case(photo).question
    lead.set("color", rule="3 of 3")
    revise(stale, patched(QuestionSerializer, stale, {"en": "Hue"}), lead.member)
    case = clinic.case(photo)
    assert (case.question.needed, case.status) == (2, "final")


def test_the_preview_of_a_new_title_loads_no_reading(clinic, lead):
    read_by_all(clinic, clinic.people(2, "physician"), "red", "red")
    with statements() as asked:
        effect = lead.post("questions/color/effect", {"en": "Hue"})
    assert effect == {"moves": [], "unchanged": 1, "hidden": 0}
    assert not any("labeling_reading" in sql for sql in asked)
