"""Seeding one study and measuring it, in a process that has not started Django yet."""

import time
from collections.abc import Sequence
from pathlib import Path

from benchmarks.scale.photos import block_photos
from server.config.bootstrap import prepare_data, start_django
from tests.installs import enter_install

PARTS = ("lists", "reading", "dashboards")

# Seconds, by a measure's name.
Results = dict[str, float]


def measure(
    install: tuple[str, str | None], count: int, source: Path | None, parts: Sequence[str]
) -> Results:
    enter_install(*install)
    start_django()
    prepare_data()
    from benchmarks.scale.measures import Measures
    from benchmarks.scale.seeding import seed

    start, block = time.perf_counter(), block_photos(source)
    seeded = seed(count, block, read=0.5, ahead=0.1, compared="dashboards" in parts)
    measures = Measures(seeded, block[0].opinions)
    print(f"  Seeded in {time.perf_counter() - start:.0f} s", flush=True)
    results = {}
    for part in parts:
        for name, seconds in getattr(measures, part)():
            print(f"  {name}: {printed(seconds)}", flush=True)
            results[name] = seconds
    return results


def printed(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds >= 1 else f"{1000 * seconds:.1f} ms"
