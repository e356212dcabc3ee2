"""An empty installation, and work in it."""

import json
import shutil
import sys
import time
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from subprocess import check_output
from typing import Any
from urllib.parse import urlsplit

import httpx
import psycopg

from benchmarks.bulk.table import Cost
from benchmarks.bulk.tasks import STUDY
from benchmarks.peer.processes import running
from tests.installs import environment_of
from tests.processes import free_port

# As the browser sends them.
FILES_A_BATCH = 20


@dataclass(frozen=True, slots=True)
class Site:
    folder: Path
    environment: dict[str, str]

    def python(self, module: str, *arguments: object) -> Any:
        command = [sys.executable, "-m", module, *map(str, arguments)]
        return json.loads(check_output(command, env=self.environment))

    def task(self, *arguments: object) -> Cost:
        return Cost(**self.python("benchmarks.bulk.tasks", *arguments))

    def glossa(self, *arguments: object) -> Cost:
        return self.task("glossa", *arguments)

    def seed(self, count: int, source: Path | None, *options: object) -> None:
        drawn = ["--source", source] if source else []
        self.python("benchmarks.scale.seed", "--photos", count, *drawn, *options)

    def create_study(self) -> str:
        """The seeder's, without a photo. Gives the coordinator's token."""
        self.task("create")
        return (self.folder / "data" / "token").read_text()

    def upload(self, token: str, photos: Sequence[Path], patients: Path) -> Cost:
        """Batch after batch, each with the whole patient table. The cost is the server's."""
        address = f"http://127.0.0.1:{(port := free_port())}"
        command = [sys.executable, "-m", "server.cli", "serve", "--no-workers", "--port", port]
        headers = {"Authorization": f"Bearer {token}"}
        with (
            running(command, self.folder / "web.log", env=self.environment) as server,
            httpx.Client(base_url=address, headers=headers, timeout=600, trust_env=False) as client,
        ):
            server.wait_until(lambda: client.get("/api/studies"), httpx.TransportError)
            began = time.perf_counter(), server.cpu_seconds()
            for start in range(0, len(photos), FILES_A_BATCH):
                batch = photos[start : start + FILES_A_BATCH]
                parts = [*(("files", photo) for photo in batch), ("patients", patients)]
                files = [(field, (path.name, path.read_bytes())) for field, path in parts]
                answer = client.post(f"/api/studies/{STUDY}/imports/photos", files=files)
                assert answer.raise_for_status().json()["added"] == len(batch), answer.text
            seconds = time.perf_counter() - began[0]
            return Cost(seconds, server.cpu_seconds() - began[1], server.peak_mib())


@contextmanager
def new_site(parent: Path, postgres: str | None) -> Iterator[Site]:
    """On SQLite, or in a new database of the server at `postgres`."""
    name = f"bulk_{uuid.uuid4().hex}"
    (folder := parent / name).mkdir()
    environment = environment_of(folder / "data")
    if postgres:
        _execute(postgres, f"CREATE DATABASE {name}")
        environment["DATABASE_URL"] = urlsplit(postgres)._replace(path=f"/{name}").geturl()
    try:
        yield Site(folder, environment)
    finally:
        shutil.rmtree(folder)
        if postgres:
            _execute(postgres, f"DROP DATABASE {name} WITH (FORCE)")


def _execute(server: str, statement: str) -> None:
    with psycopg.connect(server, autocommit=True) as connection:
        connection.execute(statement)
