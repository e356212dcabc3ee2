"""A seeded installation on SQLite, used through its commands as its owner would."""

import json
import os
import sqlite3
import subprocess
import sys
from contextlib import AbstractContextManager, closing
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter
from typing import Any, Self

from benchmarks.peer.client import Failure
from benchmarks.peer.processes import Tree, running

STUDY = "study"
GLOSSA = (sys.executable, "-m", "server.cli")
# All else is left behind: what names a real installation, and what limits threads or bytecode.
_KEPT = ("PATH", "HOME", "HF_ENDPOINT", "HF_HOME", "HF_HUB_OFFLINE", "GLOSSA_WEIGHTS", "PYTHONPATH")


@dataclass(frozen=True, slots=True)
class Cost:
    """In seconds. The processor's time includes that of every child process."""

    wall: float
    processor: float

    def __str__(self) -> str:
        return f"{self.wall:.2f} s ({self.processor:.2f})"


class Stopwatch:
    def __init__(self) -> None:
        self._wall, self._processor = perf_counter(), sum(os.times()[2:4])

    def read(self) -> Cost:
        return Cost(perf_counter() - self._wall, sum(os.times()[2:4]) - self._processor)


class Install:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.environment = {name: os.environ[name] for name in _KEPT if name in os.environ}
        self.environment["GLOSSA_DATA"] = str(folder / "data")
        self.tokens: dict[str, str] = {}
        folder.mkdir(parents=True, exist_ok=True)

    def seed(self, photos: int, read: float) -> Self:
        options = ("--photos", photos, "--read", read, "--study", STUDY, "--own-files")
        printed = self.run(sys.executable, "-m", "benchmarks.scale.seed", *options)
        self.tokens = json.loads(printed)["tokens"]
        return self

    def run(self, *command: object, stdin: bytes = b"") -> bytes:
        words = list(map(str, command))
        done = subprocess.run(words, env=self.environment, input=stdin, capture_output=True)
        if done.returncode:
            raise Failure(f"{' '.join(words)} failed: {done.stderr.decode()[-2000:]}")
        return done.stdout

    def time(self, *command: object, stdin: bytes = b"") -> Cost:
        watch = Stopwatch()
        self.run(*command, stdin=stdin)
        return watch.read()

    def running(self, *arguments: object, **options: Any) -> AbstractContextManager[Tree]:
        log = self.folder / "log"
        return running([*GLOSSA, *arguments], log, env=self.environment, **options)

    def value(self, query: str) -> Any:
        """Asked past Glossa, so that looking costs it nothing. None if there is no row."""
        with closing(sqlite3.connect(self.folder / "data" / "glossa.sqlite3")) as database:
            return next(database.execute(query), [None])[0]
