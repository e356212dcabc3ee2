import os
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from botocore.config import Config
from django.core.exceptions import ImproperlyConfigured
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from server.config.outages import Part, StoreAway, outage
from server.config.storage import storages, store
from tests.processes import free_port


@pytest.fixture(params=["folder", "s3"])
def either(request, settings, tmp_path):
    if request.param == "s3":
        request.getfixturevalue("s3")
    else:
        settings.STORAGES = storages({"GLOSSA_STORAGE_URL": tmp_path.as_uri()})


def test_a_folder_and_a_bucket_behave_alike(either):
    store.probe()
    assert default_storage.listdir("studies/1") == ([], [])
    with pytest.raises(FileNotFoundError):
        default_storage.open("studies/1/a.jpg")
    for name in ("studies/1/a.jpg", "studies/1/ab/c.jpg", "studies/1/b.jpg", "studies/10/a.jpg"):
        assert default_storage.save(name, ContentFile(b"the first")) == name
    assert default_storage.save("studies/1/a.jpg", ContentFile(b"new")) == "studies/1/a.jpg"
    with default_storage.open("studies/1/a.jpg") as file:
        assert (file.size, file.read()) == (3, b"new")
    found = {file.name: file.size for file in store.starting_with("studies/1/a")}
    assert found == {"studies/1/a.jpg": 3, "studies/1/ab/c.jpg": 9}
    assert len(list(store.starting_with(""))) == 4
    for _ in range(2):
        default_storage.delete("studies/1/a.jpg")
    assert not default_storage.exists("studies/1/a.jpg")
    assert default_storage.listdir("studies/1") == (["ab"], ["b.jpg"])


def test_the_first_save_makes_the_bucket(seaweed, settings):
    settings.STORAGES = storages({"GLOSSA_STORAGE_URL": seaweed.url("another")})
    store.probe()
    assert list(store.starting_with("")) == []
    default_storage.save("a", ContentFile(b"kept"))
    assert default_storage.open("a").read() == b"kept"


def test_the_test_store_listens_on_loopback_alone(seaweed):
    assert {each.laddr.ip for each in seaweed.process.net_connections()} == {"127.0.0.1"}


@pytest.mark.parametrize("fault", ["wrong secret", "nothing listens"])
def test_a_store_that_cannot_be_used_is_never_taken_for_a_missing_file(fault, seaweed, settings):
    wrong = (seaweed.secret, "x")
    if fault == "nothing listens":
        wrong = (f":{seaweed.ports['s3.port']}", f":{free_port()}")
    settings.STORAGES = storages({"GLOSSA_STORAGE_URL": seaweed.url().replace(*wrong)})
    for ask in (default_storage.open, default_storage.exists, default_storage.delete):
        with pytest.raises(StoreAway) as raised:
            ask("a")
        assert outage(raised.value).part is Part.STORE


def test_while_the_store_hangs_only_one_thread_waits_for_it(settings, monkeypatch):
    quick = Config(read_timeout=0.1, retries={"total_max_attempts": 1})
    monkeypatch.setattr("server.config.s3._CLIENT", quick)
    with socket.create_server(("127.0.0.1", 0)) as silent, ThreadPoolExecutor(1) as pool:
        url = f"s3://key:secret@glossa?endpoint=http://127.0.0.1:{silent.getsockname()[1]}"
        settings.STORAGES = storages({"GLOSSA_STORAGE_URL": url})
        assert pool.submit(store.probe).exception().__cause__
        with default_storage._asking():
            turned_away = pool.submit(store.probe).exception()
        assert (type(turned_away), turned_away.__cause__) == (StoreAway, None)
        assert pool.submit(store.probe).exception().__cause__


@pytest.mark.parametrize(
    "address",
    [
        "files",
        "ftp://key:hunter2@127.0.0.1/files",
        "s3://glossa",
        "s3://key:hunter2@",
        "s3://key:hunter2/x@glossa",
        "s3://key:hunter2@127.0.0.1:8333/glossa",
        "s3://key:hunter2@glossa?endpoint=127.0.0.1:8333",
        "s3://key:hunter2@glossa?endpont=http://127.0.0.1:8333",
    ],
)
def test_a_wrong_address_is_refused_without_showing_its_secret(address):
    with pytest.raises(ImproperlyConfigured, match="GLOSSA_STORAGE_URL") as raised:
        storages({"GLOSSA_STORAGE_URL": address})
    assert "hunter2" not in str(raised.value)


def test_a_folder_that_is_not_there_is_not_made(tmp_path):
    with pytest.raises(ImproperlyConfigured, match="mount its disk"):
        storages({"GLOSSA_STORAGE_URL": str(tmp_path / "unmounted")})


def test_a_folder_that_goes_away_is_not_taken_for_an_empty_one(settings, tmp_path):
    """An erasure would find nothing to delete, and an upload would land on the disk beneath."""
    (folder := tmp_path / "files").mkdir()
    settings.STORAGES = storages({"GLOSSA_STORAGE_URL": str(folder)})
    default_storage.save("studies/1/a.jpg", ContentFile(b"kept"))
    folder.rename(tmp_path / "unmounted")
    for act in (
        store.probe,
        lambda: list(store.starting_with("studies/")),
        lambda: default_storage.open("studies/1/a.jpg"),
        lambda: default_storage.delete("studies/1/a.jpg"),
        lambda: default_storage.save("studies/1/b.jpg", ContentFile(b"new")),
    ):
        with pytest.raises(StoreAway):
            act()
    (tmp_path / "unmounted").rename(folder)
    assert [file.name for file in store.starting_with("")] == ["studies/1/a.jpg"]


def test_with_a_folder_the_web_process_does_not_import_boto3(tmp_path):
    program = (
        "import sys, server.config.wsgi, server.api.urls, server.config.storage as s;"
        "s.store.probe(); sys.exit('botocore' in sys.modules)"
    )
    environment = os.environ | {"GLOSSA_DATA": str(tmp_path)}
    assert subprocess.run([sys.executable, "-c", program], env=environment).returncode == 0
