"""How much slower next, submit, lists and dashboards are in a large study than in a small one.

python -m benchmarks.scale [--photos 1000 100000] [--database sqlite] [--part lists] [--source SET]

Three physicians have read half of the photos, and the first of them a further tenth. A worker has
compared the drawings. Each study has a process and a database of its own. Figures are medians of
wall time, and one that takes over 0.8 s is a single call.
"""

import argparse
import multiprocessing
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks.installs import OWN_CLUSTER, empty_install
from benchmarks.scale.one_study import PARTS, Results, measure, printed

DATABASES = {"PostgreSQL": OWN_CLUSTER, "SQLite": None}
MOST_SLOWER = 1.5


def run(database: str, count: int, given: argparse.Namespace) -> Results:
    print(f"{database}, {count:,} photos", flush=True)
    spawning = multiprocessing.get_context("spawn")
    with empty_install(DATABASES[database]) as install, ProcessPoolExecutor(1, spawning) as process:
        return process.submit(measure, install, count, given.source, given.part or PARTS).result()


def table(sizes: list[int], results: dict[str, list[Results]]) -> Iterator[str]:
    yield f"| Measure | Database | {sizes[0]:,} photos | {sizes[1]:,} | Ratio | Target | |"
    yield "| --- " * 7 + "|"
    for database, (small, large) in results.items():
        for name in small:
            first, second = small[name], large[name]
            verdict = "met" if second <= MOST_SLOWER * first else "missed"
            cells = [name, database, printed(first), printed(second), f"{second / first:.2f}"]
            yield f"| {' | '.join([*cells, f'at most {MOST_SLOWER}', verdict])} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--photos", type=int, nargs=2, default=[1000, 100_000])
    parser.add_argument("--database", choices=[name.lower() for name in DATABASES])
    parser.add_argument("--part", choices=PARTS, action="append")
    parser.add_argument("--source", type=Path, help="a folder with photos/ and masks/")
    given = parser.parse_args()
    results = {
        database: [run(database, count, given) for count in given.photos]
        for database in DATABASES
        if given.database in (None, database.lower())
    }
    print("", *table(given.photos, results), sep="\n")


if __name__ == "__main__":
    main()
