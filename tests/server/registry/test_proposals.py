import pytest
from django.core.files.storage import default_storage

from ml.messages import Message
from server.jobs.models import Job, Queue
from server.jobs.queueing import enqueue
from server.patients.consent import Statement, record_consent
from server.registry import proposing
from server.registry.proposing import tend_live_models
from tests.server.clinic import rectangle
from workers.runner import run_here


@pytest.fixture
def model(shop):
    shop.stock()
    return shop.train()


def test_an_annotator_gets_the_live_models_answer(shop, model):
    shop.unlabeled()
    shop.work()
    annotator = shop.person("ann", "annotator")
    shop.lead.set("fissures", retired=True)
    (ask,) = annotator.next()["asks"]
    answer = rectangle(10, 8, 20, 16)
    assert ask["proposal"] == {"answer": answer, "confidence": 0.9, "model": model.pk}


def test_only_open_photos_with_consent_outside_the_test_patients_are_read(shop, model, monkeypatch):
    wanted = [shop.unlabeled(), shop.unlabeled(split="validation")]
    shop.unlabeled(split="test")
    shop.unlabeled(consent=["label"])
    read, original = [], proposing.original
    monkeypatch.setattr(proposing, "original", lambda photo: read.append(photo) or original(photo))
    shop.work()
    assert set(read) == set(wanted)


def test_photos_that_arrive_or_gain_consent_later_get_proposals(shop, model):
    late_consent = shop.unlabeled(consent=["label"])
    shop.work()
    tend_live_models()
    assert shop.work() == []
    late_photo = shop.unlabeled()
    record_consent(late_consent.patient, Statement(["train"], "form 2"), None)
    tend_live_models()
    tend_live_models()
    assert [job.result for job in shop.work()] == [{"proposals": 2}]
    assert shop.proposal(late_photo).model_id == shop.proposal(late_consent).model_id == model.pk


def test_proposing_gives_way_to_another_job_and_then_goes_on(shop, model):
    for _ in range(10):
        shop.unlabeled()
    first = Job.objects.get(kind="propose")
    other = enqueue(shop.study, "other", {}, queue=Queue.QUICK, title=Message("Other"))
    run_here(first.pk)
    first.refresh_from_db()
    assert first.result == {"proposals": 8}
    assert [(job.pk == other.pk, job.result) for job in shop.work()] == [
        (True, None),
        (False, {"proposals": 2}),
    ]


def test_a_photo_that_cannot_be_read_is_logged_once_and_the_rest_go_on(shop, model):
    lost, fine = shop.unlabeled(), shop.unlabeled()
    default_storage.delete(lost.file("original"))
    (job,) = shop.work()
    assert f"photo {lost.pk}" in shop.lead.get(f"jobs/{job.pk}/log")[0]["text"]
    assert shop.proposal(fine)
    tend_live_models()
    assert shop.work() == []


def test_a_model_whose_files_are_gone_fails_once_and_not_at_every_pass(shop, model):
    shop.unlabeled()
    default_storage.delete(model.files.first().stored)
    (job,) = shop.work()
    assert "missing from storage" in shop.lead.get(f"jobs/{job.pk}")["error"]
    tend_live_models()
    assert shop.work() == []


def test_one_job_goes_on_past_the_cases_that_it_has_looked_ahead_to(shop, model, monkeypatch):
    monkeypatch.setattr(proposing, "LOOKED_AHEAD", 3)
    monkeypatch.setattr(proposing, "BATCH", 2)
    photos = [shop.unlabeled() for _ in range(5)]
    (job,) = shop.work("propose")
    assert job.result == {"proposals": 5}
    assert all(map(shop.proposal, photos))
