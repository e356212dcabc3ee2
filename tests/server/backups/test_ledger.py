import shutil
from datetime import date

from server.backups.history import ledgers_behind
from server.backups.ledger import LEDGER, update_ledgers
from server.exchange.regrouping import give_photo, merge_patients
from server.patients.consent import Statement
from server.patients.forms import attach_form, remove_form
from server.patients.models import ConsentForm, Patient
from server.photos.models import Photo
from server.withdrawal.erasing import erase
from server.withdrawal.models import Erasure
from server.withdrawal.withdrawing import record_statement
from tests.server.clinic import Clinic


def says(photo, *purposes, **statement):
    patient = photo.patient
    record_statement(patient.study, [patient], Statement(purposes, "typed", **statement), None)


def purposes(photo):
    return Photo.objects.get(pk=photo.pk).patient.purposes


def photos():
    return set(Photo.objects.values_list("pk", flat=True))


def test_a_patient_erased_after_the_last_backup_stays_erased(site, clinic, lead):
    kept, gone = clinic.photo(), clinic.photo(name="zhang-san.png")
    site.run("backup", site.file)
    lead.post(f"patients/{gone.patient_id}/erase", {"confirm": gone.patient.code}, 202)
    ledger = (site.shelf / LEDGER).read_text()
    assert not any(word in ledger for word in ("zhang", gone.patient.code, gone.sha256, "pilot"))

    assert site.recover()["erased"] == 1
    assert (photos(), Patient.objects.get().pk) == ({kept.pk}, kept.patient_id)
    assert all(kept.storage_id.hex in name for name in site.stored())
    assert Erasure.objects.get().finished_at


def test_consent_that_ended_or_was_shortened_does_not_come_back(site, clinic):
    withdrew, shortened, merged, returned, untouched = (clinic.photo() for _ in range(5))
    wary = clinic.photo(consent=["label"])
    says(returned, "train", given=False)
    says(returned, "train")
    misfiled = attach_form(untouched.patient, b"%PDF-1.7", "", None)
    site.run("backup", site.file)
    says(withdrew, "train", "share", given=False)
    says(shortened, "share", expires=date(2099, 1, 1))
    says(wary, "share")
    merge_patients(merged.patient, wary.patient, None)
    remove_form(misfiled, None)

    site.recover()
    assert (purposes(withdrew), purposes(merged)) == (["label"], ["label", "share"])
    assert purposes(wary) == ["label"], "the ledger gives no consent"
    assert purposes(returned) == purposes(untouched) == ["label", "train", "share"]
    assert Patient.objects.get(photos=shortened).share_until == date(2099, 1, 1)
    assert not ConsentForm.objects.exists()
    assert site.run("verify")["clean"]


def test_photos_follow_the_patient_whom_they_went_to_after_the_backup(site, clinic):
    stays, merged, known = clinic.photo(), clinic.photo(), clinic.photo(consent=["label"])
    erased, narrowed, unshared = (clinic.photo(patient=stays.patient) for _ in range(3))
    site.run("backup", site.file)
    newcomer, other = clinic.photo(), clinic.photo()
    give_photo(erased, newcomer.patient, None)
    merge_patients(merged.patient, newcomer.patient, None)
    erase(newcomer.patient, None)
    give_photo(narrowed, known.patient, None)
    give_photo(unshared, other.patient, None)
    says(other, "share", given=False)

    site.recover()
    assert photos() == {stays.pk, known.pk, narrowed.pk, unshared.pk}
    assert [purposes(p) for p in (stays, narrowed, unshared)] == [
        ["label", "train", "share"],
        ["label"],
        [],
    ]


def test_a_restored_installation_keeps_the_ledger_up_and_a_trial_does_not(site, clinic):
    first, second, third = (clinic.photo() for _ in range(3))
    site.run("backup", site.file)
    only_in_the_later = clinic.photo()
    site.run("backup", later := site.shelf / "tuesday.glossa")
    erase(only_in_the_later.patient, None)

    site.recover("--trial")
    erase(Patient.objects.get(photos=first), None)
    site.recover()
    erase(Patient.objects.get(photos=second), None)
    site.file = later
    site.recover()
    assert photos() == {first.pk, third.pk}


def test_after_a_restore_that_undid_a_merge_each_patients_own_word_stands(site, clinic):
    kept, merged = clinic.photo(consent=["label"]), clinic.photo(consent=["label"])
    site.run("backup", site.file)
    merge_patients(merged.patient, kept.patient, None)
    site.recover()
    says(kept, "share")
    site.file = site.run("backup", site.shelf)["file"]
    says(merged, "label", given=False)
    site.recover()
    assert (purposes(kept), purposes(merged)) == (["label", "share"], [])


def test_without_a_sound_ledger_of_its_own_it_asks(site, clinic):
    photo = clinic.photo()
    site.run("backup", site.shelf, "--ledger-only")
    older = (ledger := site.shelf / LEDGER).read_bytes()
    site.run("backup", site.file)
    erase(photo.patient, None)
    (safe := site.new("safe")).mkdir()
    shutil.move(ledger, safe)
    site.lose_everything()
    Clinic().photo()
    site.run("backup", site.shelf, "--ledger-only")
    foreign = ledger.read_bytes()
    site.lose_everything()

    changed = (safe / LEDGER).read_bytes().replace(b"true", b"false")
    for content, cause in [(older, "older"), (foreign, "not that of"), (changed, "damaged")]:
        ledger.write_bytes(content)
        assert "Nothing was restored" in site.refused("restore", site.file, typed="n\n")
        assert cause in site.said
    ledger.unlink()
    assert "Nothing was restored" in site.refused("restore", site.file)
    assert "There is no ledger" in site.said

    site.run("restore", site.file, typed="y\n")
    assert photos() == {photo.pk}
    site.recover("--ledger", safe)
    assert photos() == set()


def test_a_disk_that_was_away_is_named_and_catches_up(site, clinic):
    photo = clinic.photo()
    site.run("backup", site.file)
    away = site.shelf.rename(site.new("away"))
    site.shelf.mkdir()
    erase(photo.patient, None)
    assert (ledgers_behind(), list(site.shelf.iterdir())) == ([str(site.shelf)], [])
    assert str(site.shelf) in site.run("verify")["notes"][0]

    site.shelf.rmdir()
    away.rename(site.shelf)
    update_ledgers()
    assert ledgers_behind() == []
    assert site.recover()["erased"] == 1


def test_a_folder_can_be_forgotten_and_a_damaged_ledger_is_set_aside(site, clinic):
    first, second = clinic.photo(), clinic.photo()
    site.run("backup", site.file)
    (site.shelf / LEDGER).write_text("{")
    erase(first.patient, None)
    assert (site.shelf / "glossa-ledger.damaged").read_text() == "{"
    site.run("backup", site.shelf, "--forget")
    erase(second.patient, None)
    assert "keeps no ledger" in site.refused("backup", site.shelf, "--forget")
    site.recover()
    assert photos() == {second.pk}
