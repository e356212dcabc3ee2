"""Backups and data folders as they pass from one release to the next."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from server.config.upgrades import copies_folder
from server.patients.models import Patient
from tests.server.backups.conftest import Elsewhere

NEXT = {"DJANGO_SETTINGS_MODULE": "tests.server.backups.next_settings"}


def ask(database, query):
    with closing(sqlite3.connect(database)) as file:
        return file.execute(query).fetchall()


@pytest.fixture
def backup(site, clinic):
    """One patient, and the id of another who is gone."""
    clinic.photo()
    gone = Patient.objects.create(study=clinic.study, code="gone", split="train")
    site.last_id = gone.pk
    gone.delete()
    site.run("backup", site.file)
    return site.file


def check_upgraded(database, last_id):
    assert ask(database, "SELECT letter FROM patients_patient") == [("P",)]
    counter = "SELECT seq FROM sqlite_sequence WHERE name = 'patients_patient'"
    assert ask(database, counter) == [(last_id,)]


def test_a_later_release_migrates_todays_backup_and_todays_refuses_its(site, backup):
    later = Elsewhere(site.new("later"), **NEXT)
    # With no ledger, the counter can come from the backup alone.
    (site.shelf / "glossa-ledger.json").unlink()
    later.run("restore", backup, "--without-ledger")
    check_upgraded(later.data / "glossa.sqlite3", site.last_id)

    newer = later.run("backup", site.shelf)["file"]
    site.lose_everything()
    assert "A newer release" in site.refused("restore", newer)


def test_an_upgrade_first_copies_the_database_and_that_is_the_way_back(site, backup):
    install = Elsewhere(site.new("install"))
    install.run("restore", backup, "--trial")
    database = install.data / "glossa.sqlite3"
    failure = install.run("study", "list", status=1, FAIL_HALFWAY="yes", **NEXT)["error"]
    (copy,) = install.data.glob("before-upgrade/*")
    assert str(copy) in failure

    install.run("study", "list", **NEXT)
    check_upgraded(database, site.last_id)
    assert "A newer release" in install.run("study", "list", status=1)["error"]
    shutil.copyfile(copy, database)
    assert install.run("verify")["checked"]["files"] == 3


def test_an_erasure_deletes_the_copies_from_before_upgrades(site, clinic):
    patient = clinic.photo().patient
    copies_folder().mkdir()
    (copies_folder() / "glossa-1.sqlite3").write_text(patient.code)
    site.run("withdraw", "pilot", patient.code, "--erase", "--yes")
    assert not copies_folder().exists()
