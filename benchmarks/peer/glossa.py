"""Glossa, from this checkout."""

import os
import shutil
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from multiprocessing import get_context
from pathlib import Path

import msgspec
from playwright.sync_api import Page

from benchmarks.peer.client import Client
from benchmarks.peer.processes import Cluster, Tree, running
from benchmarks.peer.product import LEAD, PAGE_SIZE, WEB_PROCESSES
from benchmarks.peer.samples import Samples, Study
from benchmarks.scale.photos import Opinion
from tests.journeys.browsing import sign_in
from tests.processes import free_port

KINDS = ("mask", "boxes", "choice")
_DATABASE = "glossa"


class Reading(msgspec.Struct):
    reader: str | int
    answer: dict[str, msgspec.Raw]


class Photo(msgspec.Struct):
    readings: list[Reading]


class Export(msgspec.Struct):
    photos: list[Photo]


class Glossa:
    sign_in_paths = ("/", "/api/session")

    def __init__(self, folder: Path, cluster: Cluster | None, samples: Samples) -> None:
        """Without a cluster, it runs on SQLite."""
        self.name = "Glossa" if cluster else "Glossa on SQLite"
        self.port = free_port()
        self._folder, self._cluster, self._samples = folder, cluster, samples
        self._api = f"/api/studies/{samples.small.key}"
        self._environment = {"PATH": os.defpath, "GLOSSA_DATA": str(folder)}
        if cluster:
            self._environment["DATABASE_URL"] = cluster.url(_DATABASE)

    @contextmanager
    def installed(self) -> Iterator[None]:
        shutil.rmtree(self._folder, ignore_errors=True)
        if self._cluster:
            self._cluster.create(_DATABASE)
        try:
            # Django takes its settings once in a process.
            with ProcessPoolExecutor(1, get_context("spawn")) as pool:
                seeding = pool.submit(_seed, self._environment, self._samples)
                self._tokens, self._password = seeding.result()
            if self._cluster:
                self._cluster.settle(_DATABASE)
            yield
        finally:
            shutil.rmtree(self._folder, ignore_errors=True)
            if self._cluster:
                self._cluster.drop(_DATABASE)

    def serving(self) -> AbstractContextManager[Tree]:
        command = [
            *(sys.executable, "-m", "server.cli", "serve", "--no-workers"),
            *("--port", self.port, "--processes", WEB_PROCESSES),
        ]
        return running(command, self._folder.with_suffix(".log"), env=self._environment)

    def client(self, name: str) -> Client:
        return Client(self.port, {"Authorization": f"Bearer {self._tokens[name]}"})

    def encode(self, opinion: Opinion) -> bytes:
        return msgspec.json.encode({"replies": opinion.replies(), "count": 1})

    def start_reading(self, client: Client) -> Callable[[bytes], None]:
        (sheet,) = client.json(f"{self._api}/queue", b'{"count": 1}')["assignments"]

        def read(body: bytes) -> None:
            nonlocal sheet
            path = f"{self._api}/assignments/{sheet['id']}/readings"
            (sheet,) = client.json(path, body)["assignments"]

        return read

    def list_page(self, client: Client, page: int) -> int:
        return len(client.json(f"{self._api}/photos?page={page}&page_size={PAGE_SIZE}")["results"])

    def export_path(self) -> str:
        return f"{self._api}/export?format=json&readings=true"

    def count_exported(self, content: bytes) -> int:
        photos = msgspec.json.decode(content, type=Export).photos
        given = Counter(
            (number, reading.reader)
            for number, photo in enumerate(photos)
            for reading in photo.readings
            if reading.answer.keys() & KINDS
        )
        return sum(answers == len(KINDS) for answers in given.values())

    def count_stored(self, study: Study) -> int:
        with self.client(LEAD) as client:
            path = f"/api/studies/{study.key}/export/summary?format=json&readings=true"
            return client.json(path)["labels"] // len(KINDS)

    def count_finished(self) -> int:
        with self.client(LEAD) as client:
            return client.json(f"{self._api}/photos?question=tongue&status=final")["count"]

    def screen(self, page: Page) -> "Screen":
        return Screen(page, self._password)


class Screen:
    def __init__(self, page: Page, password: str) -> None:
        self._page, self._password = page, password
        self._questions = page.locator(".reading-heading")
        self.stage = page.get_by_role("application")
        self.submit = page.locator(".reading-submit")

    def sign_in(self, name: str) -> None:
        sign_in(self._page, name, self._password)

    def open(self, study: Study) -> None:
        self._page.goto(f"/s/{study.key}/read")

    def get_ready(self) -> None:
        """Put away the reminder about the display's colors."""
        self._page.get_by_role("dialog").get_by_role("button").last.click()

    def choose(self) -> None:
        self._page.locator(".reading-option").first.click()

    def take_brush(self) -> None:
        self._questions.nth(KINDS.index("mask")).click()
        self._page.keyboard.press("b")

    def take_box(self) -> None:
        self._questions.nth(KINDS.index("boxes")).click()


def _seed(environment: dict[str, str], samples: Samples) -> tuple[dict[str, str], str]:
    """Gives each person's token, and the password of them all."""
    # Whatever names a real install here must not be seeded.
    os.environ.clear()
    os.environ.update(environment)
    from server.config.bootstrap import prepare_data, start_django

    start_django()
    prepare_data()
    from benchmarks.scale.seeding import seed

    for study in samples.small, samples.large:
        seeded = seed(study.photos, study.block, read=study.read, key=study.key)
    return seeded.tokens, seeded.password
