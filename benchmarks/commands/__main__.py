"""How long a person waits at the command line, and a reader while a model trains.

python -m benchmarks.commands [start] [training] [tour] [--small 400] [--large 10000]

The training part needs the default recipe's pretrained weights.
"""

import argparse
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

from benchmarks.commands.install import Install
from benchmarks.commands.targets import reading_while_training, starting
from benchmarks.commands.tour import tour

PARTS = ("start", "training", "tour")
SHARE_READ = 0.3


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=PARTS, metavar="|".join(PARTS))
    parser.add_argument("--small", type=int, default=400, help="photos, a multiple of 40")
    parser.add_argument("--large", type=int, default=10_000, help="the same, or 0 for none")
    parser.add_argument("--seconds", type=float, default=40, help="of reading beside the training")
    parser.add_argument("--times", type=int, default=7, help="that each start is timed")
    parser.add_argument("--only", default="", help="the tour's commands that hold this text")
    given = parser.parse_args()
    if unknown := set(given.parts) - set(PARTS):
        parser.error(f"there is no part {min(unknown)}")
    with tempfile.TemporaryDirectory(prefix="glossa-commands-") as folder:
        measure(Path(folder), given)


def measure(folder: Path, given: argparse.Namespace) -> None:
    @cache
    def seeded(photos: int) -> Install:
        return Install(folder / str(photos)).seed(photos, SHARE_READ)

    def copy_of_small() -> Install:
        copy = Install(shutil.copytree(seeded(given.small).folder, folder / "copy"))
        copy.tokens = seeded(given.small).tokens
        return copy

    targets = []
    for part, rows in (
        ("start", lambda: starting(seeded(given.small), given.times)),
        ("training", lambda: reading_while_training(copy_of_small(), given.seconds)),
    ):
        for row in rows() if part in given.parts else ():
            print(*row.cells, flush=True)
            targets.append(row.cells)

    sizes = [size for size in (given.small, given.large) if size and "tour" in given.parts]
    waits = defaultdict(list)
    for size in sizes:
        for command, cost in tour(seeded(size), given.only):
            print(f"{size:,} photos: {command}: {cost}", flush=True)
            waits[command].append(str(cost))

    print_table(["Measure", "Figures", "Result", "Target", ""], targets)
    print_table(
        ["Command: wall time (processor time)", *(f"{size:,} photos" for size in sizes)],
        [[command, *costs] for command, costs in waits.items()],
    )


def print_table(head: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    if rows := list(rows):
        print(
            "", *(f"| {' | '.join(row)} |" for row in [head, ["---"] * len(head), *rows]), sep="\n"
        )


if __name__ == "__main__":
    main()
