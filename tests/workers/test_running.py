import pytest

from server.jobs.models import Queue, State, Worker
from server.jobs.queueing import cancel
from tests.processes import eventually, has_ended


def test_training_runs_in_a_child_of_lower_priority_and_holds_up_no_quick_job(bench):
    trainer, quick_worker = bench.worker(Queue.TRAIN), bench.worker(Queue.QUICK)
    training = bench.enqueue(pause="work", reports=True)
    child = bench.paused()
    assert child in trainer.children(recursive=True)
    assert child.nice() > trainer.nice() or trainer.nice() == 19

    assert bench.ended(bench.enqueue(queue=Queue.QUICK)).result["pid"] == quick_worker.pid
    assert bench.until(training, lambda job: job.progress == 0.5).state == State.RUNNING
    bench.go()
    assert bench.ended(training).result["pid"] == child.pid


def test_a_silent_job_keeps_its_lease_for_as_long_as_it_takes(bench, short_lease):
    bench.worker()
    job = bench.enqueue(pause="work")
    bench.paused()
    bench.until(job, lambda job: (job.heartbeat_at - job.started_at).total_seconds() > 6)
    bench.go()
    assert (bench.ended(job).state, job.attempt) == (State.DONE, 1)


@pytest.mark.parametrize(("queue", "reports"), [(Queue.TRAIN, False), (Queue.QUICK, True)])
def test_cancel_stops_the_work_and_frees_the_worker(bench, queue, reports):
    bench.worker(queue)
    job = bench.enqueue(queue=queue, pause="work", reports=reports)
    process = bench.paused()
    cancel(job)
    following = bench.ended(bench.enqueue(queue=queue))
    assert has_ended(process) == (queue == Queue.TRAIN)
    assert bench.ended(job).state == State.CANCELED
    assert bench.built() == [following.result["file"]]
    eventually(bench.is_tidy)


@pytest.mark.parametrize(("queue", "reports"), [(Queue.TRAIN, False), (Queue.QUICK, True)])
def test_a_worker_that_is_told_to_stop_hands_its_job_back(bench, queue, reports):
    worker = bench.worker(queue)
    job = bench.enqueue(queue=queue, pause="work", reports=reports)
    process = bench.paused()
    worker.terminate()
    assert worker.wait() == 0
    job.refresh_from_db()
    assert (job.state, job.crashes) == (State.QUEUED, 0)
    assert has_ended(process)
    assert bench.is_tidy()
    assert not Worker.objects.exists()
