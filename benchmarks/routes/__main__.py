"""Time every route of the API, and the workers' periodic checks, in a small and a large study.

python -m benchmarks.routes [--photos 1000 100000] [--only REGEX] [--postgres [URL]]
"""

import argparse
import json
import subprocess
import sys

from benchmarks.installs import OWN_CLUSTER, empty_install
from benchmarks.routes.timing import Timing
from tests.installs import environment_of

WAIT = 1.0
"""Seconds. Up to this, a person's train of thought is not broken."""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--photos", type=int, nargs="+", default=[1000, 100_000])
    parser.add_argument("--only", default="", help="a regular expression for the rows to time")
    parser.add_argument("--rows", type=int, help="show only so many of the slowest")
    parser.add_argument(
        "--postgres", nargs="?", const=OWN_CLUSTER, metavar="URL", help="each size adds a study"
    )
    parser.add_argument("--cpu", action="store_true", help="CPU time: for SQLite on a busy machine")
    given = parser.parse_args()
    options = [given.only, "process_time" if given.cpu else "perf_counter"]
    by_size = {}
    for photos in given.photos:
        with empty_install(given.postgres) as install:
            by_size[photos] = _walk(photos, options, environment_of(*install))
    _print_table(by_size, given.rows)
    return any(timing.fault for found in by_size.values() for timing in found.values())


def _walk(photos: int, options: list[str], environment: dict[str, str]) -> dict[str, Timing]:
    command = [sys.executable, "-m", "benchmarks.routes.walk", str(photos), *options]
    found = {}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as walk:
        for line in walk.stdout or ():
            timing = Timing(**json.loads(line))
            found[timing.name] = timing
            print(f"{photos:>7} {timing.name}: {timing.untimed or _cell(timing)}", file=sys.stderr)
    if walk.returncode:
        found["the rest"] = Timing("the rest", fault="the walk failed, as shown above")
    return found


def _cell(timing: Timing | None) -> str:
    if timing is None or timing.untimed:
        return "-"
    return f"{1000 * timing.best:.0f} ms, {timing.queries} queries"


def _print_table(by_size: dict[int, dict[str, Timing]], most: int | None) -> None:
    small, large = by_size[min(by_size)], by_size[max(by_size)]
    timed = sorted((each for each in large.values() if not each.untimed), key=lambda t: -t.first)
    sizes = " | ".join(f"{photos:,} photos" for photos in by_size)
    print(f"| Route | {sizes} | Ratio | First call, large | Under {WAIT:g} s |")
    print("| --- " * (len(by_size) + 4) + "|")
    for timing in timed[:most]:
        cells = " | ".join(_cell(found.get(timing.name)) for found in by_size.values())
        base = small.get(timing.name)
        ratio = f"{timing.best / base.best:.1f}" if base and not base.untimed else "-"
        verdict = "met" if timing.first < WAIT else "missed"
        print(f"| `{timing.name}` | {cells} | {ratio} | {1000 * timing.first:.0f} ms | {verdict} |")
    print(f"\nUnder {WAIT:g} s: {sum(each.first < WAIT for each in timed)} of {len(timed)}.")
    if untimed := [each for each in large.values() if each.untimed]:
        print("\nNot timed:\n")
        print(*(f"- `{each.name}`: {each.untimed}" for each in untimed), sep="\n")


if __name__ == "__main__":
    sys.exit(main())
