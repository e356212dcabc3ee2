import pytest

from ml.messages import Message
from server.jobs.attempts import Attempt, Interrupted
from server.jobs.models import Job, State
from workers.context import JobContext
from workers.runner import run_here


def run(bench, kind):
    job = bench.enqueue(kind)
    run_here(job.pk)
    job.refresh_from_db()
    return job


def test_a_result_and_its_file_are_kept_and_the_scratch_folder_is_not(bench):
    job = run(bench, "build")
    assert (job.state, job.progress) == (State.DONE, 1)
    assert bench.built() == [job.result["file"]]
    assert bench.is_tidy()


def test_a_refusal_fails_the_job_with_a_message_that_can_still_be_translated(bench):
    job = run(bench, "refuse")
    assert (job.state, job.attempt) == (State.FAILED, 1)
    assert job.error == {"template": "Only {n} photos have labels.", "values": {"n": 2}}


def test_a_bug_while_committing_leaves_no_row_and_no_file_but_a_traceback(bench):
    job = run(bench, "divide")
    assert job.state == State.FAILED
    assert "ZeroDivisionError" in str(Message.from_json(job.error))
    assert "in divide" in str(Message.from_json(job.log.get().message))
    assert bench.built() == []
    assert bench.is_tidy()


def test_a_kind_that_the_worker_does_not_know_fails_with_its_name(bench):
    assert "kind teleport" in str(Message.from_json(run(bench, "teleport").error))


def test_progress_is_cheap_to_report_but_a_new_step_always_shows(bench, monkeypatch):
    monkeypatch.setattr("workers.context.SECONDS_BETWEEN_REPORTS", 3600)
    context = JobContext(Attempt.claim(bench.enqueue().pk), "cpu")
    context.advance(0.1, Message("Photo {n}", n=1))
    context.advance(0.2, Message("Photo {n}", n=2))
    assert Job.objects.get().progress == 0.1
    context.advance(0.3, Message("Scoring"))
    assert Job.objects.get().progress == 0.3


@pytest.mark.parametrize(
    "write",
    [
        lambda job: job.advance(0.5, Message("Late")),
        lambda job: job.log(Message("Late")),
        lambda job: job.transaction().__enter__(),
        lambda job: job.finishing().__enter__(),
        lambda job: job.store(job.scratch / "late.bin", "drills"),
    ],
)
def test_a_superseded_attempt_can_write_nothing(bench, write):
    job = bench.enqueue()
    first = Attempt.claim(job.pk)
    stale = JobContext(first, "cpu")
    first.crash(Message("Gone."))
    Attempt.claim(job.pk)
    before = Job.objects.values().get(), job.log.count()
    with pytest.raises(Interrupted):
        write(stale)
    assert (Job.objects.values().get(), job.log.count()) == before
