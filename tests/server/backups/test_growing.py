"""A clinic that outgrows one machine: from SQLite and a folder to PostgreSQL and S3, and back."""

import psycopg
import pytest

from scripts import postgres
from server.backups.tables import backed_up
from server.patients.models import Patient
from server.photos.models import Likeness
from server.studies.models import Study
from server.withdrawal.erasing import erase
from tests.server.backups.conftest import Elsewhere, contents
from tests.server.evaluations.conftest import toy, undrawn  # noqa: F401
from tests.server.test_every_route import Scene

EXPORTS = [[], ["--readings", "--identified", "--format", "coco", "--no-photos"]]


@pytest.fixture(scope="module")
def server():
    if not (programs := postgres.find_programs()):
        pytest.skip("PostgreSQL: initdb was not found")
    with postgres.cluster(programs) as url:
        yield url


@pytest.fixture
def cluster(site, server, seaweed):
    name = site.folder.name
    with psycopg.connect(server, autocommit=True) as database:
        database.execute(f"CREATE DATABASE {name}")
    return Elsewhere(
        site.new("cluster"),
        DATABASE_URL=f"{server.rpartition('/')[0]}/{name}",
        GLOSSA_STORAGE_URL=seaweed.url(f"glossa/{name}"),
    )


def rows():
    """The audit log also tells of the exports, backups and restores."""
    tables = (table for table in backed_up() if table._meta.app_label != "audit")
    return {t._meta.label: list(t._base_manager.order_by("pk").values()) for t in tables}


def test_every_row_file_and_export_is_the_same_in_the_cluster_and_back(site, shop, cluster):
    scene = Scene(shop)
    shop.work("erase")
    odd = {"age": 1e-07, "old": "no"}
    Patient.objects.filter(photos=scene.photo).update(code="舌\t\\N '𠀀\"", attributes=odd)
    Likeness.objects.update_or_create(photo=scene.photo, defaults={"signature": bytes(range(256))})
    exports = [site.export(*options) for options in EXPORTS]
    before, files = rows(), site.stored()
    site.run("backup", site.file)

    cluster.run("restore", site.file)
    assert cluster.run("verify")["checked"]["files"] > 60
    for options, exported in zip(EXPORTS, exports, strict=True):
        cluster.run("export", "pilot", "--out", out := site.new("export"), *options)
        assert contents(out) == exported
    with psycopg.connect(cluster.environment["DATABASE_URL"]) as database:
        (next_id,) = database.execute("SELECT nextval('patients_patient_id_seq')").fetchone()
    assert next_id == Study.objects.get().erasures.get().patient_id + 1

    site.file = cluster.run("backup", site.shelf)["file"]
    site.recover()
    assert rows() == before
    assert site.stored() == files


def test_a_later_release_takes_todays_backup_and_ledger_into_the_cluster(site, clinic, cluster):
    clinic.photo()
    gone = clinic.photo().patient
    site.run("backup", site.file)
    erase(gone, None)
    later = {"DJANGO_SETTINGS_MODULE": "tests.server.backups.next_settings"}
    assert cluster.run("restore", site.file, **later)["erased"] == 1
    with psycopg.connect(cluster.environment["DATABASE_URL"]) as database:
        assert database.execute("SELECT letter FROM patients_patient").fetchall() == [("P",)]
