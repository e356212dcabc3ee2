"""Add a large study to the database that GLOSSA_DATA and DATABASE_URL name, and print its tokens.

python -m benchmarks.scale.seed --photos 10000 [--read 0.5] [--source SET]
"""

import argparse
import json
from pathlib import Path

from benchmarks.scale.photos import block_photos
from server.config.bootstrap import prepare_data, start_django


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--photos", type=int, default=1000)
    parser.add_argument("--read", type=float, default=0.5, help="the share that three have read")
    parser.add_argument("--source", type=Path, help="a folder with photos/ and masks/")
    parser.add_argument("--own-files", action="store_true", help="true digests, not hard links")
    parser.add_argument("--study", default="large")
    given = parser.parse_args()
    start_django()
    prepare_data()
    from benchmarks.scale.seeding import seed

    seeded = seed(
        given.photos,
        block_photos(given.source),
        read=given.read,
        own_files=given.own_files,
        key=given.study,
    )
    print(json.dumps({"study": given.study, "password": seeded.password, "tokens": seeded.tokens}))


if __name__ == "__main__":
    main()
