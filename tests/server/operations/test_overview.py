import json
from datetime import timedelta

import pytest
from click.testing import CliRunner
from django.utils import timezone

from ml.messages import Message
from server.cli.main import glossa
from server.jobs.attempts import Attempt
from server.jobs.models import Job, Worker
from server.jobs.queueing import enqueue
from tests.server.clinic import Clinic


def job_in(clinic, title, **changes):
    job = enqueue(clinic.study, "train", {"n": title}, queue="train", title=Message(title))
    Job.objects.filter(pk=job.pk).update(**changes or {"attempt": 0})
    return job


@pytest.fixture
def administrator(clinic, lead):
    """Leads one study, and only reads in the other. Each has a failed job."""
    lead.user.is_superuser = True
    lead.user.save()
    other = Clinic("secret-study")
    other.study.members.filter(user=lead.user).update(roles=["physician"])
    for each, word in ((clinic, "own"), (other, "secret")):
        job = job_in(each, f"{word} title", state="running", attempt=1)
        Attempt(job.pk, 1).fail(Message(f"{word} cause"))
    now = timezone.now()
    Worker.objects.create(name="w@gpu", queue="train", device="cuda:0", memory=64, seen_at=now)
    Worker.objects.create(name="w@gone", queue="train", seen_at=now - timedelta(hours=1))
    job_in(other, "secret work", state="running", worker="w@gpu", progress=0.5)
    job_in(other, "secret wait", due_at=now - timedelta(minutes=10))
    job_in(other, "secret past", state="failed", finished_at=now - timedelta(days=8))
    return lead


def test_a_lead_who_is_no_administrator_is_refused(lead):
    assert lead.client.get("/api/operations").status_code == 403


def test_it_shows_the_living_workers_and_how_long_jobs_wait(administrator):
    found = administrator.client.get("/api/operations").json()
    (worker,) = found["workers"]
    assert (worker["device"], worker["memory"], worker["job"]["progress"]) == ("cuda:0", 64, 0.5)
    train = found["queues"][1]
    assert (train["workers"], train["running"], train["waiting"]) == (1, 1, 1)
    assert 599 < train["longest_wait"] < 900
    assert "quick" in found["down"]


def test_nothing_of_a_study_shows_to_an_administrator_who_may_not_see_its_jobs(administrator):
    response = administrator.client.get("/api/operations")
    assert b"secret" not in response.content
    assert [job["error"] for job in response.json()["failures"]] == [None, "own cause"]


def test_the_command_line_sees_all(administrator):
    found = json.loads(CliRunner().invoke(glossa, ["operations", "--json"]).stdout)
    assert [job["error"] for job in found["failures"]] == ["secret cause", "own cause"]
    assert "secret cause" in CliRunner().invoke(glossa, ["operations"]).stdout
