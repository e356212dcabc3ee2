import errno
import stat
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import repeat
from pathlib import Path

import pytest
from django.core.files.storage import default_storage
from filelock import FileLock

from ml.progress import Silent
from server.backups import tables
from server.backups.backing_up import back_up
from server.backups.history import last_backup
from server.backups.verifying import verify
from server.labeling.models import Reading
from server.photos.models import Photo
from server.photos.pictures import original
from server.withdrawal.erasing import erase
from server.withdrawal.receipts import earlier_releases
from tests.processes import eventually
from tests.server.backups.conftest import During, on_own_connection
from tests.server.clinic import choice
from tests.server.exchange.bringing import run


def test_a_backup_shows_one_moment_while_readers_go_on(site, clinic):
    for _ in range(6):
        clinic.photo(age=41.5)
    readers, then = clinic.people(2, "physician"), []

    def read():
        for reader in readers:
            reader.read(color=choice("red"))

    def export():
        then.extend([site.export(), site.export("--readings", "--identified")])

    acts = {
        "Copying files": iter([read, clinic.photo, read]),
        "Copying the database": iter([export, *[read, clinic.photo] * 4]),
    }
    back_up(site.file, During(acts))
    assert Reading.objects.count() == 12

    site.recover()
    assert (Reading.objects.count(), Photo.objects.count()) == (4, 7)
    assert [site.export(), site.export("--readings", "--identified")] == then


def test_under_load_every_confirmed_reading_is_in_it_and_nothing_is_out_of_step(site, clinic):
    for _ in range(10):
        clinic.photo()
    confirmed, stop = [], threading.Event()

    def read(reader):
        while not stop.wait(0.02):
            if assignment := reader.next():
                reader.answer(assignment, color=choice("red"))
                confirmed.append(assignment["id"])

    def come_and_go():
        while not stop.wait(0.02):
            clinic.photo()
            erase(clinic.photo(consent=[]).patient, None)

    work = [come_and_go, *(lambda r=r: read(r) for r in clinic.people(3, "physician"))]
    with ThreadPoolExecutor(len(work)) as pool:
        busy = [pool.submit(on_own_connection, each) for each in work]
        try:
            eventually(lambda: len(confirmed) > 3 or any(each.done() for each in busy))
            before = set(confirmed)
            assert back_up(site.file, Silent()).flaws.findings == []
            assert verify(Silent()).findings == []
        finally:
            stop.set()
    for each in busy:
        each.result()

    site.recover()
    keys = Reading.objects.values_list("seat__assignment__key", flat=True)
    assert before <= set(map(str, keys)) <= set(confirmed)
    assert site.run("verify")["clean"]


def test_a_patient_who_is_erased_meanwhile_leaves_no_byte_and_no_gap(site, clinic):
    photos = [clinic.photo() for _ in range(8)]
    contents, late = [original(photos[0])], []

    def erase_a_copied_one_and_add_others():
        erase(photos[0].patient, None)
        late.extend(clinic.photo() for _ in range(8))
        contents.append(original(late[-1]))

    # The first 24 files are copied before any snapshot, and the next within one.
    acts = [*repeat(list, 23), erase_a_copied_one_and_add_others]
    acts.append(lambda: erase(late[-1].patient, None))
    made = back_up(site.file, During({"Copying files": iter(acts)}))

    written = site.file.read_bytes()
    assert (made.flaws.findings, made.manifest.files) == ([], 14 * 3)
    assert original(late[0])[100:140] in written
    assert not any(content[100:140] in written for content in contents)
    assert [e.action for e in earlier_releases(erase(late[0].patient, None))] == ["backup.export"]


def test_only_those_who_were_in_a_backup_find_it_on_their_receipt(site, clinic):
    early = clinic.photo()
    site.run("backup", site.shelf)
    late = clinic.photo()
    assert [len(earlier_releases(erase(p.patient, None))) for p in (early, late)] == [1, 0]


def test_it_is_private_on_record_and_replaces_nothing(site, clinic):
    assert last_backup() is None
    site.run("backup", site.file)
    written = site.file.read_bytes()
    modes = {stat.S_IMODE(path.stat().st_mode) for path in site.shelf.glob("[!.]*")}
    assert (modes, last_backup().size) == ({0o600}, len(written))
    assert "is taken" in site.refused("backup", site.file)
    assert site.file.read_bytes() == written
    assert "no folder" in site.refused("backup", site.shelf / "unmounted" / "file")
    with FileLock(site.shelf / ".glossa-backup.lock"):
        assert "Another backup" in site.refused("backup", site.shelf)


@pytest.mark.parametrize("fault", [KeyboardInterrupt(), OSError(errno.ENOSPC, "No space left")])
def test_one_that_is_cut_short_leaves_no_file_and_does_not_count(site, clinic, monkeypatch, fault):
    def fail(table):
        raise fault

    clinic.photo()
    monkeypatch.setattr(tables, "dump", fail)
    with pytest.raises(type(fault)):
        back_up(site.file, Silent())
    assert (list(site.shelf.glob("[!.]*")), last_backup()) == ([], None)


def test_files_that_the_store_has_lost_are_named_and_the_rest_is_saved(site, clinic):
    lost, changed = clinic.photo().file("original"), clinic.photo().file("original")
    default_storage.delete(lost)
    Path(default_storage.path(changed)).write_bytes(b"rot")
    stored = site.stored()
    report = site.run("backup", site.file, status=1)
    assert [(f["kind"], f["subject"]) for f in report["findings"]] == [
        ("missing", lost),
        ("damaged", changed),
    ]
    assert (site.recover()["flaws"], site.stored()) == (2, stored)


def test_no_table_in_it_points_at_one_that_is_left_out():
    held = set(tables.backed_up())
    links = {(t, f.related_model) for t in held for f in t._meta.concrete_fields if f.is_relation}
    # Django's own groups and permissions are given to nobody.
    loose = {table._meta.label for table, target in links if target not in held}
    assert loose == {"accounts.User_groups", "accounts.User_user_permissions"}


def test_a_folder_that_is_not_there_does_not_become_a_file(db, tmp_path):
    assert "no folder" in run("backup", f"{tmp_path}/unmounted/", status=1)["error"]
    assert list(tmp_path.iterdir()) == []
