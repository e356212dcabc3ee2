"""Breaks an installation again and again while people work on it, and checks that nothing is lost.

python -m benchmarks.faults.drill cluster|embedded [--faults 100] [--seed 0]

It needs Linux, and the programs that .ci/run installs. Filling the disk needs the right to mount.
"""

import argparse
import json
import random
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from rich.console import Console
from rich.table import Table

from benchmarks.faults import checks
from benchmarks.faults.disk import is_small_disk, small_disk
from benchmarks.faults.faults import Clustered, Embedded, Fault, Target
from benchmarks.faults.people import Coordinator, Diary, Person, Reader, Researcher
from tests.processes import eventually

TARGETS = {"cluster": Clustered, "embedded": Embedded}
SECONDS_TO_RECOVER = 90
SECONDS_TO_FINISH = 240


@dataclass
class Result:
    diary: Diary = field(default_factory=Diary)
    # By fault, the seconds from its end to the next confirmed reading.
    recoveries: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    hit_a_job: Counter[str] = field(default_factory=Counter)
    figures: dict[str, object] = field(default_factory=dict)
    violations: list[str] = field(default_factory=list)


def drill(kind: str, folder: Path, faults: int | None, seed: int = 0) -> Result:
    """With `faults` None, each fault strikes once. `folder` must be open to PostgreSQL's user."""
    result = Result()
    with small_disk(folder / "disk"):
        target = TARGETS[kind](folder, random.Random(seed))
        try:
            target.install.serve()
            checks.watch_jobs(target)
            people = _open_the_study(target, result.diary)
            began = time.monotonic()
            _strike(target, faults or len(target.faults()), result)
            result.figures["Seconds of faults"] = round(time.monotonic() - began)
            _wind_down(target, people, result.diary)
            result.violations = list(checks.violations(target, result.diary))
            result.hit_a_job = target.hit_a_job
            result.figures |= _figures(target, result.diary)
        finally:
            result.diary.closing.set()
            result.diary.abandoned.set()
            target.install.stop()
    return result


def _open_the_study(target: Target, diary: Diary) -> list[Person]:
    command = [sys.executable, "-m", "benchmarks.faults.study"]
    tokens = json.loads(subprocess.check_output(command, env=target.install.environment))
    kinds = {"coordinator": Coordinator, "researcher": Researcher}
    people = []
    for name, token in tokens.items():
        client = target.client(timeout=30, headers={"Authorization": f"Bearer {token}"})
        people.append(person := kinds.get(name, Reader)(name, client, diary))
        if isinstance(person, Researcher):
            person.start_the_first_run()
        person.start()
    return people


def _strike(target: Target, count: int, result: Result) -> None:
    readings = result.diary.readings
    eventually(lambda: readings)
    for number, fault in enumerate(islice(_shuffled(target), count), 1):
        fault()
        ended, before = time.monotonic(), len(readings)
        eventually(lambda: len(readings) > before, SECONDS_TO_RECOVER)  # noqa: B023
        result.recoveries[fault.__name__].append(waited := time.monotonic() - ended)
        print(f"{number:4} {fault.__name__:24} {waited:4.1f} s", file=sys.stderr)
        time.sleep(target.chance.uniform(0, 0.5))


def _shuffled(target: Target) -> Iterator[Fault]:
    while True:
        yield from target.chance.sample(faults := target.faults(), len(faults))


def _wind_down(target: Target, people: list[Person], diary: Diary) -> None:
    """Whatever is unfinished when patience ends is for the checks to tell."""
    diary.closing.set()
    deadline = time.monotonic() + SECONDS_TO_FINISH
    for person in people:
        person.join(max(0, deadline - time.monotonic()))
    (researcher,) = (person for person in people if isinstance(person, Researcher))
    unfinished = "SELECT 1 FROM jobs_job WHERE state IN ('queued', 'running')"
    while time.monotonic() < deadline and (not researcher.tend() or target.rows(unfinished)):
        time.sleep(1)


def _figures(target: Target, diary: Diary) -> dict[str, object]:
    ((attempts,),) = target.rows("SELECT sum(attempt) FROM jobs_job")
    return {
        "Readings confirmed": len(diary.readings),
        "Photos confirmed": len(diary.photos),
        "Patients erased": len(diary.erased),
        "Requests sent again": dict(Counter(diary.turned_away)),
        "Jobs": dict(target.rows("SELECT state, count(*) FROM jobs_job GROUP BY state")),
        "Attempts at them": attempts,
        "Runs": len(target.rows("SELECT id FROM evaluations_run")),
        "Files that wait for the sweeper": len(target.rows("SELECT id FROM jobs_pendingfile")),
        "Runs resumed by hand": len(diary.resumed),
        "The disk could be filled": is_small_disk(target.disk),
    }


def report(result: Result) -> None:
    table = Table("Fault", "Times", "Hit a job", "Next reading: median", "longest", box=None)
    for name, waits in sorted(result.recoveries.items()):
        times = (f"{statistics.median(waits):.1f} s", f"{max(waits):.1f} s")
        table.add_row(name, str(len(waits)), str(result.hit_a_job.get(name, "")), *times)
    Console().print(table)
    for name, figure in result.figures.items():
        print(f"{name}: {figure}")
    print(*result.violations, f"Violations: {len(result.violations)}", sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=TARGETS)
    parser.add_argument("--faults", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    # The services and the disk must go when the drill is stopped, too.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    (folder := Path(tempfile.mkdtemp(prefix="glossa-drill-"))).chmod(0o711)
    print(f"The services' logs are in {folder}", file=sys.stderr)
    report(result := drill(given.kind, folder, given.faults, given.seed))
    sys.exit(bool(result.violations))


if __name__ == "__main__":
    main()
