"""The faults. Each one breaks something, lets that last, and does what an init system would."""

import random
import re
import shutil
import sqlite3
import time
from collections import Counter
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import httpx
import psutil
import psycopg
import redis

from benchmarks.faults.disk import filled, is_small_disk
from tests.journeys.conftest import Glossa
from tests.processes import eventually, has_ended
from tests.stack.cluster import Cluster, kill_family

LEASE = 3
SECONDS_TO_FIND_A_JOB = 5
SETTINGS = {
    "GLOSSA_JOB_LEASE": str(LEASE),
    "GLOSSA_LOG_LEVEL": "warning",
    "DJANGO_SETTINGS_MODULE": "benchmarks.faults.settings",
    "PYTHONPATH": str(Path(__file__).parents[2]),
    "OMP_NUM_THREADS": "1",
}

Fault = Callable[[], None]


class Target:
    """An installation to break. Only processes below those that it started are ever signaled."""

    install: Glossa

    def __init__(self, folder: Path, chance: random.Random) -> None:
        self.disk, self.chance = folder / "disk", chance
        self.hit_a_job: Counter[str] = Counter()

    def faults(self) -> list[Fault]:
        shared = [self.kill_a_worker, self.kill_a_training, self.freeze_a_worker, self.kill_the_web]
        return [*shared, self.fill_the_disk] if is_small_disk(self.disk) else shared

    def client(self, **options: Any) -> httpx.Client:
        raise NotImplementedError

    def connect(self) -> Any:
        raise NotImplementedError

    def roots(self) -> list[psutil.Process]:
        raise NotImplementedError

    def rows(self, query: str) -> list[tuple[Any, ...]]:
        """From the database itself, past all of Glossa's code."""
        with closing(self.connect()) as database:
            cursor = database.execute(query)
            return cursor.fetchall() if cursor.description else []

    def let_it_last(self) -> None:
        time.sleep(self.chance.uniform(0.3, 1.3) * LEASE)

    def kill_a_worker(self) -> None:
        kill_family(self._worker("kill_a_worker", self.chance.choice(["train", "train", "quick"])))

    def kill_a_training(self) -> None:
        """As the system does when memory runs out. Its worker lives."""
        with suppress(psutil.NoSuchProcess):
            for child in self._worker("kill_a_training", "train").children():
                kill_family(child)

    def freeze_a_worker(self) -> None:
        """At any moment, so also in the middle of a transaction."""
        worker = self._worker("freeze_a_worker", "train")
        family = [worker, *worker.children(recursive=True)]
        try:
            _to_each(family, psutil.Process.suspend)
            time.sleep(2 * LEASE)
        finally:
            _to_each(family, psutil.Process.resume)

    def kill_the_web(self) -> None:
        kill_family(self.chance.choice(self._running("server.cli.web")))

    def fill_the_disk(self) -> None:
        with filled(self.disk):
            self.let_it_last()

    def _running(self, *words: str) -> list[psutil.Process]:
        """Waits for those that are being started again."""
        while True:
            with suppress(psutil.NoSuchProcess):
                children = [child for root in self.roots() for child in root.children()]
                alive = [child for child in children if not has_ended(child)]
                if found := [child for child in alive if set(words) <= set(child.cmdline())]:
                    return found
            time.sleep(0.1)

    def _worker(self, fault: str, queue: str) -> psutil.Process:
        """One that holds a job, if that can be had soon."""
        deadline = time.monotonic() + (SECONDS_TO_FIND_A_JOB if queue == "train" else 0)
        while True:
            names = self.rows("SELECT worker FROM jobs_job WHERE state = 'running'")
            holders = {int(pid) for (name,) in names for pid in re.findall(r"(\d+)@", name)}
            workers = self._running("workers", queue)
            if busy := [worker for worker in workers if worker.pid in holders]:
                self.hit_a_job[fault] += 1
            if busy or time.monotonic() >= deadline:
                return self.chance.choice(busy or workers)
            time.sleep(0.2)


def _to_each(family: list[psutil.Process], act: Callable[[psutil.Process], None]) -> None:
    for process in family:
        with suppress(psutil.NoSuchProcess):
            act(process)


class Clustered(Target):
    install: Cluster

    def __init__(self, folder: Path, chance: random.Random) -> None:
        super().__init__(folder, chance)
        self.install = Cluster(folder, **SETTINGS)

    def faults(self) -> list[Fault]:
        own = [self.empty_and_restart_redis, self.restart_postgres, self.take_the_store_away]
        return super().faults() + own

    def client(self, **options: Any) -> httpx.Client:
        return self.install.client(**options)

    def connect(self) -> Any:
        return psycopg.connect(self.install.environment["DATABASE_URL"], autocommit=True)

    def roots(self) -> list[psutil.Process]:
        return [each.process for each in self.install.services.values() if each.is_running]

    def fill_the_disk(self) -> None:
        super().fill_the_disk()
        self._bring_back("postgres")

    def empty_and_restart_redis(self) -> None:
        with redis.Redis.from_url(self.install.environment["REDIS_URL"]) as client:
            client.flushall()
        self._take_away("redis")

    def restart_postgres(self) -> None:
        """Half of the time in good order, and half of the time by SIGKILL."""
        if self.chance.random() < 0.5:
            self.install.services["postgres"].stop()
        self._take_away("postgres")

    def take_the_store_away(self) -> None:
        self._take_away("store")

    def _take_away(self, name: str) -> None:
        self.install.services[name].kill()
        self.let_it_last()
        self._bring_back(name)

    def _bring_back(self, name: str) -> None:
        eventually(lambda: self.install.restart_ended() or self.install.services[name].is_healthy())


class Embedded(Target):
    def __init__(self, folder: Path, chance: random.Random) -> None:
        super().__init__(folder, chance)
        self.install = Glossa(folder)
        self.install.data = self.disk / "data"
        self.install.environment |= SETTINGS | {"GLOSSA_DATA": str(self.install.data)}

    def faults(self) -> list[Fault]:
        return [*super().faults(), self.empty_the_queues, self.kill_everything]

    def client(self, **options: Any) -> httpx.Client:
        return httpx.Client(base_url=self.install.url, trust_env=False, **options)

    def connect(self) -> Any:
        return sqlite3.connect(self.install.data / "glossa.sqlite3", 60, isolation_level=None)

    def roots(self) -> list[psutil.Process]:
        return [self.install.process]

    def empty_the_queues(self) -> None:
        shutil.rmtree(self.install.data / "queues", ignore_errors=True)

    def kill_everything(self) -> None:
        kill_family(self.install.process)
        self.install.process.wait()
        self.install.serve()
