"""Real workers that share the database and an S3 store, and no folder."""

import signal

import pytest

from server.config.storage import store
from server.jobs.models import Job, Queue, Worker
from server.photos.pictures import original
from server.registry.models import Checkpoint, Model
from server.withdrawal.erasing import erase
from server.withdrawal.models import Erasure
from tests.processes import eventually
from tests.workers.test_training import shop  # noqa: F401

pytestmark = pytest.mark.usefixtures("s3")


def holds(folder, content):
    return any(path.is_file() and content in path.read_bytes() for path in folder.rglob("*"))


def test_training_moves_to_another_worker_and_erasure_reaches_the_one_that_was_off(
    bench,
    shop,  # noqa: F811
    monkeypatch,
):
    monkeypatch.setenv("SIGNALS", str(bench.folder))
    photo, *_ = shop.labeled(4)
    unbroken = shop.train(recipe="learner").card.trace.settings
    first, second = bench.folder / "first", bench.folder / "second"

    (bench.folder / "pause").touch()
    worker = bench.worker(folder=first)
    order = {"target": "tongue", "recipe": "learner", "fresh": True}
    job = Job.objects.get(pk=shop.lead.post("models", order)["id"])
    training = bench.paused()
    reported = Worker.objects.get()
    assert (reported.device, reported.gpu) == ("cpu", "")
    assert 0 < reported.memory_used < reported.memory
    # As a service manager does, which leaves no doubt that the signal comes within this step.
    training.send_signal(signal.SIGTERM)
    worker.terminate()
    bench.go()
    assert worker.wait() == 0
    job.refresh_from_db()
    assert (job.state, job.crashes, Checkpoint.objects.count()) == ("queued", 0, 1)

    shop.labeled(1)
    bench.worker(folder=second)
    assert bench.ended(job).state == "done"
    resumed = Model.objects.get(pk=job.result["model"]).card.trace.settings
    assert resumed == unbroken | {"batches": 1 + 25 - 13}
    eventually(lambda: not list(store.starting_with(f"studies/{shop.study.pk}/checkpoints/")))

    content = original(photo)
    assert holds(first / "cache", content)
    assert holds(second / "cache", content)
    bench.worker(Queue.QUICK, folder=bench.folder / "third")
    erase(photo.patient, None)
    eventually(lambda: Erasure.objects.get().finished_at)
    assert not holds(second, content)
    assert not list(store.starting_with(photo.file("")))

    assert holds(first, content)
    bench.worker(folder=first)
    eventually(lambda: Worker.objects.filter(queue="train").exclude(cleared_at=None).count() == 2)
    assert not holds(first, content)
