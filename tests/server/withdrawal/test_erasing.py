"""What an erasure deletes, and what it leaves. tests/workers/test_erasure.py searches the bytes."""

from datetime import timedelta

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.utils import timezone

from ml.messages import Message
from server.datasets.freezing import freeze_for_pretraining
from server.jobs.models import Job, PendingFile, Queue
from server.jobs.queueing import cancel, enqueue
from server.jobs.sweeper import discard_leftovers
from server.patients.models import Patient
from server.photos.models import Photo
from server.photos.pictures import original
from server.registry.models import Checkpoint, Trial
from server.withdrawal import finishing
from server.withdrawal.models import Erasure
from tests.server.clinic import choice


def test_nothing_is_erased_without_the_patients_code(shop):
    patient = shop.unlabeled().patient
    shop.lead.post(f"patients/{patient.pk}/erase", {"confirm": "yes"}, 400)
    assert Patient.objects.get().purposes == ["label", "train", "share"]


def test_every_file_of_the_photo_goes_with_those_of_an_upload_that_was_killed(shop, erase, stored):
    other = shop.unlabeled()
    stray = Photo(study=shop.study)
    default_storage.save(stray.file("original"), ContentFile(original(other)))
    before, photo, killed = stored(), shop.unlabeled(), Photo(study=shop.study)
    default_storage.save(photo.file("a-later-kind"), ContentFile(b"x"))
    default_storage.save(killed.file("original"), ContentFile(original(photo)))
    default_storage.save(killed.file("thumbnail.jpg"), ContentFile(b"x"))
    later = timezone.now() + timedelta(minutes=10)
    for upload in (stray, killed):
        PendingFile.objects.create(attempt=1, name=upload.file("original"), due_at=later)
    erase(photo)
    assert stored() == before


def test_a_case_goes_with_its_readings_rulings_and_notes(shop, erase):
    photo, readers = shop.unlabeled(), shop.people(3, "physician")
    for reader, option in zip(readers, ["red", "pale", "purple"], strict=True):
        held = reader.read(color=choice(option))
    reader.post(f"assignments/{held['id']}/notes", {"text": "Blurry"})
    picked = shop.lead.get(f"cases/{shop.case(photo).pk}")["readings"][0]["id"]
    shop.lead.rule(shop.case(photo), "pick", reading=picked)
    impact = erase(photo)["impact"]
    assert (impact["photos"], impact["readings"], impact["labels"]) == (1, 3, 1)
    assert (reader.get("assignments")["count"], shop.lead.get("notes")["count"]) == (0, 0)


def test_models_that_learned_from_the_patient_lose_their_files_and_a_clean_one_keeps_its(
    shop, erase, stored
):
    shop.stock()
    clean, (photo,) = shop.train(), shop.labeled()
    spoiled = shop.train(promote="always")
    own = spoiled.files.get(name="settings.json").stored
    erase(photo)
    assert own not in stored()
    assert not spoiled.files.exists()
    assert {file.stored for file in clean.files.all()} <= stored()
    assert shop.lead.get(f"models/{spoiled.pk}")["lapsed"]
    assert shop.lead.post(f"models/{clean.pk}/promote")["live"]


def test_a_test_patients_scores_go_and_the_model_stays_live(shop, erase):
    photo, model = shop.stock()["test"][0], shop.train()
    erase(photo)
    assert (shop.live(), model.files.count()) == (model, 3)
    assert Trial.objects.filter(item__split="test").count() == 4


def test_a_pretraining_and_its_checkpoint_go(shop, erase, stored):
    photo = shop.unlabeled()
    dataset = freeze_for_pretraining(shop.study, 10, None)
    weights, halfway = (default_storage.save(name, ContentFile(b"x")) for name in "ab")
    shop.study.pretrainings.create(
        dataset=dataset, patients=1, stored=weights, stored_trace={}, curve=[]
    )
    Checkpoint.objects.create(study=shop.study, dataset=dataset, stored=halfway)
    erase(photo)
    assert (stored(), Checkpoint.objects.count()) == (set(), 0)


def test_jobs_forget_what_named_the_patient_and_nothing_else(shop, erase):
    photo, other = shop.unlabeled(name="ward/Li Na.png"), shop.unlabeled()
    job = enqueue(shop.study, "own", {"photo": photo.pk}, queue=Queue.QUICK, title=Message("Own"))
    kept = [
        Message("Photo {photo}", photo=other.pk),
        Message("{photos} photos", photos=photo.pk),
        Message("{text}", text=f"{photo.patient.code}0"),
    ]
    telling = [
        Message("Photo {photo}", photo=str(photo.pk)),
        Message("{why}", why=Message("{traceback}", traceback="OSError: 'ward/Li Na.png'")),
        Message("{text}", text=f"患者{photo.patient.code}"),
    ]
    for line in [*telling, *kept]:
        job.log.create(message=line.to_json())
    erase(photo)
    job.refresh_from_db()
    assert [line.message for line in job.log.all()] == [line.to_json() for line in kept]
    assert (job.params, job.state) == ({}, "canceled")


def test_an_erasure_that_breaks_off_leaves_the_patient_whole_and_withdrawn(
    shop, erase, stored, monkeypatch
):
    photo = shop.stock()["train"][0]
    shop.train()
    before = stored()
    monkeypatch.setattr("server.withdrawal.erasing.request_finishing", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        erase(photo)
    discard_leftovers()
    assert (stored(), Erasure.objects.count()) == (before, 0)
    assert (Patient.objects.get(photos=photo).purposes, shop.live()) == ([], None)


def test_a_worker_deletes_the_files_if_the_server_died_after_the_commit(shop, stored):
    patient = shop.unlabeled().patient
    erasure = shop.lead.post(f"patients/{patient.pk}/erase", {"confirm": patient.code})
    assert stored()
    assert b"NOT FINISHED" in shop.lead.get(f"erasures/{erasure['id']}/receipt")
    discard_leftovers()
    assert not stored()


def test_canceling_its_job_only_puts_an_erasure_off(shop, erase, monkeypatch):
    erase(shop.unlabeled())
    cancel(Job.objects.get(kind="erase"))
    monkeypatch.setattr(finishing, "PAUSE_AFTER_FAILURE", -finishing.PAUSE_AFTER_FAILURE)
    finishing.resume_erasures()
    assert Erasure.objects.get().job.state == "queued"


@pytest.mark.django_db(transaction=True)
def test_the_command_erases_to_the_end_and_writes_the_receipt(shop, command, stored, tmp_path):
    code, page = shop.unlabeled().patient.code, tmp_path / "receipt.html"
    command("withdraw", "pilot", code, "--erase", "--purpose", "train", status=2, text=True)
    done = command("withdraw", "pilot", code, "--erase", "--yes", "--receipt", page)
    assert done["erasure"]["finished_at"]
    assert (stored(), Patient.objects.count()) == (set(), 0)
    assert "NOT FINISHED" not in page.read_text("utf-8")
    assert command("consent", "erasures", "pilot")["erasures"] == [done["erasure"]]
