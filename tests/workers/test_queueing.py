from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from django.db import connection, transaction

from ml.messages import Message, Refusal
from server.jobs.attempts import Attempt
from server.jobs.models import Job, Queue, State
from server.jobs.queueing import cancel, enqueue, retry
from server.studies.models import Study
from workers.runner import run_here


def at_once(action, threads=8):
    barrier = Barrier(threads)

    def run(_):
        barrier.wait()
        try:
            return action()
        finally:
            connection.close()

    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(run, range(threads)))


def messages(bench):
    return list(bench.folder.glob("queues/train/*"))


def test_the_same_job_asked_for_by_many_at_once_is_queued_once(bench):
    assert len({job.pk for job in at_once(bench.enqueue)}) == 1
    assert Job.objects.count() == len(messages(bench)) == 1


def test_twins_have_the_same_study_kind_and_params_in_any_order(bench):
    other = Study.objects.create(key="other", title="Other")

    def ask(study, kind, params):
        return enqueue(study, kind, params, queue=Queue.TRAIN, title=Message("A drill"))

    first = ask(bench.study, "build", {"a": 1, "b": 2})
    assert ask(bench.study, "build", {"b": 2, "a": 1}) == first
    assert ask(bench.study, "build", {"a": 1, "b": 3}) != first
    assert ask(bench.study, "refuse", {"a": 1, "b": 2}) != first
    assert ask(other, "build", {"a": 1, "b": 2}) != first


def test_a_job_that_has_started_is_no_twin_because_it_may_have_missed_new_labels(bench):
    first = bench.enqueue()
    attempt = Attempt.claim(first.pk)
    assert bench.enqueue() != first
    attempt.crash(Message("Gone."))
    assert Job.objects.filter(state=State.QUEUED).count() == 2


def test_the_message_goes_out_only_when_the_transaction_commits(bench):
    with transaction.atomic():
        bench.enqueue()
        assert not messages(bench)
    assert len(messages(bench)) == 1


def test_of_many_workers_exactly_one_claims_a_job(bench):
    job = bench.enqueue()
    assert [won for won in at_once(lambda: Attempt.claim(job.pk)) if won] == [Attempt(job.pk, 1)]


def test_a_canceled_job_never_starts_and_its_retry_is_a_new_job(bench):
    job = bench.enqueue()
    cancel(job)
    run_here(job.pk)
    assert not bench.built()
    again = retry(job)
    run_here(again.pk)
    assert (bench.ended(job).state, bench.ended(again).state) == (State.CANCELED, State.DONE)


def test_a_job_that_is_done_can_be_neither_canceled_nor_retried(bench):
    job = bench.enqueue()
    run_here(job.pk)
    with pytest.raises(Refusal, match="already ended"):
        cancel(job)
    with pytest.raises(Refusal, match="only once it has failed"):
        retry(job)
    assert job.state == State.DONE
