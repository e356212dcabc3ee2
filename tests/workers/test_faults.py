from datetime import timedelta

import pytest
from django.db import connection
from django.db.models.functions import Now

from ml.messages import Message
from server.jobs.attempts import Attempt
from server.jobs.models import Queue, State, Worker
from tests.processes import eventually, has_ended
from workers.periodic import BEATS_PER_LEASE
from workers.pulse import Pulse


def assert_done_once(bench, job, attempt):
    assert (bench.ended(job).state, job.attempt) == (State.DONE, attempt)
    assert bench.built() == [job.result["file"]]
    eventually(bench.is_tidy)


@pytest.mark.parametrize("point", ["work", "commit"])
def test_a_killed_training_process_leaves_nothing_and_its_job_runs_again(bench, point):
    bench.worker()
    job = bench.enqueue(pause=point)
    bench.paused().kill()
    bench.go()
    assert_done_once(bench, job, attempt=2)


def test_a_killed_worker_takes_its_training_along_and_another_does_the_job(bench, short_lease):
    worker = bench.worker()
    job = bench.enqueue(pause="commit")
    training = bench.paused()
    worker.kill()
    eventually(lambda: has_ended(training))
    assert bench.built() == []
    bench.go()
    bench.worker()
    assert_done_once(bench, job, attempt=2)


def test_a_job_that_keeps_crashing_fails_with_its_cause(bench):
    bench.worker()
    job = bench.ended(bench.enqueue("exit_at_once"))
    assert (job.state, job.attempt) == (State.FAILED, 3)
    assert "status 9" in str(Message.from_json(job.error))


@pytest.mark.parametrize("queue", Queue)
def test_a_job_that_hangs_loses_its_process_and_runs_again(bench, short_lease, monkeypatch, queue):
    with monkeypatch.context() as impatient:
        impatient.setenv("GLOSSA_JOB_SILENCE_MINUTES", "0.04")
        bench.worker(queue)
    job = bench.enqueue(queue=queue, pause="work")
    hung = bench.paused()
    eventually(lambda: has_ended(hung))
    assert any("no sign of life" in str(Message.from_json(line.message)) for line in job.log.all())
    bench.go()
    if queue == Queue.QUICK:
        bench.worker(queue)
    assert bench.ended(job).state == State.DONE
    assert bench.built() == [job.result["file"]]


def test_a_job_that_reports_may_run_for_any_time(bench, settings):
    settings.JOB_SILENCE_MINUTES = 2.5 * settings.JOB_LEASE_SECONDS / BEATS_PER_LEASE / 60
    job = bench.enqueue()
    attempt = Attempt.claim(job.pk)
    pulse = Pulse(attempt, in_this_process=False)
    for seconds_ago in range(1, 6):
        attempt.held.update(heartbeat_at=Now() - timedelta(seconds=seconds_ago))
        pulse.beat()
    pulse.beat()
    pulse.beat()
    assert attempt.held.exists()
    pulse.beat()
    assert not attempt.held.exists()


def test_a_worker_frozen_past_its_lease_commits_nothing_when_it_wakes(bench, short_lease):
    frozen = bench.worker(Queue.QUICK)
    job = bench.enqueue(queue=Queue.QUICK, pause="work")
    bench.paused()
    bench.freeze(frozen)
    second = bench.worker(Queue.QUICK)
    assert bench.paused().pid == second.pid
    frozen.resume()
    bench.go()
    assert_done_once(bench, job, attempt=2)
    frozen.terminate()
    assert frozen.wait() == 0
    assert_done_once(bench, job, attempt=2)
    assert job.result["pid"] == second.pid


# On SQLite, nothing but its own process can end a transaction.
if connection.vendor == "postgresql":

    def test_a_worker_frozen_in_a_transaction_loses_its_locks_and_its_job(bench, short_lease):
        frozen = bench.worker(Queue.QUICK)
        job = bench.enqueue(queue=Queue.QUICK, pause="commit")
        bench.paused().suspend()
        bench.go()
        bench.worker(Queue.QUICK)
        assert_done_once(bench, job, attempt=2)
        frozen.resume()
        frozen.terminate()
        assert frozen.wait() == 0
        assert_done_once(bench, job, attempt=2)


def test_a_job_whose_message_is_lost_still_runs(bench, short_lease, monkeypatch):
    bench.worker(Queue.QUICK)
    bench.ended(bench.enqueue(queue=Queue.QUICK, kind="refuse"))
    monkeypatch.setattr("server.jobs.queueing.wake_worker", lambda queue: None)
    assert_done_once(bench, bench.enqueue(queue=Queue.QUICK), attempt=1)


def test_a_killed_worker_soon_stops_counting_as_alive(bench, short_lease):
    worker = bench.worker()
    eventually(Worker.objects.alive().exists)
    worker.kill()
    eventually(lambda: not Worker.objects.alive().exists())
