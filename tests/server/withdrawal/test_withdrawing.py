"""A withdrawal shows first what it will touch, and then a clean model takes over."""

import datetime

import pytest

from ml.answers import CannotAssess
from server.patients.models import Patient
from server.registry.loop import set_automatic
from server.registry.proposing import tend_live_models
from tests.server.clinic import choice


def preview(person, photo, purposes=("label", "train", "share"), **plan):
    body = {"patients": [photo.patient_id], "purposes": list(purposes), **plan}
    return person.post("consent/preview", body)


def withdraw(shop, photo):
    body = {"patients": [photo.patient_id], "purposes": ["train"], "reference": "letter"}
    shop.lead.post("consent", body | {"given": False})


def expire(shop, photo):
    Patient.objects.filter(pk=photo.patient_id).update(train_until=datetime.date(2020, 1, 1))
    tend_live_models()


def test_the_preview_names_the_models_that_descend_from_the_patient_and_changes_nothing(shop):
    photo = shop.stock("tongue")["train"][0]
    masks = shop.train("tongue")
    shop.stock("color")
    colors = shop.train("color")
    shown = preview(shop.lead, photo)
    assert [model["id"] for model in shown["impact"]["models"]] == [masks.pk, colors.pk]
    assert shown["impact"]["datasets"] == [masks.dataset_id]
    assert "trained again without them: tongue v1, color v1." in " ".join(shown["effects"])
    assert "model" not in " ".join(preview(shop.lead, photo, ["share"])["effects"])
    assert (shop.live("tongue"), shop.live("color")) == (masks, colors)


def test_a_test_patient_is_in_a_dataset_but_in_no_model(shop):
    photo, model = shop.stock()["test"][0], shop.train()
    impact = preview(shop.lead, photo)["impact"]
    assert (impact["datasets"], impact["models"]) == ([model.dataset_id], [])


def test_the_preview_tells_a_reader_nothing_of_readings_or_datasets(shop):
    photo, both = shop.unlabeled(), shop.person("both", "physician", "coordinator")
    before = preview(both, photo, erase=True)
    for reader in shop.people(2, "physician"):
        reader.read(color=choice("red"))
    shop.lead.post("datasets", {"target": "color"})
    assert preview(both, photo, erase=True) == before
    assert preview(shop.lead, photo)["impact"]["readings"] == 2


@pytest.mark.parametrize("end", [withdraw, expire])
def test_clean_models_are_trained_masks_first_even_where_the_loop_is_off(shop, end):
    photo = shop.stock("tongue")["train"][0]
    shop.train("tongue", recipe="left-half")
    shop.stock("color")
    shop.train("color")
    for question in shop.study.questions.all():
        set_automatic(question, False, None)
    end(shop, photo)
    assert (shop.live("tongue"), shop.live("color")) == (None, None)
    shop.work("train")
    masks, colors = shop.live("tongue"), shop.live("color")
    assert (masks.card.trace.recipe, masks.card.photos, masks.parent) == ("left-half", 3, None)
    assert (colors.masked_by, colors.parent, colors.has_lapsed) == (masks, None, False)


def test_where_too_few_labels_are_left_the_job_says_so(shop):
    photo = shop.labeled(3)[0]
    shop.train()
    withdraw(shop, photo)
    (job,) = shop.work("train")
    assert "too few labels" in shop.lead.get(f"jobs/{job.pk}")["error"]


def test_proposals_of_a_lapsed_model_go_even_after_a_clean_one_has_taken_its_place(shop):
    photo, open_photo = shop.stock()["train"][0], shop.unlabeled()
    first = shop.train()
    shop.work()
    shop.label(photo, "tongue", CannotAssess())
    second = shop.train(fresh=True, promote="always")
    assert shop.proposal(open_photo).model_id == first.pk
    withdraw(shop, photo)
    assert (shop.proposal(open_photo), shop.live()) == (None, second)


def test_the_command_only_shows_without_yes_and_withdraws_one_purpose_with_it(shop, command):
    patient = shop.unlabeled().patient
    shown = command("withdraw", "pilot", patient.code, status=1)
    assert (shown["withdrawn"], shown["impact"]["photos"]) == (False, 1)
    assert command("consent", "show", "pilot", patient.code)["purposes"] == [
        "label",
        "train",
        "share",
    ]
    command("withdraw", "pilot", patient.code, "--purpose", "share", "--yes")
    assert command("consent", "show", "pilot", f"#{patient.pk}")["purposes"] == ["label", "train"]
    assert "no patient" in command("withdraw", "pilot", "nobody", "--yes", status=1)["error"]
