"""Time every route of the API, and the workers' periodic checks, in a small and a large study.

python -m benchmarks.routes [--photos 1000 100000] [--only REGEX] [--postgres [URL]]
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from benchmarks.routes.timing import Timing

WAIT = 1.0
"""Seconds. Up to this, a person's train of thought is not broken."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--photos", type=int, nargs="+", default=[1000, 100_000])
    parser.add_argument("--only", default="", help="a regular expression for the rows to time")
    parser.add_argument("--seconds", type=float, default=110, help="for the calls at each size")
    parser.add_argument("--rows", type=int, help="show only so many of the slowest")
    parser.add_argument(
        "--postgres", nargs="?", const="", metavar="URL", help="of an empty database, or none"
    )
    parser.add_argument("--cpu", action="store_true", help="CPU time: for SQLite on a busy machine")
    given = parser.parse_args()
    options = [str(given.seconds), given.only, "process_time" if given.cpu else "perf_counter"]
    by_size = {}
    for photos in given.photos:
        with _installation(given.postgres) as environment:
            by_size[photos] = _walk(photos, options, environment)
    _print_table(by_size, given.rows)


@contextmanager
def _installation(postgres: str | None) -> Iterator[dict[str, str]]:
    """The environment of an empty one. On a given database, each size adds a study."""
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="glossa-routes-"))
        own = ("GLOSSA_", "DATABASE_URL", "REDIS_URL")
        environment = {name: text for name, text in os.environ.items() if not name.startswith(own)}
        environment["GLOSSA_DATA"] = str(Path(folder) / "data")
        if postgres == "":
            from scripts.postgres import cluster, find_programs

            programs = find_programs() or sys.exit("PostgreSQL is not installed.")
            postgres = stack.enter_context(cluster(programs))
        yield environment | ({"DATABASE_URL": postgres} if postgres else {})


def _walk(photos: int, options: list[str], environment: dict[str, str]) -> dict[str, Timing]:
    command = [sys.executable, "-m", "benchmarks.routes.walk", str(photos), *options]
    found = {}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as walk:
        for line in walk.stdout or ():
            timing = Timing(**json.loads(line))
            found[timing.name] = timing
            print(f"{photos:>7} {timing.name}: {timing.fault or _cell(timing)}", file=sys.stderr)
    if walk.returncode:
        found["the rest"] = Timing("the rest", fault="the walk failed, as shown above")
    return found


def _cell(timing: Timing | None) -> str:
    if timing is None or timing.fault:
        return "-"
    return f"{1000 * timing.best:.0f} ms, {timing.queries} queries"


def _print_table(by_size: dict[int, dict[str, Timing]], most: int | None) -> None:
    small, large = by_size[min(by_size)], by_size[max(by_size)]
    timed = sorted((each for each in large.values() if not each.fault), key=lambda t: -t.first)
    sizes = " | ".join(f"{photos:,} photos" for photos in by_size)
    print(f"| Route | {sizes} | Ratio | First call, large | Under {WAIT:g} s |")
    print("| --- " * (len(by_size) + 4) + "|")
    for timing in timed[:most]:
        cells = " | ".join(_cell(found.get(timing.name)) for found in by_size.values())
        base = small.get(timing.name)
        ratio = f"{timing.best / base.best:.1f}" if base and not base.fault else "-"
        verdict = "met" if timing.first < WAIT else "missed"
        print(f"| `{timing.name}` | {cells} | {ratio} | {1000 * timing.first:.0f} ms | {verdict} |")
    print(f"\nUnder {WAIT:g} s: {sum(each.first < WAIT for each in timed)} of {len(timed)}.")
    if untimed := [each for each in large.values() if each.fault]:
        print("\nNot timed:\n")
        print(*(f"- `{each.name}`: {each.fault}" for each in untimed), sep="\n")


if __name__ == "__main__":
    main()
