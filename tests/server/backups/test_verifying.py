import os
from pathlib import Path

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import connection
from django.db.models import QuerySet

from server.backups.verifying import verify
from server.jobs.queueing import discard
from server.labeling.models import Case, Label, Reading
from server.patients.forms import attach_form
from server.patients.models import ConsentForm
from server.withdrawal.erasing import erase
from tests.server.backups.conftest import During
from tests.server.clinic import choice


def path(name):
    return Path(default_storage.path(name))


def found(report):
    return {(finding["kind"], finding["subject"]) for finding in report["findings"]}


def test_each_missing_changed_and_stray_file_is_named(site, clinic, monkeypatch):
    monkeypatch.setattr("server.backups.inventory.SECONDS_TO_STORE_A_FORM", 0)
    photo = clinic.photo()
    form = attach_form(photo.patient, b"%PDF-1.7 signed", "", None)
    assert site.run("verify")["checked"]["files"] == 4

    for name in (photo.file("original"), photo.file("screen.jpg"), form.stored):
        content = path(name).read_bytes()
        path(name).write_bytes(content[:9] + bytes([content[9] ^ 1]) + content[10:])
    path(gone := photo.file("thumbnail.jpg")).unlink()
    default_storage.save("stray.bin", ContentFile(b"?"))

    seen_at_a_glance = {("missing", gone), ("orphan", "stray.bin")}
    assert found(site.run("verify", "--quick", status=1)) == seen_at_a_glance
    assert found(site.run("verify", status=1)) == seen_at_a_glance | {
        ("damaged", name)
        for name in (photo.file("original"), photo.file("screen.jpg"), form.stored)
    }


def test_a_killed_uploads_file_is_an_orphan_once_it_is_old_and_only_ours_are_deleted(site, clinic):
    kept = clinic.photo()
    left = f"studies/{clinic.study.pk}/photos/ab/{'ab' * 16}.original"
    default_storage.save(left, ContentFile(b"half"))
    assert site.run("verify", "--delete-orphans")["notes"] == [
        "Files of uploads that may still be under way: 1."
    ]

    os.utime(path(left), (0, 0))
    foreign = default_storage.save("studies/0/models/of-another-database", ContentFile(b"?"))
    assert found(site.run("verify", status=1)) == {("orphan", left), ("orphan", foreign)}
    assert found(site.run("verify", "--delete-orphans", status=1)) == {("orphan", foreign)}
    assert left not in site.stored()
    assert {foreign, kept.file("original")} < site.stored().keys()


def test_work_in_flight_raises_no_alarm(site, clinic):
    photos = [clinic.photo() for _ in range(6)]
    form = attach_form(photos[0].patient, b"%PDF-1.7", "", None)
    path(form.stored).unlink()
    doomed = default_storage.save(f"studies/{clinic.study.pk}/models/old", ContentFile(b"old"))

    def others_work():
        for photo in photos[1:]:
            erase(photo.patient, None)
        clinic.photo()
        default_storage.save(doomed, ContentFile(b"old"))
        discard([doomed])
        default_storage.save(ConsentForm.objects.get().stored, ContentFile(b"%PDF-1.7"))

    verdict = verify(During({"Checking files": iter([others_work])}))
    assert (verdict.findings, clinic.study.photos.count()) == ([], 2)


@pytest.mark.parametrize(
    ("damage", "kinds"),
    [
        (lambda: QuerySet(Label).update(answer=choice("pale")), {"consensus"}),
        (lambda: Case.objects.filter(votes=2).update(status="disputed"), {"consensus"}),
        (lambda: Case.objects.filter(votes=2).update(wanted=1), {"consensus"}),
        (lambda: QuerySet(Reading).update(answer={}), {"readings"}),
        (lambda: QuerySet(Reading).delete(), {"readings", "consensus"}),
    ],
)
def test_a_consensus_that_its_readings_do_not_give_is_found(site, clinic, damage, kinds):
    case = clinic.case(clinic.photo())
    for reader in clinic.people(2, "physician"):
        reader.read(color=choice("red"))
    assert site.run("verify")["clean"]
    damage()
    assert found(site.run("verify", status=1)) == {(kind, f"case {case.pk}") for kind in kinds}


def test_a_row_whose_parent_is_gone_is_found_where_the_database_allows_one(site, clinic):
    photo = clinic.photo()
    if connection.vendor == "sqlite":
        with connection.constraint_checks_disabled(), connection.cursor() as cursor:
            cursor.execute("DELETE FROM photos_photo")
        assert set(site.run("verify", "--delete-orphans", status=1)["counts"]) == {"database"}
    assert photo.file("original") in site.stored()
