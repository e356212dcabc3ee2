import pytest
from django.contrib.sessions.models import Session
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db.models import JSONField, Value
from rest_framework.test import APIClient

from ml.messages import Message
from server.accounts.models import SecondFactor, User
from server.accounts.tokens import issue_token
from server.backups import restoring
from server.backups.history import last_backup
from server.jobs.attempts import Attempt
from server.jobs.models import Job, Queue
from server.jobs.queueing import enqueue
from server.patients.models import Patient
from server.studies.models import Invitation, Study
from server.withdrawal.erasing import erase
from tests.server.clinic import Clinic


def test_tokens_and_second_factors_go_on_but_no_session_link_or_secret_key(site, clinic, lead):
    token = issue_token(lead.user, "script")
    SecondFactor.objects.create(user=lead.user, key="A" * 32, confirmed=True)
    lead.post("invitations", {"roles": ["physician"]})
    APIClient().force_login(lead.user)
    secret_key = site.settings.SECRET_KEY
    made = site.run("backup", site.file)
    assert secret_key.encode() not in site.file.read_bytes()

    assert site.recover()["made_at"] == made["made_at"]
    client = APIClient(HTTP_AUTHORIZATION=f"Bearer {token}")
    assert client.get("/api/studies/pilot/questions").status_code == 200
    assert SecondFactor.objects.get().key == "A" * 32
    assert (Session.objects.count(), Invitation.objects.count()) == (0, 0)
    assert last_backup().path == str(site.file)


def test_a_job_that_was_running_starts_again_and_a_json_null_stays_one(site, clinic):
    job = enqueue(clinic.study, "train", {}, queue=Queue.TRAIN, title=Message("Train"))
    Attempt.claim(job.pk).renew(result=Value(None, JSONField()))
    site.run("backup", site.file)
    site.recover()
    job = Job.objects.get(result__isnull=False, result=None, error__isnull=True)
    assert (job.state, job.crashes) == ("queued", 0)


def test_the_ids_of_the_erased_are_never_used_again(site, clinic):
    clinic.photo()
    erase((before := clinic.photo()).patient, None)
    site.run("backup", site.file)
    erase((after := clinic.photo()).patient, None)

    site.recover("--trial")
    assert (new := clinic.photo()).pk > after.pk
    assert new.patient_id > after.patient_id
    (site.shelf / "glossa-ledger.json").unlink()
    site.recover("--without-ledger")
    assert clinic.photo().patient_id > before.patient_id


def test_a_damaged_cut_foreign_or_newer_file_is_refused_with_the_cause(site, clinic):
    clinic.photo()
    site.run("backup", site.file)
    site.lose_everything()
    whole = site.file.read_bytes()

    def flipped(place):
        return whole[:place] + bytes([whole[place] ^ 2]) + whole[place + 1 :]

    causes = [
        *((flipped(at), "damaged") for at in range(200, len(whole), len(whole) // 7)),
        (flipped(len(whole) - 1), "damaged"),
        (whole + b"\n", "damaged"),
        (whole[:-1], f"cut short: it has {len(whole) - 1} of {len(whole)} bytes"),
        (whole[:5000], "cut short"),
        (b"", "not a Glossa backup"),
        (b"PK\3\4" + whole[4:], "not a Glossa backup"),
        (flipped(63), "newer release"),
    ]
    for content, cause in causes:
        site.file.write_bytes(content)
        assert cause in site.refused("restore", site.file)
    assert (site.stored(), Study.objects.count()) == ({}, 0)
    assert "no file" in site.refused("restore", site.shelf)


def test_only_an_empty_installation_is_taken_though_any_can_check_a_backup(site, clinic):
    clinic.photo()
    site.run("backup", site.file)
    assert site.run("restore", site.file, "--check")["files"] == 3
    assert "only an empty one" in site.refused("restore", site.file)
    site.lose_everything()
    default_storage.save("studies/1/photos/of-a-lost-database", ContentFile(b"precious"))
    assert "file store holds" in site.refused("restore", site.file)
    assert list(site.stored().values()) == [b"precious"]


@pytest.fixture
def failing(site, clinic, monkeypatch):
    """A backup whose restore fails at the very end."""

    def fail(ledger):
        assert Patient.objects.exists()
        raise OSError("The disk broke.")

    clinic.photo()
    site.run("backup", site.file)
    site.lose_everything()
    monkeypatch.setattr(restoring, "replay", fail)


def test_a_restore_that_fails_leaves_the_installation_empty(site, failing):
    assert "The disk broke" in site.refused("restore", site.file)
    assert (site.stored(), Study.objects.count()) == ({}, 0)
    assert site.run("verify")["clean"]


def test_after_a_restore_is_killed_nothing_runs_but_another(site, failing, monkeypatch):
    with monkeypatch.context() as killed:
        killed.setattr(restoring, "_clear_away", lambda archive: None)
        site.refused("restore", site.file)
    default_storage.save("studies/9/of-another-backup", ContentFile(b"?"))
    assert "cut short" in site.refused("study", "list")

    monkeypatch.setattr(restoring, "replay", lambda ledger: restoring.Replayed())
    site.run("restore", site.file)
    assert site.run("verify")["checked"]["files"] == 3


def test_what_a_running_server_takes_in_meanwhile_is_not_written_over(site, clinic, monkeypatch):
    clinic.photo()
    site.run("backup", site.file)
    site.lose_everything()
    store_files = restoring._store_files

    def while_someone_starts_a_study(*arguments):
        store_files(*arguments)
        (other := Clinic("other")).person("early", "lead")
        other.photo()

    monkeypatch.setattr(restoring, "_store_files", while_someone_starts_a_study)
    assert "only an empty one" in site.refused("restore", site.file)
    assert (Study.objects.get().key, User.objects.get().username) == ("other", "early")
    assert site.run("verify")["checked"]["files"] == 3
