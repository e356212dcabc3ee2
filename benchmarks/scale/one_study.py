"""Seeding one study and measuring it, in a process that has not started Django yet."""

import os
import time
import traceback
from collections.abc import Sequence
from pathlib import Path

from benchmarks.scale.photos import block_photos
from server.config.bootstrap import prepare_data, start_django

PARTS = ("lists", "reading", "dashboards")

# Seconds, by a measure's name.
Results = dict[str, float]


def measure(
    environment: dict[str, str], count: int, source: Path | None, parts: Sequence[str]
) -> Results:
    for variable in ("DATABASE_URL", "REDIS_URL", "GLOSSA_STORAGE_URL", "GLOSSA_URL"):
        os.environ.pop(variable, None)
    os.environ.update(environment)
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
        try:
            for name, seconds in getattr(measures, part)():
                print(f"  {name}: {printed(seconds)}", flush=True)
                results[name] = seconds
        except Exception:  # noqa: BLE001 - the other parts still run
            traceback.print_exc()
    return results


def printed(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds >= 1 else f"{1000 * seconds:.1f} ms"
