import pytest
from django.db import connection

from ml.messages import Message
from server.jobs.models import Queue, State, Worker
from tests.processes import eventually, has_ended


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
