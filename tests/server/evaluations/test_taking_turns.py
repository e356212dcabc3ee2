from datetime import timedelta

import pytest
from django.utils import timezone

from server.evaluations.models import Unit
from server.jobs.models import Job, Queue, Worker
from server.registry.loop import start_due_training
from tests.ml.protocols.toys import NearestColor
from tests.server.evaluations.conftest import start
from workers.runner import run_here


@pytest.fixture
def folds(monkeypatch):
    """Lists the folds that are begun. `during[n]` is called at the end of fold n, once."""
    begun, during, work = [], {}, NearestColor.fold

    def fold(self, fold, bench):
        begun.append(fold.number)
        values = work(self, fold, bench)
        during.pop(fold.number, lambda: None)()
        return values

    monkeypatch.setattr(NearestColor, "fold", fold)
    monkeypatch.setattr("workers.consent.SECONDS_BETWEEN_CONSENT_CHECKS", 0)
    monkeypatch.setattr("workers.watching.SECONDS_BETWEEN_NOTES", 0)
    return begun, during


@pytest.fixture
def short_turns(db, monkeypatch):
    monkeypatch.setattr("workers.turns.SECONDS_A_TURN", 0)
    monkeypatch.setattr("workers.turns.TURN_PER_SET_UP", 0)
    Worker.objects.create(name="one", queue=Queue.TRAIN, device="cpu", seen_at=timezone.now())


def test_a_canceled_run_resumes_from_its_finished_units(lab, folds):
    begun, during = folds
    run = f"runs/{start(lab)['id']}"
    during[1] = lambda: lab.lead.post(f"{run}/cancel")
    lab.work("evaluate")
    stopped = lab.lead.get(run)
    assert (stopped["job"]["state"], stopped["standing"]["finished"]) == ("canceled", 2)
    assert "no report yet" in lab.lead.get(f"{run}/report", 400)["detail"]

    assert start(lab)["id"] == stopped["id"]
    lab.work("evaluate")
    assert (lab.lead.get(run)["job"]["state"], begun) == ("done", [0, 1, 1, 2])
    assert "has finished" in lab.lead.post(f"{run}/resume", status=400)["detail"]


def test_a_loss_curve_shows_while_its_unit_runs(lab, folds):
    run, seen = f"runs/{start(lab)['id']}", []
    folds[1][1] = lambda: seen.extend(lab.lead.get(f"{run}/units", curves=True)["results"])
    lab.work("evaluate")
    assert [(unit["name"], unit["state"]) for unit in seen] == [
        ("fold/1", "running"),
        ("fold/0", "done"),
    ]
    assert seen[0]["curves"] == {"nearest": [[1, 1], [2, 1 / 2], [3, 1 / 3]]}


def test_a_withdrawal_ends_the_run_and_it_cannot_be_resumed(lab, folds):
    begun, during = folds
    run = f"runs/{start(lab)['id']}"
    during[0] = lambda: lab.withdraw(lab.photos["test"][0])
    (job,) = lab.work("evaluate")
    assert (job.state, begun) == ("failed", [0])
    assert "no longer consents" in lab.lead.post(f"{run}/resume", status=400)["detail"]
    assert start(lab)["dataset"] != lab.lead.get(run)["dataset"]


def test_a_run_gives_way_to_a_retrain_that_is_due_and_then_goes_on(
    lab, folds, short_turns, settings
):
    settings.JOB_LEASE_SECONDS = 1e-3
    Worker.objects.update(seen_at=timezone.now() + timedelta(hours=1))
    job = start(lab)["job"]["id"]
    folds[1][0] = start_due_training
    run_here(job, worker="one")
    assert Job.objects.get(pk=job).state == "queued"
    assert Unit.objects.exclude(finished_at=None).count() == 2
    (retrain,) = lab.work("train")
    assert (retrain.state, retrain.params["automatic"]) == ("done", True)

    Worker.objects.all().delete()
    run_here(job)
    assert (Job.objects.get(pk=job).state, folds[0]) == ("done", [0, 1, 2])


def test_a_second_leading_job_does_not_make_a_second_report(lab, folds):
    run = start(lab)
    lab.lead.post(f"runs/{run['id']}/cancel")
    lab.lead.post(f"runs/{run['id']}/resume")
    lab.work("evaluate")
    lab.lead.post(f"jobs/{run['job']['id']}/retry")
    (late,) = lab.work("evaluate")
    assert (late.state, folds[0]) == ("done", [0, 1, 2])
    assert lab.study.runs.get().reports.count() == 2
