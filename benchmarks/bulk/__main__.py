"""Imports, exports, freezing, proposing and backups at two sizes, and intake beside bare work.

python -m benchmarks.bulk [--source SET] [--photos 1000] [--only PART ...] [--postgres]

Work on rows alone has `--photos` photos, and work on files a fifth of that; then each has ten times
as many. SET has photos/ and masks/; without one, the tongues are drawn. It needs Linux.
"""

import argparse
import sys
import tempfile
import traceback
from pathlib import Path

from benchmarks.bulk.parts import PARTS, Bench
from benchmarks.bulk.table import Table
from benchmarks.installs import OWN_CLUSTER, database


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--source", type=Path, metavar="SET")
    parser.add_argument("--photos", type=int, default=1000, help="a multiple of 200")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--postgres", nargs="?", const=OWN_CLUSTER, metavar="URL", help="or SQLite")
    given = parser.parse_args()
    table, failed = Table(), []
    with database(given.postgres) as server:
        for name in given.only:
            with tempfile.TemporaryDirectory(prefix="glossa-bulk-") as folder:
                try:
                    PARTS[name](Bench(Path(folder), given.source, server, table), given.photos)
                except Exception:  # noqa: BLE001
                    traceback.print_exc()
                    failed.append(name)
    print(f"\n{table.markdown()}", *(f"\nFailed: {name}" for name in failed))
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
