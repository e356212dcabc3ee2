import json
import signal
import subprocess

from ml.messages import Message
from server.jobs.models import Queue, State, Worker
from server.jobs.queueing import cancel, enqueue
from tests.processes import eventually, has_ended


def glossa(bench, *arguments):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return bench.start("server.cli", *arguments, **pipes)


def test_with_no_worker_a_command_runs_its_own_job_and_no_other(bench):
    other = bench.enqueue("refuse")
    job = bench.enqueue()
    command = glossa(bench, "jobs", "follow", job.pk, "--json")
    printed, progress = command.communicate()
    assert command.returncode == 0
    assert [json.loads(printed)["result"]["file"]] == bench.built()
    assert "Building on auto" in progress
    other.refresh_from_db()
    assert other.state == State.QUEUED


def test_a_command_leaves_its_job_to_a_worker_that_is_running(bench):
    job = bench.enqueue(queue=Queue.QUICK)
    cancel(job)
    worker = bench.worker(Queue.QUICK)
    eventually(Worker.objects.alive().exists)
    printed, _ = glossa(bench, "jobs", "retry", job.pk, "--json").communicate()
    assert json.loads(printed)["result"]["pid"] == worker.pid


def test_a_failed_job_gives_its_cause_and_exit_status_1(bench):
    job = bench.enqueue("refuse", Queue.QUICK)
    command = glossa(bench, "jobs", "follow", job.pk, "--json")
    printed, said = command.communicate()
    assert command.returncode == 1
    assert json.loads(printed) == {"error": f"Job {job.pk} failed. Only 2 photos have labels."}
    assert "Only 2 photos have labels." in said


def test_a_command_outlasts_the_killing_of_its_own_worker(bench, short_lease):
    job = bench.enqueue(pause="work")
    command = glossa(bench, "jobs", "follow", job.pk)
    training = bench.paused()
    training.parent().kill()
    eventually(lambda: has_ended(training))
    bench.go()
    command.communicate()
    assert (command.returncode, bench.ended(job).attempt) == (0, 2)
    assert bench.is_tidy()


def test_ctrl_c_cancels_the_job_that_the_command_started(bench):
    job = bench.enqueue(pause="work")
    cancel(job)
    command = glossa(bench, "jobs", "retry", job.pk)
    training = bench.paused()
    command.send_signal(signal.SIGINT)
    command.communicate()
    assert [job.state for job in bench.study.jobs.all()] == [State.CANCELED] * 2
    assert has_ended(training)
    assert bench.is_tidy()


def test_jobs_are_listed_newest_first_with_their_titles_as_plain_text(bench):
    old = bench.enqueue()
    cancel(old)
    new = enqueue(bench.study, "build", {}, queue=Queue.TRAIN, title=Message("[red]:smile:"))
    _, first, second = glossa(bench, "jobs", "list", "drill").communicate()[0].splitlines()
    assert first.split()[:3] == [str(new.pk), "[red]:smile:", "queued"]
    assert second.split()[:4] == [str(old.pk), "A", "drill", "canceled"]
