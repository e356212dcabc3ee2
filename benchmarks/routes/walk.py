"""One size, in the installation that the environment names. It prints a line of JSON for each row.

python -m benchmarks.routes.walk PHOTOS REGEX CLOCK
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


def main(photos: int, only: str, clock: Callable[[], float]) -> None:
    start_django()
    prepare_data()
    from benchmarks.routes.calls import every_call
    from benchmarks.routes.scene import Scene
    from benchmarks.scale.seeding import seed

    block = block_photos()
    scene = Scene(seed(photos, block, key=f"study-{photos}"), block[0])
    for name, call in every_call(scene):
        if not re.search(only, name):
            continue
        timing = Timing(name, excuse=call) if isinstance(call, str) else measure(name, call, clock)
        print(json.dumps(asdict(timing)), flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2], getattr(time, sys.argv[3]))
