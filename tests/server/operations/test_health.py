import json
import shutil
import socket

import pytest
from click.testing import CliRunner
from django.db import OperationalError, connection
from django.utils import timezone

from server.cli.main import glossa
from server.jobs.models import Worker
from tests.processes import free_port

pytestmark = pytest.mark.django_db


def add_worker(queue, host="elsewhere"):
    Worker.objects.create(name=f"{queue}-1@{host}", queue=queue, seen_at=timezone.now())


def health(client):
    response = client.get("/healthz")
    return response.status_code, response.json()["down"]


def leave_free(monkeypatch, free):
    usage = shutil.disk_usage(".")._replace(total=10**12, free=free)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)


@pytest.fixture(autouse=True)
def _room(monkeypatch):
    leave_free(monkeypatch, 10**11)


def test_the_server_is_ready_without_the_broker_and_all_workers(client, settings):
    settings.REDIS_URL = f"redis://127.0.0.1:{free_port()}/0"
    assert health(client) == (200, ["broker", "quick", "train"])
    add_worker("quick")
    parts = ("web", "database", "store", "quick", "broker", "train", "kitchen")
    statuses = [client.get(f"/healthz/{part}").status_code for part in parts]
    assert statuses == [200, 200, 200, 200, 503, 503, 404]


def test_it_is_not_ready_without_the_database(client):
    def refuse(*arguments):
        raise OperationalError

    with connection.execute_wrapper(refuse):
        assert health(client) == (503, ["database", "quick", "train"])
        assert client.get("/healthz/web").status_code == 200


def test_it_is_not_ready_without_the_photos(client, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "unplugged" / "files"
    assert health(client) == (503, ["store", "quick", "train"])


def test_a_disk_warns_long_before_it_stops_the_readers(client, monkeypatch):
    leave_free(monkeypatch, 10**9)
    assert health(client) == (200, ["disk", "quick", "train"])
    leave_free(monkeypatch, 0)
    assert health(client)[0] == (503 if connection.vendor == "sqlite" else 200)


def test_the_command_fails_while_any_part_is_down():
    add_worker("quick")
    result = CliRunner().invoke(glossa, ["health", "--json"])
    assert (result.exit_code, json.loads(result.stdout)) == (1, {"ready": True, "down": ["train"]})
    assert CliRunner().invoke(glossa, ["health", "--worker"]).exit_code == 1
    add_worker("train", socket.gethostname())
    assert CliRunner().invoke(glossa, ["health"]).exit_code == 0
    assert CliRunner().invoke(glossa, ["health", "--worker"]).exit_code == 0
