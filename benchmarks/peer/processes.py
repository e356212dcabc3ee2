"""The servers' processes, and what they use of the machine."""

import re
import shutil
import signal
import subprocess
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from time import monotonic, sleep
from typing import Any, TypeVar

import psutil
import psycopg

from benchmarks.installs import postgres_programs
from benchmarks.peer.client import Failure
from scripts.postgres import USER
from tests.processes import free_port

MIB = 2**20
_PATIENCE_SECONDS = 120
_Value = TypeVar("_Value")


@dataclass(frozen=True, slots=True)
class Tree:
    """A process with all its descendants."""

    root: psutil.Popen

    def cpu_seconds(self) -> float:
        """Those that have ended count too: a database has a process for each connection."""
        return sum(self._each(lambda process: sum(process.cpu_times()[:4])))

    def proportional_mib(self) -> float:
        """Their PSS. A library counts in full even if another program, such as this, has it too."""
        parts = defaultdict(list)
        for part in chain.from_iterable(self._each(psutil.Process.memory_maps)):
            parts[part.path].append(part)
        sizes = (
            max(sum(part.pss for part in same), *(part.rss for part in same))
            for same in parts.values()
        )
        return sum(sizes) / MIB

    def forget_peaks(self) -> None:
        list(self._each(lambda process: Path(f"/proc/{process.pid}/clear_refs").write_text("5")))

    def peak_mib(self) -> float:
        """The most that any one of them has held at a time, as the kernel kept count."""

        def peak(process: psutil.Process) -> float:
            status = Path(f"/proc/{process.pid}/status").read_text()
            return max(map(int, re.findall(r"VmHWM:\s*(\d+) kB", status)), default=0) / 1024

        return max(self._each(peak))

    def wait_until(self, ready: Callable[[], object], *early: type[Exception]) -> None:
        """Until `ready` raises none of the errors that mean "too early"."""
        deadline = monotonic() + _PATIENCE_SECONDS
        while self.root.poll() is None and monotonic() < deadline:
            with suppress(*early):
                ready()
                return
            sleep(0.01)
        raise Failure(f"{self.root.args} did not start. Its log is in the work folder.")

    def _each(self, measure: Callable[[psutil.Process], _Value]) -> Iterator[_Value]:
        for process in [self.root, *self.root.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess, FileNotFoundError):
                yield measure(process)


@contextmanager
def running(
    command: Sequence[object], log: Path, stop: int = signal.SIGTERM, **options: Any
) -> Iterator[Tree]:
    with log.open("ab") as output:
        root = psutil.Popen(list(map(str, command)), stdout=output, stderr=output, **options)
    try:
        yield Tree(root)
    finally:
        if root.poll() is None:
            root.send_signal(stop)
        root.wait()


@dataclass(frozen=True, slots=True)
class Cluster:
    port: int
    processes: Tree

    def url(self, database: str) -> str:
        return f"postgres://glossa@127.0.0.1:{self.port}/{database}"

    def execute(self, statement: str, database: str = "postgres") -> None:
        with psycopg.connect(self.url(database), autocommit=True) as connection:
            connection.execute(statement)

    def create(self, database: str, template: str = "template1") -> None:
        self.drop(database)
        self.execute(f"CREATE DATABASE {database} TEMPLATE {template} STRATEGY FILE_COPY")

    def drop(self, database: str) -> None:
        self.execute(f"DROP DATABASE IF EXISTS {database} WITH (FORCE)")

    def settle(self, database: str) -> None:
        """Do now what the cluster would do by itself after a bulk load, while it is being timed."""
        self.execute("VACUUM ANALYZE", database)
        self.execute("CHECKPOINT")


@contextmanager
def cluster(folder: Path) -> Iterator[Cluster]:
    """Its folder is kept for the next run."""
    programs = postgres_programs()
    if not folder.exists():
        folder.mkdir()
        if USER:
            shutil.chown(folder, USER)
        settings = ["--username=glossa", "--auth=trust", "--encoding=UTF8", "--no-locale"]
        initialize = [programs / "initdb", *settings, folder]
        subprocess.run(initialize, cwd=folder, user=USER, stdout=subprocess.DEVNULL, check=True)
    port = free_port()
    command = [programs / "postgres", "-D", folder, "-h", "127.0.0.1", "-p", port, "-k", ""]
    log = folder.with_suffix(".log")
    with running(command, log, signal.SIGINT, cwd=folder, user=USER) as processes:
        started = Cluster(port, processes)
        processes.wait_until(lambda: started.execute("SELECT 1"), psycopg.OperationalError)
        yield started
