import errno
import socket
import threading
from contextlib import suppress
from datetime import timedelta

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import OperationalError, connection
from django.db.models import F
from django.test import Client

from ml.messages import Message
from server.config.outages import StoreAway, outage
from server.jobs.attempts import MAX_OUTAGES, Interrupted
from server.jobs.models import PendingFile, Queue, State
from server.jobs.queueing import cancel
from server.jobs.sweeper import discard_leftovers
from tests.server.clinic import Clinic
from workers.runner import run_here

FAULTS = {
    "database": OperationalError("the password of Zhang"),
    "store": StoreAway("EndpointConnectionError"),
    "disk": OSError(errno.ENOSPC, "No space left on device", "/data/Zhang.jpg"),
}


def raising(error):
    def broken(*_, **__):
        raise error

    return broken


@pytest.mark.parametrize("part", FAULTS)
def test_an_outage_is_no_crash_and_the_job_is_done_when_it_is_over(bench, monkeypatch, part):
    job = bench.enqueue()
    with monkeypatch.context() as broken:
        broken.setattr("tests.workers.drills.build", raising(FAULTS[part]))
        for _ in range(5):
            run_here(job.pk)
    job.refresh_from_db()
    assert (job.state, job.crashes, job.outages) == (State.QUEUED, 0, 5)
    run_here(job.pk)
    assert bench.ended(job).state == State.DONE


def test_the_back_off_grows_to_a_minute_and_ends_with_the_cause(bench, monkeypatch):
    monkeypatch.setattr("tests.workers.drills.build", raising(FAULTS["disk"]))
    job, pauses = bench.enqueue(), []
    for _ in range(MAX_OUTAGES):
        run_here(job.pk)
        job.refresh_from_db()
        pauses.append(round((job.due_at - job.heartbeat_at).total_seconds()))
    assert pauses[:9] == [1, 2, 4, 8, 16, 32, 60, 60, 60]
    assert job.state == State.FAILED
    assert str(Message.from_json(job.error)) == "The job was tried 30 times. The disk is full."


def test_a_job_waits_out_a_short_outage_in_the_same_attempt(bench, monkeypatch):
    saves = [raising(FAULTS["store"]), default_storage.save]
    monkeypatch.setattr(default_storage, "save", lambda *arguments: saves.pop(0)(*arguments))
    job = bench.enqueue()
    run_here(job.pk)
    assert (bench.ended(job).state, job.attempt, saves) == (State.DONE, 1, [])
    assert bench.is_tidy()


def test_the_files_of_an_upload_that_an_outage_cut_short_are_swept_away(bench, monkeypatch):
    clinic = Clinic()
    clinic.photo()
    whole = {path.name for path in bench.folder.glob("files/**/*.*")}
    with monkeypatch.context() as broken:
        broken.setattr("server.studies.models.Study.lock", raising(FAULTS["database"]))
        broken.setattr(default_storage, "delete", raising(FAULTS["store"]))
        with pytest.raises(StoreAway):
            clinic.photo(patient=clinic.study.patients.get())
    discard_leftovers()
    assert len(list(bench.folder.glob("files/**/*.*"))) == 2 * len(whole)
    PendingFile.objects.update(due_at=F("due_at") - timedelta(hours=1))
    discard_leftovers()
    assert {path.name for path in bench.folder.glob("files/**/*.*")} == whole


@pytest.mark.parametrize("sender", ["job", "upload"])
def test_a_write_that_lands_after_its_sender_gave_up_is_swept_away(bench, monkeypatch, sender):
    names = []

    def time_out(name, content):
        names.append(name)
        raise Interrupted

    with monkeypatch.context() as broken, suppress(Interrupted):
        broken.setattr(default_storage, "save", time_out)
        if sender == "upload":
            Clinic().photo()
        run_here((job := bench.enqueue()).pk)
        cancel(job)
    discard_leftovers()
    default_storage.save(names[0], ContentFile(b"late"))
    for _ in range(2):
        PendingFile.objects.update(due_at=F("due_at") - timedelta(hours=1))
        discard_leftovers()
        assert not default_storage.exists(names[0])
    assert not PendingFile.objects.exists()


def test_a_mistake_in_a_query_is_no_outage(db):
    with pytest.raises(Exception, match="nowhere") as raised:
        connection.cursor().execute("SELECT * FROM nowhere")
    assert outage(raised.value) is None


@pytest.mark.parametrize("part", [*FAULTS, "bug"])
def test_the_server_says_which_part_is_out_and_quotes_no_error(db, monkeypatch, part):
    reader = Clinic().person("reader", "physician")
    client = Client(raise_request_exception=False)
    client.force_login(reader.user)
    fault = raising(FAULTS.get(part, RuntimeError("Zhang")))
    monkeypatch.setattr("django.contrib.sessions.backends.db.SessionStore.load", fault)
    response = client.get("/api/studies")
    expected = (503, f"{part}_unavailable") if part in FAULTS else (500, "error")
    assert (response.status_code, response.json()["code"]) == expected
    assert b"Zhang" not in response.content


def test_starting_a_job_does_not_wait_for_a_broker_that_hangs(bench, settings):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        silent.settimeout(60)
        settings.REDIS_URL = f"redis://127.0.0.1:{silent.getsockname()[1]}/0"
        before = set(threading.enumerate())
        bench.enqueue(queue=Queue.QUICK)
        (sender,) = set(threading.enumerate()) - before
        with silent.accept()[0]:
            assert sender.is_alive()
    sender.join()
