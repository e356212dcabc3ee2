import datetime

import pytest

from ml.answers import CannotAssess
from server.patients.models import Patient
from server.registry.models import Model
from server.registry.proposing import tend_live_models


def expire(shop, photo):
    Patient.objects.filter(pk=photo.patient_id).update(train_until=datetime.date(2020, 1, 1))


def withdraw(shop, photo):
    shop.withdraw(photo)


def erase(shop, photo):
    photo.patient.delete()


@pytest.mark.parametrize("end", [expire, withdraw, erase])
def test_a_model_stops_proposing_when_a_patient_it_learned_from_is_gone(shop, end):
    photos, open_photo = shop.stock(), shop.unlabeled()
    model = shop.train()
    shop.work()
    end(shop, photos["train"][0])
    tend_live_models()
    assert shop.live() is None
    assert shop.proposal(open_photo) is None
    for refused in (
        shop.lead.post(f"models/{model.pk}/promote", status=400),
        shop.lead.get(f"models/{model.pk}/onnx", 400),
    ):
        assert "no longer consents" in refused["detail"]


def test_a_queued_job_does_not_use_a_lapsed_model(shop):
    photos, open_photo = shop.stock(), shop.unlabeled()
    shop.train()
    shop.withdraw(photos["validation"][0])
    shop.work()
    assert shop.proposal(open_photo) is None


def test_a_test_patients_withdrawal_leaves_the_model_live(shop):
    photos, model = shop.stock(), shop.train()
    shop.withdraw(photos["test"][0])
    tend_live_models()
    assert shop.live() == model
    assert shop.lead.get(f"models/{model.pk}/worst", split="test")["count"] == 4


def test_a_model_lapses_with_the_model_that_it_started_from(shop):
    photo = shop.stock()["train"][0]
    shop.train()
    shop.label(photo, "tongue", CannotAssess())
    child = shop.train()
    assert not child.dataset.items.filter(photo=photo).exists()
    assert not child.has_lapsed
    shop.withdraw(photo)
    assert child.has_lapsed


def test_a_model_lapses_with_the_mask_model_that_helped_to_train_it(shop):
    photo = shop.stock("tongue")["train"][0]
    shop.train("tongue")
    shop.stock("color")
    shop.train("color")
    shop.withdraw(photo)
    tend_live_models()
    assert shop.live("color") is None


@pytest.mark.parametrize("seconds_between_checks", [0, 3600])
def test_a_withdrawal_during_training_keeps_nothing_and_trains_again(
    shop, meanwhile, monkeypatch, settings, seconds_between_checks
):
    monkeypatch.setattr("workers.consent.SECONDS_BETWEEN_CONSENT_CHECKS", seconds_between_checks)
    photo = shop.stock()["train"][0]
    meanwhile.append(lambda task: shop.withdraw(photo))
    shop.lead.post("models", {"target": "tongue"})
    spoiled, clean = shop.work("train")
    assert f"job {clean.pk} trains again" in shop.lead.get(f"jobs/{spoiled.pk}")["error"]
    model = Model.objects.get()
    assert (model.live, model.card.photos) == (True, 3)
    assert len(list(settings.MEDIA_ROOT.glob("studies/*/models/*"))) == model.files.count()
