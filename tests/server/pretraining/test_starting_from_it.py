from pathlib import Path

import pytest
from django.core.files.storage import default_storage

from ml.estimate import Estimate
from ml.evaluation.scores import Comparison
from ml.messages import Message
from server.registry.live import live_model


@pytest.fixture
def bystander(shop):
    """A photo with no label, which can shape a model only through pretraining."""
    shop.stock()
    return shop.unlabeled()


@pytest.fixture
def trial_gives(monkeypatch):
    def fix(gain):
        figures = (
            Estimate(value, value - 0.1, value + 0.1, 5) for value in (0.8, 0.8 + gain, gain)
        )
        trial = Comparison("dice", *figures)
        monkeypatch.setattr("workers.weights.try_backbone", lambda *args, **options: trial)

    return fix


@pytest.fixture
def tasks(meanwhile):
    """For each training: the content of the backbone file that it got, and whether it went on."""
    seen = []
    meanwhile.append(
        lambda task: seen.append((task.backbone and task.backbone.read_bytes(), bool(task.earlier)))
    )
    return seen


def test_a_pretraining_that_wins_is_started_from_and_the_model_says_so(
    shop, bystander, pretrain, trial_gives, tasks, log_of
):
    pretraining = pretrain()
    trial_gives(0.05)
    model = shop.train()
    with default_storage.open(pretraining.stored) as file:
        assert tasks == [(file.read(), False)]
    shown = shop.lead.get(f"models/{model.pk}")
    assert shown["pretraining"] == pretraining.pk
    assert "dice 0.8500 against 0.8000, on the same 5 validation" in shown["choice_of_weights"]
    assert shown["choice_of_weights"] in log_of(shop.study.jobs.get(kind="train"))
    card = shop.lead.client.get(f"/api/studies/{shop.study.key}/models/{model.pk}/card")
    assert shown["choice_of_weights"] in card.text
    assert shop.lead.get("pretrainings/readiness")["latest"]["models"] == 1


@pytest.mark.parametrize("gain", [0, -0.05])
def test_one_that_does_no_better_leaves_no_mark_on_the_model(
    shop, bystander, pretrain, trial_gives, tasks, gain
):
    pretrain()
    trial_gives(gain)
    model = shop.train()
    assert tasks == [(None, False)]
    assert "did no better" in shop.lead.get(f"models/{model.pk}")["choice_of_weights"]
    shop.withdraw(bystander)
    assert not model.has_lapsed


def test_training_goes_on_only_from_a_model_of_the_same_weights(
    shop, bystander, pretrain, trial_gives, tasks
):
    shop.train()
    pretrain()
    trial_gives(0.05)
    shop.train()
    shop.train()
    assert [went_on for _, went_on in tasks] == [False, False, True]


@pytest.mark.parametrize("order", [{"fresh": True}, {"recipe": "left-half"}])
def test_a_fresh_start_or_another_recipe_does_without_it(
    shop, bystander, pretrain, trial_gives, order
):
    pretrain()
    trial_gives(0.05)
    assert shop.train(**order).pretraining is None


def test_its_models_lapse_with_it_and_the_next_starts_from_public_weights(
    shop, bystander, pretrain, trial_gives, tasks
):
    pretrain()
    trial_gives(0.05)
    models = [shop.train(), shop.train()]
    shop.withdraw(bystander)
    assert all(model.has_lapsed for model in models)
    assert live_model(shop.study, "tongue") is None
    assert shop.lead.get("pretrainings/readiness")["latest"]["lapsed"]

    clean = shop.train()
    assert tasks[-1] == (None, False)
    assert clean.live
    assert not clean.has_lapsed
    assert "Pretrain again" in shop.lead.get(f"models/{clean.pk}")["choice_of_weights"]


def test_a_withdrawal_from_it_during_training_spoils_the_run(
    shop, bystander, pretrain, trial_gives, meanwhile
):
    pretrain()
    trial_gives(0.05)
    meanwhile.append(lambda task: shop.withdraw(bystander))
    shop.lead.post("models", {"target": "tongue"})
    assert [job.state for job in shop.work("train")] == ["failed", "done"]
    assert shop.study.models.get().pretraining is None


def test_a_lost_file_is_named_and_training_goes_on_without_it(shop, bystander, pretrain):
    default_storage.delete(pretrain().stored)
    model = shop.train()
    assert "missing from storage" in shop.lead.get(f"models/{model.pk}")["choice_of_weights"]


@pytest.mark.parametrize("spoiled", [b"Stages.", b"\xfftages."], ids=["renamed", "damaged"])
def test_a_file_that_no_longer_loads_is_named_and_training_goes_on_without_it(
    shop, bystander, pretrain, tasks, log_of, spoiled
):
    pretraining = pretrain()
    file = Path(default_storage.path(pretraining.stored))
    file.write_bytes(file.read_bytes().replace(b"stages.", spoiled))
    assert shop.train().pretraining is None
    assert tasks == [(None, False)]
    assert f"pretraining {pretraining.pk} is damaged" in log_of(shop.study.jobs.get(kind="train"))


def test_a_withdrawal_from_it_during_the_trial_spoils_the_run(
    shop, bystander, pretrain, monkeypatch
):
    def trial(*args, progress, **options):
        shop.withdraw(bystander)
        progress.advance(0, Message("Trying"))

    pretrain()
    monkeypatch.setattr("workers.weights.try_backbone", trial)
    shop.lead.post("models", {"target": "tongue"})
    assert [job.state for job in shop.work("train")] == ["failed", "done"]
