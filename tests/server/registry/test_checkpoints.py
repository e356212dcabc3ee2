"""A retrain's checkpoints: taken up, given way at, and reached by withdrawal and erasure."""

from datetime import timedelta

import pytest
from django.utils import timezone

from ml.answers import Kind
from ml.recipes.table import BUILT_IN
from server.config.storage import store
from server.jobs.models import Job, Worker
from server.jobs.sweeper import discard_leftovers
from server.registry.checkpoints import discard_stale_checkpoints
from server.registry.models import Checkpoint
from server.withdrawal.erasing import erase
from tests.server.registry.workshop import Workshop
from workers.runner import run_here


@pytest.fixture
def halfway(shop, monkeypatch, tmp_path):
    """Starts a retrain, which gives way to another study at its first checkpoint."""
    monkeypatch.setitem(BUILT_IN[Kind.MASK], "learner", "tests.workers.learner:Learner")
    monkeypatch.setenv("SIGNALS", str(tmp_path))

    def start():
        job = shop.lead.post("models", {"target": "tongue", "recipe": "learner"})["id"]
        other = Workshop(key="other")
        other.labeled(4)
        other.lead.post("models", {"target": "tongue"})
        later = timezone.now() + timedelta(hours=1)
        Worker.objects.create(name="one", queue="train", seen_at=later)
        with monkeypatch.context() as hurried:
            for name in ("SECONDS_A_TRAINING", "TURN_PER_SET_UP"):
                hurried.setattr(f"workers.turns.{name}", 0)
            hurried.setattr("workers.checkpoints.SECONDS_BETWEEN", 0)
            run_here(job, worker="one")
        assert (Job.objects.get(pk=job).state, len(files(shop))) == ("queued", 1)
        return job

    return start


def files(shop):
    discard_leftovers()
    return list(store.starting_with(f"studies/{shop.study.pk}/checkpoints/"))


def test_a_long_retrain_gives_way_and_goes_on_with_its_own_dataset(shop, halfway):
    shop.labeled(4)
    job = halfway()
    shop.labeled(2)
    run_here(job)
    assert shop.live().card.photos == 4
    assert "Going on from the last checkpoint" in str(shop.lead.get(f"jobs/{job}/log"))
    assert (files(shop), Checkpoint.objects.count()) == ([], 0)


def test_a_withdrawal_deletes_the_checkpoint_and_training_starts_without_them(shop, halfway):
    photo, *_ = shop.labeled(5)
    job = halfway()
    statement = {"patients": [photo.patient_id], "purposes": ["train"], "given": False}
    shop.lead.post("consent", statement | {"reference": "letter"})
    assert files(shop) == []
    run_here(job)
    assert shop.live().card.photos == 4


def test_erasure_deletes_the_checkpoint(shop, halfway):
    photo, *_ = shop.labeled(5)
    halfway()
    erase(photo.patient, None)
    assert files(shop) == []


def test_a_checkpoint_goes_with_a_patient_whom_only_its_first_weights_have_seen(shop, halfway):
    (photo,) = shop.labeled(1, ["color"])
    shop.labeled(4, ["tongue", "color"])
    elsewhere = shop.train("color").dataset
    halfway()
    Checkpoint.objects.update(sources=[elsewhere.pk])
    erase(photo.patient, None)
    assert files(shop) == []


def test_the_checkpoint_of_a_canceled_job_is_kept_for_a_week(shop, halfway):
    shop.labeled(4)
    job = halfway()
    Checkpoint.objects.update(saved_at=timezone.now() - timedelta(days=8))
    discard_stale_checkpoints()
    assert len(files(shop)) == 1
    shop.lead.post(f"jobs/{job}/cancel")
    discard_stale_checkpoints()
    assert files(shop) == []
