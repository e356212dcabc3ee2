"""Who takes which job, with workers that are only rows."""

import itertools
from datetime import timedelta

import pytest
from django.db.models import F
from django.utils import timezone

from ml.messages import Message
from server.jobs.attempts import Attempt
from server.jobs.models import Job, Queue, Worker
from server.jobs.queueing import enqueue
from server.jobs.scheduling import WAIT_FOR_GPU, Fleet, is_in_the_way
from server.studies.models import Study

pytestmark = pytest.mark.django_db
_numbers = itertools.count()


def worker(gpu=""):
    name, now = f"worker {next(_numbers)}", timezone.now()
    return Worker.objects.create(name=name, queue=Queue.TRAIN, gpu=gpu, seen_at=now)


def job(study="a", heavy=False):
    study, _ = Study.objects.get_or_create(key=study)
    params, title = {"n": next(_numbers)}, Message("A drill")
    return enqueue(study, "build", params, queue=Queue.TRAIN, title=title, heavy=heavy)


def take(worker):
    if found := Fleet.of(Queue.TRAIN).next_job(worker):
        assert Attempt.claim(found.pk, worker.name, worker.gpu if found.heavy else "")
    return found


def end(job):
    Job.objects.filter(pk=job.pk).update(state="done", heartbeat_at=timezone.now())


def test_a_heavy_job_goes_to_the_card_and_a_light_one_to_the_cpu():
    cpu, card = worker(), worker("A")
    light, heavy, later = job(), job(heavy=True), job(heavy=True)
    assert (take(card), take(cpu)) == (heavy, light)
    end(light)
    assert take(cpu) is None
    Job.objects.filter(pk=later.pk).update(due_at=F("due_at") - WAIT_FOR_GPU)
    assert take(cpu) == later


def test_with_no_card_alive_a_heavy_job_runs_on_a_cpu_at_once():
    cpu, card, heavy = worker(), worker("A"), job(heavy=True)
    assert take(cpu) is None
    Worker.objects.filter(pk=card.pk).update(seen_at=timezone.now() - timedelta(minutes=1))
    assert take(cpu) == heavy


def test_two_workers_on_one_card_run_one_heavy_job_at_a_time():
    one, two, other = worker("A"), worker("A"), worker("B")
    first, second, light = job(heavy=True), job(heavy=True), job()
    assert Fleet.of(Queue.TRAIN).room(heavy=True) == 2
    assert take(one) == first
    assert Attempt.claim(second.pk, two.name, "A") is None
    assert (take(two), take(other)) == (light, second)


def test_a_study_with_many_jobs_takes_turns_with_the_others():
    only, order = worker(), []
    for study in "aaaabbc":
        job(study)
    while taken := take(only):
        order.append(taken.study.key)
        end(taken)
    assert "".join(order) == "abcabaa"


def test_a_job_that_has_had_a_turn_lets_a_new_one_go_first():
    only, long = worker(), job()
    take(only)
    Attempt(long.pk, 1).hand_back(Message("It gives way."))
    small = job()
    assert take(only) == small


def test_a_job_is_in_the_way_only_of_one_that_no_idle_worker_can_take():
    card, long = worker("A"), job(heavy=True)
    take(card)
    assert not is_in_the_way(long.pk)
    light = job("b")
    assert is_in_the_way(long.pk)
    assert not is_in_the_way(long.pk, own=Job.objects.filter(pk=light.pk))
    worker()
    assert not is_in_the_way(long.pk)
    job("b", heavy=True)
    assert is_in_the_way(long.pk)


def test_a_study_does_not_give_its_only_worker_to_one_that_has_more():
    jobs = [job("a"), job("b"), job("b")]
    for _ in jobs:
        take(worker())
    job("b")
    assert [is_in_the_way(each.pk) for each in jobs] == [False, True, True]


def test_a_job_that_backs_off_is_not_taken():
    only, first = worker(), job()
    take(only)
    Attempt(first.pk, 1).hand_back(Message("Later."), seconds=60)
    assert take(only) is None
