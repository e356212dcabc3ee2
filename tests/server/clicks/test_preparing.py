from datetime import timedelta

import numpy as np
import pytest
from django.core.files.storage import default_storage
from django.db.models import F

from ml.messages import Message
from server.clicks import embeddings
from server.clicks.models import Embedding, Scene
from server.jobs.models import Job, Queue
from server.jobs.queueing import enqueue
from server.labeling.models import Assignment
from server.patients.consent import Statement, record_consent
from server.patients.models import Purpose
from tests.server.clinic import HEIGHT, WIDTH, rectangle

READY = {"ready": True, "obstacle": None}
ON_ITS_WAY = {"ready": False, "obstacle": None}


def hold(clinic, reader, count, **options):
    """Lease photos, each of its own gray."""
    for _ in range(count):
        gray = 10 * clinic.study.photos.count()
        clinic.photo(pixels=np.full((HEIGHT, WIDTH, 3), gray, np.uint8), **options)
    return reader.post("queue", {"count": count})["assignments"]


def prepare(reader, assignment):
    return reader.post(f"assignments/{assignment['id']}/embedding")


def photo_of(assignment):
    return Assignment.objects.get(key=assignment["id"]).photo


def withdraw(photo, purpose=Purpose.TRAIN):
    record_consent(photo.patient, Statement([purpose], "call", given=False), None)


def test_nothing_is_embedded_for_a_reader_who_never_picks_the_tool(clinic, ann, work):
    first, _ = hold(clinic, ann, 2)
    ann.answer(first, tongue=rectangle(1, 1, 9, 9))
    assert not Job.objects.exists()


def test_the_next_photo_is_ready_before_it_is_asked_for(clinic, ann, network, work):
    first, second = hold(clinic, ann, 2)
    clinic.photo()
    assert prepare(ann, first) == prepare(ann, first) == ON_ITS_WAY
    work()
    assert prepare(ann, second) == prepare(ann, first) == READY
    assert len(network.seen) == 2
    assert list(Job.objects.values_list("state", flat=True)) == ["done"]


def test_photos_on_a_screen_go_before_anyones_next(clinic, ann, network, work):
    bo = clinic.person("bo", "annotator")
    (ann_now, ann_next), (bo_now,) = hold(clinic, ann, 2), hold(clinic, bo, 1)
    prepare(ann, ann_now)
    prepare(bo, bo_now)
    work()
    first_gray = min(clinic.study.photos.values_list("pk", flat=True))
    grays = [10 * (photo_of(each).pk - first_gray) for each in (ann_now, bo_now, ann_next)]
    assert [pixels[0, 0, 0] for pixels in network.seen] == grays


def test_another_quick_job_waits_for_one_photo_at_most(clinic, ann, network, work):
    prepare(ann, hold(clinic, ann, 3)[0])
    enqueue(clinic.study, "propose", {}, queue=Queue.QUICK, title=Message("Propose"))
    work()
    assert len(network.seen) == 1
    queued = Job.objects.filter(state="queued").order_by("pk")
    assert [job.kind for job in queued] == ["propose", "embed"]


def test_what_nobody_waits_for_any_more_is_not_made(clinic, ann, network, work):
    prepare(ann, hold(clinic, ann, 1)[0])
    Scene.objects.update(wanted_at=F("wanted_at") - timedelta(minutes=3))
    work()
    assert not network.seen


def test_the_oldest_make_room_and_so_do_their_jobs(clinic, ann, network, work, monkeypatch):
    monkeypatch.setattr(embeddings, "MOST_KEPT", 2)
    photos = []
    for _ in range(3):
        (assignment,) = hold(clinic, ann, 1)
        prepare(ann, assignment)
        work()
        ann.answer(assignment, tongue=rectangle(1, 1, 9, 9))
        photos.append(photo_of(assignment))
    assert {each.scene.photo for each in Embedding.objects.all()} == set(photos[1:])
    assert Job.objects.count() == 1


def test_an_embedding_goes_with_its_photo_its_consent_or_an_idle_hour(clinic, ann, network, work):
    held = hold(clinic, ann, 4)
    prepare(ann, held[0])
    work()
    erased, withdrawn, idle, kept = map(photo_of, held)
    erased.delete()
    withdraw(withdrawn)
    Scene.objects.filter(photo=idle).update(wanted_at=F("wanted_at") - timedelta(minutes=61))
    embeddings.discard_stale_embeddings()
    assert [each.scene.photo for each in Embedding.objects.all()] == [kept]


def test_without_consent_to_training_no_worker_is_called(clinic, ann, work):
    (assignment,) = hold(clinic, ann, 1, consent=[Purpose.LABEL])
    assert "has not consented" in prepare(ann, assignment)["obstacle"]
    assert not Job.objects.exists()


def test_consent_that_ends_during_the_job_stops_reading_and_storing(clinic, ann, network, work):
    held = hold(clinic, ann, 2)
    prepare(ann, held[0])
    network.meanwhile = lambda: [withdraw(photo_of(each)) for each in held]
    work()
    assert len(network.seen) == 1
    assert not Embedding.objects.exists()


def test_with_no_worker_the_reader_is_told(clinic, ann):
    assert "No worker is running" in prepare(ann, hold(clinic, ann, 1)[0])["obstacle"]


def test_missing_weights_are_reported_and_tried_again_later(
    clinic, ann, lead, work, tmp_path, monkeypatch
):
    monkeypatch.setenv("GLOSSA_WEIGHTS", str(tmp_path))
    (assignment,) = hold(clinic, ann, 1)
    prepare(ann, assignment)
    work()
    assert "could not be started" in prepare(ann, assignment)["obstacle"]
    (job,) = lead.get("jobs")["results"]
    assert "glossa weights FOLDER" in job["error"]

    Job.objects.update(finished_at=F("finished_at") - timedelta(minutes=6))
    assert prepare(ann, assignment) == ON_ITS_WAY


@pytest.mark.usefixtures("network")
def test_a_lead_who_runs_the_stopped_job_again_ends_the_pause(clinic, ann, lead, work):
    (first,) = hold(clinic, ann, 1)
    prepare(ann, first)
    job = lead.post(f"jobs/{Job.objects.get().pk}/cancel")
    assert prepare(ann, first)["obstacle"]
    lead.post(f"jobs/{job['id']}/retry")
    work()
    ann.answer(first, tongue=rectangle(1, 1, 9, 9))
    assert prepare(ann, hold(clinic, ann, 1)[0]) == ON_ITS_WAY


@pytest.mark.usefixtures("network")
def test_a_missing_file_does_not_hold_up_the_next_photo(clinic, ann, work):
    first, second = hold(clinic, ann, 2)
    default_storage.delete(photo_of(first).file("screen.jpg"))
    prepare(ann, first)
    work()
    assert "could not read" in prepare(ann, first)["obstacle"]
    assert prepare(ann, second) == READY
