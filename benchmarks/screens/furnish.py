"""Fill the data folder with a study that has one of everything, and print what screens need.

python -m benchmarks.screens.furnish PHOTOS
"""

import json
import sys

from benchmarks.scale.photos import block_photos
from server.config.bootstrap import prepare_data, start_django


def main() -> None:
    start_django()
    prepare_data()
    from benchmarks.routes.scene import READER, STAFFER, Scene
    from benchmarks.scale.seeding import seed
    from server.labeling.models import Status

    block = block_photos()
    scene = Scene(seed(int(sys.argv[1]), block), block[0])
    dispute = scene.study.cases.filter(question__key="tongue", status=Status.DISPUTED)[0]
    ids = scene.ids | {"dispute": dispute.pk}
    print(json.dumps({"staff": STAFFER, "reader": READER, "password": scene.password, "ids": ids}))


if __name__ == "__main__":
    main()
