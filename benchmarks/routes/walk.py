"""One size, in the installation that the environment names. It prints a line of JSON for each row.

python -m benchmarks.routes.walk PHOTOS SECONDS REGEX CLOCK
"""

import json
import re
import sys
import time
from collections.abc import Callable
from dataclasses import asdict

from benchmarks.routes.timing import Timing, measure
from benchmarks.scale.photos import block_photos
from server.config.bootstrap import prepare_data, start_django

# These compare every reading, and must not use up the time of the others.
LAST = "/agreement|/effect"


def main(photos: int, seconds: float, only: str, clock: Callable[[], float]) -> None:
    start_django()
    prepare_data()
    from benchmarks.routes.calls import every_call
    from benchmarks.routes.scene import Scene
    from benchmarks.scale.seeding import seed

    block = block_photos()
    scene = Scene(seed(photos, block, key=f"study-{photos}"), block[0])
    ends = clock() + seconds
    for name, call in sorted(every_call(scene), key=lambda row: bool(re.search(LAST, row[0]))):
        if not re.search(only, name):
            continue
        if isinstance(call, str):
            timing = Timing(name, fault=call)
        elif clock() > ends:
            timing = Timing(name, fault="the time for this size was up")
        else:
            timing = measure(name, call, clock)
        print(json.dumps(asdict(timing)), flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]), float(sys.argv[2]), sys.argv[3], getattr(time, sys.argv[4]))
