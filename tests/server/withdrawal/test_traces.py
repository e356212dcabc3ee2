from ml.messages import Message
from server.datasets.models import Item
from server.exchange.regrouping import give_photo, merge_patients
from server.jobs.models import Queue
from server.jobs.queueing import enqueue
from server.patients.patients import set_code


def test_attributes_frozen_under_a_merged_id_go_though_the_photo_has_moved(shop, erase):
    moved, other, kept = shop.stock("tongue")["train"][:3]
    shop.train()
    former = moved.patient
    give_photo(moved, other.patient, None)
    merge_patients(former, kept.patient, None)
    assert Item.objects.filter(patient_id=former.pk).exists()
    erase(kept)
    assert not Item.objects.filter(patient_id=former.pk).exists()


def test_a_code_that_is_a_number_is_not_found_in_a_score(shop, erase):
    photo = shop.unlabeled()
    set_code(photo.patient, "93", None)
    job = enqueue(shop.study, "train", {}, queue=Queue.TRAIN, title=Message("Train"))
    for line in ("Dice 0.93", "Loss 93.5", "Cannot read 93.", "patient:93", "93.png"):
        job.log.create(message=line)
    erase(photo)
    assert [line.message for line in job.log.all()] == ["Dice 0.93", "Loss 93.5"]
