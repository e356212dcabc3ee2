import pytest
from django.utils import timezone
from rest_framework.test import APIClient

from ml.messages import Message
from server.accounts.users import create_user
from server.jobs.attempts import Attempt
from server.jobs.models import Worker
from server.studies.models import Member, Role, Study
from workers.runner import run_here

JOBS = "/api/studies/drill/jobs"


def signed_in(study, role):
    user = create_user(f"{role} of {study.key}", None)
    Member.objects.create(study=study, user=user, roles=[role])
    client = APIClient()
    client.force_authenticate(user)
    return client


@pytest.fixture
def researcher(bench):
    return signed_in(bench.study, Role.RESEARCHER)


def test_jobs_are_listed_newest_first_and_say_when_no_worker_is_there(bench, researcher):
    failed, queued = bench.enqueue("refuse"), bench.enqueue()
    run_here(failed.pk)
    listed = researcher.get(JOBS).json()["results"]
    assert [(job["id"], job["error"], job["waiting_for_worker"]) for job in listed] == [
        (queued.pk, None, True),
        (failed.pk, "Only 2 photos have labels.", False),
    ]
    assert researcher.get(JOBS, {"state": "failed"}).json()["count"] == 1
    Worker.objects.create(name="one", queue=queued.queue, device="cpu", seen_at=timezone.now())
    assert not researcher.get(JOBS).json()["results"][0]["waiting_for_worker"]


def test_the_log_can_be_followed_from_the_last_line_seen(bench, researcher):
    job = bench.enqueue()
    attempt = Attempt.claim(job.pk)
    attempt.log(Message("Epoch {n}", n=1))
    [first] = researcher.get(f"{JOBS}/{job.pk}/log").json()
    attempt.log(Message("Epoch {n}", n=2))
    [second] = researcher.get(f"{JOBS}/{job.pk}/log", {"after": first["id"]}).json()
    assert (first["text"], second["text"]) == ("Epoch 1", "Epoch 2")


def test_each_viewer_reads_a_job_in_their_own_language(bench, researcher):
    job = bench.enqueue()
    # Django's own catalog translates this sentence.
    Attempt.claim(job.pk).fail(Message("This field is required."))
    errors = [
        researcher.get(f"{JOBS}/{job.pk}", headers={"Accept-Language": language}).json()["error"]
        for language in ("en", "zh-CN")
    ]
    assert errors[0] == "This field is required."
    assert "必填" in errors[1]


def test_a_canceled_job_is_retried_as_a_new_one_under_the_askers_name(bench, researcher):
    job = bench.enqueue()
    assert researcher.post(f"{JOBS}/{job.pk}/retry").status_code == 400
    assert researcher.post(f"{JOBS}/{job.pk}/cancel").json()["state"] == "canceled"
    again = researcher.post(f"{JOBS}/{job.pk}/retry").json()
    assert again["id"] != job.pk
    assert (again["state"], again["started_by"]) == ("queued", "researcher of drill")


@pytest.mark.parametrize(
    ("method", "route"), [("get", ""), ("get", "/log"), ("post", "/cancel"), ("post", "/retry")]
)
def test_a_job_is_closed_to_readers_and_to_other_studies(bench, method, route):
    job = bench.enqueue()
    physician = signed_in(bench.study, Role.PHYSICIAN)
    outsider = signed_in(Study.objects.create(key="other", title="Other"), Role.LEAD)
    assert getattr(physician, method)(f"{JOBS}/{job.pk}{route}").status_code == 403
    assert getattr(outsider, method)(f"/api/studies/other/jobs/{job.pk}{route}").status_code == 404
