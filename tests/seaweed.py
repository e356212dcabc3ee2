"""SeaweedFS on loopback, as the S3 store of the tests."""

import json
import os
import secrets
import shutil
import uuid
from pathlib import Path

import psutil
import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import storages as handler

from server.config.outages import StoreAway
from server.config.storage import storages
from tests.processes import eventually, free_port

SERVICES = ("master", "volume", "filer", "s3")


def find_tool(name):
    """The path of a program on PATH, in GLOSSA_TEST_TOOLS or in .tools/bin; or None."""
    own = str(Path(__file__).parents[1] / ".tools" / "bin")
    folders = os.environ.get("PATH"), os.environ.get("GLOSSA_TEST_TOOLS"), own
    return shutil.which(name, path=os.pathsep.join(filter(None, folders)))


class Seaweed:
    """A store that keeps its files and its ports when it is stopped and started again.

    For 15 seconds after each start, a write may have to wait.
    """

    def __init__(self, folder):
        os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
        self.folder = folder
        self.key, self.secret = "glossa", secrets.token_hex(16)
        self.process = None
        free = set()
        while len(free) < 2 * len(SERVICES):
            free.add(free_port())
        self.ports = {f"{s}.{kind}": free.pop() for s in SERVICES for kind in ("port", "port.grpc")}

    def url(self, bucket="glossa"):
        """For GLOSSA_STORAGE_URL. The first save makes the bucket."""
        endpoint = f"http://127.0.0.1:{self.ports['s3.port']}"
        return f"s3://{self.key}:{self.secret}@{bucket}?endpoint={endpoint}"

    def start(self):
        keys = [{"accessKey": self.key, "secretKey": self.secret}]
        identity = {"name": "glossa", "credentials": keys, "actions": ["Admin"]}
        (self.folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
        options = self.ports | {
            "dir": ".",
            "ip": "127.0.0.1",
            "ip.bind": "127.0.0.1",
            "master.telemetry": "false",
            "master.electionTimeout": "100ms",
            "master.volumeSizeLimitMB": 256,
            "volume.max": 100,
            "filer.localSocket": "filer.sock",
            "s3": "true",
            "s3.ip.bind": "127.0.0.1",
            "s3.config": "s3.json",
            "s3.localSocket": "s3.sock",
            "s3.port.iceberg": 0,
        }
        command = [find_tool("weed"), "server", *(f"-{k}={v}" for k, v in options.items())]
        with (self.folder / "weed.log").open("ab") as log:
            self.process = psutil.Popen(command, cwd=self.folder, stdout=log, stderr=log)
        backend = handler.create_storage(storages({"GLOSSA_STORAGE_URL": self.url()})["default"])
        eventually(lambda: self._takes_files(backend))
        return self

    def _takes_files(self, backend):
        assert self.process.poll() is None, (self.folder / "weed.log").read_text()[-2000:]
        try:
            backend.delete(backend.save("ready", ContentFile(b"ready")))
        except StoreAway:
            return False
        return True

    def stop(self):
        if self.process:
            self.process.kill()
            self.process.wait()
            self.process = None


@pytest.fixture(scope="session")
def seaweed(tmp_path_factory):
    if not find_tool("weed"):
        pytest.skip("SeaweedFS: weed is not on PATH, in GLOSSA_TEST_TOOLS or in .tools/bin")
    server = Seaweed(tmp_path_factory.mktemp("seaweed"))
    try:
        yield server.start()
    finally:
        server.stop()


@pytest.fixture
def s3(seaweed, settings, monkeypatch):
    """Keep files in an empty part of the store, here and in the processes that the test starts."""
    url = seaweed.url(f"glossa/{uuid.uuid4().hex}")
    monkeypatch.setenv("GLOSSA_STORAGE_URL", url)
    settings.STORAGES = storages()
    return url
