"""Erasure on real workers, checked by searching every byte of the data folder and the database."""

import sqlite3
from contextlib import closing, suppress
from pathlib import Path

import numpy as np
import pytest
from django.apps import apps
from django.db import connection
from django.utils import timezone

from ml.answers import Choice
from ml.dataset.samples import Sample
from ml.messages import Message
from server.clicks.models import Embedding, Scene
from server.jobs.attempts import Attempt
from server.jobs.models import Job, Queue
from server.jobs.queueing import enqueue
from server.patients.consent import Statement, record_consent
from server.patients.forms import attach_form
from server.patients.models import Purpose
from server.patients.patients import enroll
from server.photos.pictures import Size, original, picture
from server.registry.models import Model
from server.selection.shelf import StoredShelf
from server.withdrawal import finishing
from server.withdrawal.erasing import erase
from server.withdrawal.models import Erasure
from tests.processes import eventually, has_ended
from tests.server.clinic import choice
from tests.workers.test_training import shop  # noqa: F401
from workers.runner import run_here


def admit(shop, who):  # noqa: F811
    """A patient of whom Glossa holds all that it can. Gives their photo, and their traces."""
    words = {name: f"{who}-{name}" for name in ("code", "name", "form", "ref", "note", "ruling")}
    noise = np.random.default_rng(list(who.encode()))
    age = round(noise.uniform(20, 80), 9)
    patient = enroll(shop.study, words["code"], None, attributes={"age": age})
    shop.study.patients.filter(pk=patient.pk).update(split="train")
    record_consent(patient, Statement(list(Purpose), words["ref"]), None)
    attach_form(patient, f"%PDF-{words['form']}".encode(), words["ref"], None)
    photo = shop.unlabeled(patient=patient, name=f"{words['name']}.png")

    reader = shop.person("reader", "physician")
    held = reader.read(color=choice("red"))
    reader.post(f"assignments/{held['id']}/notes", {"text": words["note"]})
    shop.lead.rule(shop.case(photo), "edit", answer=choice("red"), comment=words["ruling"])
    features, embedding = noise.random(2000), noise.bytes(20_000)
    StoredShelf(None).put(Sample(str(photo.pk), bytes), "network", {"features": features})
    scene = Scene.objects.create(photo=photo, key="", place=0, wanted_at=timezone.now())
    Embedding.objects.create(scene=scene, content=embedding)

    contents = {size: picture(photo, size) for size in (Size.THUMBNAIL, Size.SCREEN)}
    contents |= {
        "original": original(photo),
        "features": features.tobytes(),
        "embedding": embedding,
    }
    words |= {"age": str(age), "sha256": photo.sha256, "key": photo.storage_id.hex}
    words["memorized"] = original(photo).hex()[-200:-100]
    pieces = {name: content[-48:-24] for name, content in contents.items()}
    return photo, pieces | {name: word.encode() for name, word in words.items()}


def everything(folder):
    """File names, files and rows. PostgreSQL's own files are its administrator's."""
    files = [path for path in folder.rglob("*") if path.is_file()]
    if connection.vendor == "sqlite":
        database = Path(connection.settings_dict["NAME"])
        files += database.parent.glob(f"{database.name}*")
    # A process that closes any handle on SQLite's files loses its locks on them.
    connection.close()
    parts = []
    for path in files:
        with suppress(FileNotFoundError):
            parts.append(str(path).encode() + path.read_bytes())
    for table in apps.get_models(include_auto_created=True):
        values = (value for row in table._base_manager.values_list() for value in row)
        parts += (
            bytes(v) if isinstance(v, bytes | memoryview) else str(v).encode() for v in values
        )
    return b"\n".join(parts)


def found(traces, folder):
    haystack = everything(folder)
    return {name for name, trace in traces.items() if trace in haystack}


def keep_deleted_rows():
    """Debian's SQLite overwrites them, and that of Windows does not."""
    if connection.vendor == "sqlite":
        connection.cursor().execute("PRAGMA secure_delete = OFF")


def test_a_patient_who_withdraws_during_training_and_is_erased_leaves_no_trace(bench, shop):  # noqa: F811
    (photo, traces), (_, of_another) = admit(shop, "Qiu"), admit(shop, "Zed")
    shop.stock("color")
    first = shop.train("color", recipe="hoarder")
    failed = enqueue(shop.study, "own", {}, queue=Queue.QUICK, title=Message("Own"))
    attempt = Attempt.claim(failed.pk)
    attempt.log(Message("For a bug report: {traceback}", traceback=f"OSError: {photo.name}"))
    attempt.fail(Message("Cannot read {name}", name=photo.name))
    attempt.scratch.mkdir(parents=True)
    (attempt.scratch / "left by a killed worker").write_bytes(original(photo))
    shop.lead.get("export")
    assert found(traces, bench.folder) == set(traces)

    (bench.folder / "pause").touch()
    shop.label(shop.unlabeled(), "color", Choice("red"))
    shop.lead.post("models", {"target": "color"})
    workers = [bench.worker(Queue.TRAIN), bench.worker(Queue.QUICK)]
    training = bench.paused()
    assert found({"photo": traces["original"]}, bench.folder / "scratch") == {"photo"}

    keep_deleted_rows()
    statement = {"patients": [photo.patient_id], "purposes": Purpose.values, "given": False}
    shop.lead.post("consent", statement | {"reference": "Qiu-ref"})
    assert shop.live("color") is None
    erasure = shop.lead.post(f"patients/{photo.patient_id}/erase", {"confirm": "Qiu-code"})
    eventually(lambda: shop.lead.get(f"erasures/{erasure['id']}")["finished_at"])
    assert has_ended(training)
    # The training that started again stands still, so nothing moves under the search.
    bench.paused()
    assert found(traces, bench.folder) == set()

    (bench.folder / "pause").unlink()
    clean = eventually(lambda: shop.live("color"))
    for worker in workers:
        worker.terminate()
        worker.communicate()
    assert found(traces, bench.folder) == set()
    # The embedding is a cache, which the quick worker may have dropped.
    assert found(of_another, bench.folder) >= set(of_another) - {"embedding"}
    assert list(Model.objects.order_by("pk")) == [first, clean]
    assert (list(clean.sources.all()), clean.has_lapsed) == ([clean.dataset], False)
    assert clean.dataset.items.count() == clean.dataset.photos == first.dataset.photos
    assert [release["action"] for release in erasure["releases"]] == ["study.export"]


@pytest.mark.usefixtures("bench")
def test_an_erasure_is_not_finished_while_another_program_holds_the_old_pages(shop, monkeypatch):  # noqa: F811
    monkeypatch.setattr(finishing, "TRIES", 1)
    monkeypatch.setattr(finishing, "SECONDS_BETWEEN_TRIES", 0)
    patient, is_sqlite = shop.unlabeled().patient, connection.vendor == "sqlite"
    with closing(
        sqlite3.connect(connection.settings_dict["NAME"] if is_sqlite else ":memory:")
    ) as other:
        other.executescript("BEGIN; SELECT * FROM sqlite_master")
        run_here(erase(patient, None).job.pk)
        assert ("Another program" in str(Erasure.objects.get().obstacle)) == is_sqlite
    run_here(finishing.request_finishing(shop.study, None).pk)
    assert Erasure.objects.get().finished_at
    assert Job.objects.latest("pk").state == "done"
