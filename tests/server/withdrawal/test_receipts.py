"""A receipt lists the copies that Glossa cannot reach, and names nobody."""

from server.patients.models import Purpose
from server.patients.releases import Release, record_release


def back_up(shop):
    record_release(shop.study.pk, None, Release.BACKUP, None)


def actions(erasure):
    return [release["action"] for release in erasure["releases"]]


def test_it_lists_the_exports_models_and_backups_that_held_the_patient(shop, erase):
    shop.stock()
    back_up(shop)
    shop.lead.get("export")
    earlier, (photo,) = shop.train(), shop.labeled()
    for model in earlier, shop.train():
        shop.lead.get(f"models/{model.pk}/onnx")
    shop.lead.get("export", identified=True)
    back_up(shop)
    number = erase(photo)["id"]
    back_up(shop)
    held = ["model.export", "study.export", "backup.export"]
    assert actions(shop.lead.get(f"erasures/{number}")) == held
    page = shop.lead.get(f"erasures/{number}/receipt").decode()
    for said in f"Model file (#{model.pk}), by lead", "codes and file names", "Backup", "tongue v2":
        assert said in page
    assert photo.patient.code not in page


def test_an_export_that_left_the_patient_out_is_not_listed(shop, erase):
    photo, _ = shop.unlabeled(consent=[Purpose.LABEL]), shop.unlabeled()
    shop.lead.get("export")
    assert actions(erase(photo)) == []


def test_it_follows_a_patient_who_was_exported_under_another_code(shop, erase):
    first = shop.unlabeled()
    shop.lead.get("export")
    back_up(shop)
    second = shop.unlabeled()
    shop.lead.post(f"patients/{first.patient_id}/merge", {"patient": second.patient.code})
    assert actions(erase(second)) == ["study.export", "backup.export"]
