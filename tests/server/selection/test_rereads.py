import pytest

from ml import answers
from ml.answers import Choice, Mask
from server.selection.models import Features
from tests.server.clinic import choice, rectangle
from tests.server.registry.workshop import RECTANGLE

MASK = answers.from_json(rectangle(*RECTANGLE))


def mislabeled(shop, **options):
    photo = shop.unlabeled("red", **options)
    shop.label(photo, "tongue", MASK)
    shop.label(photo, "color", Choice("pale"))
    return photo


def listed(person, **query):
    return [(row["photo"], row["question"]) for row in person.get("doubts", **query)["results"]]


@pytest.fixture
def wrong(shop):
    shop.labeled(90, ("tongue", "color"))
    return mislabeled(shop)


def test_wrong_labels_are_listed_but_never_a_test_patients(shop, wrong, idle):
    held_out = mislabeled(shop, split="test")
    inverted = shop.unlabeled()
    shop.label(inverted, "tongue", Mask.from_array(~MASK.to_array()))
    idle()
    assert set(listed(shop.lead)) == {(wrong.pk, "color"), (inverted.pk, "tongue")}
    (row,) = shop.lead.get("doubts", question="color")["results"]
    assert (row["choice"], row["option"]) == ("pale", "red")
    assert not Features.objects.filter(photo=held_out).exists()

    shop.lead.rule(shop.case(inverted, "tongue"), "approve")
    shop.withdraw(wrong)
    assert listed(shop.lead) == []


def test_a_reader_sees_a_doubt_only_after_giving_up_the_case_which_a_new_round_clears(
    shop, wrong, idle
):
    idle()
    shop.person("reader", "physician").get("doubts", status=403)
    both = shop.person("both", "physician", "adjudicator")
    assert both.get("doubts") == {"count": 0, "next_page": None, "results": []}
    both.post(f"cases/{shop.case(wrong).pk}/reveal")
    (row,) = both.get("doubts")["results"]

    both.rule(shop.case(wrong), "send_back", comment="Again", version=row["version"])
    assert listed(shop.lead) == []
    for reader in shop.people(2, "physician"):
        reader.read(color=choice("pale"))
    assert shop.case(wrong).status == "final"
    assert listed(shop.lead) == []
