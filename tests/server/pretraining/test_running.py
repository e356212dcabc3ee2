import pytest
from django.db import OperationalError

from server.jobs.queueing import cancel
from server.registry.models import Checkpoint, Pretraining
from workers.checkpoints import StoredKeeper
from workers.handlers import pretrain as handler
from workers.runner import run_here
from workers.turns import Turn


def stored_files(settings):
    folders = ("pretrainings", "checkpoints")
    return [path for name in folders for path in settings.MEDIA_ROOT.glob(f"studies/*/{name}/*")]


@pytest.fixture
def at_checkpoint(monkeypatch):
    """Functions to call, each after a checkpoint of its own."""
    acts = []
    monkeypatch.setattr(StoredKeeper, "is_due", lambda self, finished: bool(acts))
    monkeypatch.setattr(Turn, "after_checkpoint", lambda self: acts.pop(0)())
    return acts


def crash():
    raise OperationalError("gone")


def test_it_reads_consenting_patients_with_or_without_labels_and_no_test_patient(
    shop, pretrain, monkeypatch
):
    allowed = [*shop.labeled(2), shop.unlabeled(), shop.unlabeled(split="validation")]
    shop.unlabeled(split="test")
    shop.unlabeled(consent=["label", "share"])
    withdrawn = shop.unlabeled()
    shop.lead.post("pretrainings", {}, status=202)
    shop.withdraw(withdrawn)
    read, original = [], handler.original
    monkeypatch.setattr(handler, "original", lambda photo: read.append(photo) or original(photo))
    pretraining = pretrain()
    assert read == allowed
    assert pretraining.trace.fingerprint == pretraining.dataset.fingerprint
    assert shop.lead.get("datasets")["count"] == 0


def test_a_large_study_gives_only_so_many_photos(shop, command):
    shop.labeled(12)
    done = command("pretrain", shop.study.key, "--budget", "quick", "--seed", 7)
    assert (done["photos"], done["trace"]["budget"], done["trace"]["seed"]) == (10, "quick", 7)
    assert [each["id"] for each in shop.lead.get("pretrainings")["results"]] == [
        done["pretraining"]
    ]


def test_too_few_photos_are_refused_before_there_is_a_job(shop, command):
    shop.labeled(3)
    shop.labeled(3, split="test")
    refusal = command("pretrain", shop.study.key, status=1)["error"]
    assert "too few photos to pretrain on: 3, and it takes 4" in refusal
    assert shop.lead.get("pretrainings/readiness")["obstacle"] == refusal
    shop.lead.post("pretrainings", {}, status=400)
    assert not shop.study.jobs.filter(kind="pretrain").exists()


def test_a_study_has_one_run_at_a_time(shop):
    shop.labeled(4)
    job = shop.lead.post("pretrainings", {}, status=202)
    assert shop.lead.post("pretrainings", {}, status=202)["id"] == job["id"]
    assert shop.lead.get("pretrainings/readiness")["job"]["id"] == job["id"]
    shop.lead.post("pretrainings", {"budget": "full"}, status=400)


def test_a_crashed_job_goes_on_from_its_checkpoint_with_the_same_photos(
    shop, pretrain, at_checkpoint, log_of, settings
):
    shop.labeled(4)
    unbroken = pretrain()
    at_checkpoint.append(crash)
    run_here(shop.lead.post("pretrainings", {}, status=202)["id"])
    assert len(stored_files(settings)) == 2
    shop.unlabeled()
    (job,) = shop.work("pretrain")
    assert "Going on from the last checkpoint" in log_of(job)
    resumed = Pretraining.objects.get(pk=job.result["pretraining"])
    assert (resumed.dataset, resumed.curve) == (unbroken.dataset, unbroken.curve)
    assert len(stored_files(settings)) == 2
    assert not Checkpoint.objects.exists()


@pytest.mark.parametrize("withdraws", [False, True])
def test_a_canceled_run_is_taken_up_by_the_next_unless_a_patient_has_withdrawn(
    shop, pretrain, at_checkpoint, log_of, withdraws
):
    photos = shop.labeled(5)
    at_checkpoint.append(lambda: cancel(shop.study.jobs.get(kind="pretrain")))
    run_here(shop.lead.post("pretrainings", {}, status=202)["id"])
    if withdraws:
        shop.withdraw(photos[0])
    assert pretrain().dataset.photos == 5 - withdraws
    assert ("Going on" in log_of(shop.study.jobs.latest("pk"))) != withdraws


@pytest.mark.parametrize("seconds_between_checks", [0, 3600])
def test_a_withdrawal_during_the_run_keeps_nothing_and_starts_again(
    shop, at_checkpoint, log_of, settings, monkeypatch, seconds_between_checks
):
    monkeypatch.setattr("workers.consent.SECONDS_BETWEEN_CONSENT_CHECKS", seconds_between_checks)
    photos = shop.labeled(5)
    at_checkpoint.append(lambda: shop.withdraw(photos[0]))
    shop.lead.post("pretrainings", {}, status=202)
    spoiled, clean = shop.work("pretrain")
    assert f"job {clean.pk} trains again" in shop.lead.get(f"jobs/{spoiled.pk}")["error"]
    assert "checkpoint" not in log_of(clean)
    assert Pretraining.objects.get().dataset.photos == 4
    assert len(stored_files(settings)) == 1
