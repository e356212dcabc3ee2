"""Processor time and peak memory of backup, verify and restore, on SQLite and a folder.

python -m benchmarks.backup.sizes SET [--photos 1000 10000]

SET is a folder with photos/ and masks/. Its photos are used again and again, each time for a new
patient, with one mask reading and two choice readings. It needs a POSIX system.
"""

import argparse
import multiprocessing
import os
import subprocess
import sys
import tempfile
from itertools import cycle, islice
from pathlib import Path

from server.config.bootstrap import prepare_data, start_django

DISTINCT = 50


def build(source: Path, count: int) -> None:
    start_django()
    prepare_data()
    from django.core.files.base import ContentFile
    from django.core.files.storage import default_storage
    from django.db import transaction

    from ml.answers import Choice, Mask
    from ml.imaging.masks import decode_mask
    from server.labeling.cases import admit
    from server.labeling.imported import import_reading, reader_named
    from server.patients.consent import Statement, record_consent
    from server.patients.models import Purpose
    from server.patients.patients import enroll
    from server.photos.models import Photo
    from server.photos.pictures import ORIGINAL, fingerprint, prepare
    from tests.server.clinic import Clinic

    clinic, readers = Clinic(), [reader_named(name) for name in ("first", "second")]
    paths = sorted((source / "photos").iterdir())[:DISTINCT]
    masks = [(source / "masks" / path.name).with_suffix(".png").read_bytes() for path in paths]
    models = [
        (prepare(path.read_bytes()), Mask.from_array(decode_mask(mask)))
        for path, mask in zip(paths, masks, strict=True)
    ]
    with transaction.atomic():
        for number, (prepared, mask) in enumerate(islice(cycle(models), count)):
            patient = enroll(clinic.study, str(number), None, attributes={"age": number % 90})
            record_consent(patient, Statement(list(Purpose), "Form 1"), None)
            files = {name: content + b"%d" % number for name, content in prepared.files.items()}
            hashes = {name: fingerprint(content) for name, content in files.items()}
            photo = Photo(
                study=clinic.study,
                patient=patient,
                sha256=hashes.pop(ORIGINAL),
                picture_hashes=hashes,
                width=prepared.width,
                height=prepared.height,
            )
            for name, content in files.items():
                default_storage.save(photo.file(name), ContentFile(content))
            admit(photo, None)
            import_reading(clinic.case(photo, "tongue").pk, readers[0], mask)
            for reader in readers:
                import_reading(clinic.case(photo).pk, reader, Choice("red"))


def measure(data: Path, *arguments: object) -> None:
    command = [sys.executable, "-m", "server.cli", *map(str, arguments)]
    quiet = subprocess.DEVNULL
    with subprocess.Popen(
        command, env=os.environ | {"GLOSSA_DATA": str(data)}, stdout=quiet, stderr=quiet
    ) as process:
        _, status, used = os.wait4(process.pid, 0)
    assert status == 0, command
    seconds, megabytes = used.ru_utime + used.ru_stime, used.ru_maxrss / 1024
    print(f"  {arguments[0]!s:8}{seconds:6.1f} CPU s{megabytes:6.0f} MB", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path, metavar="SET")
    parser.add_argument("--photos", type=int, nargs="+", default=[1000, 10_000])
    given = parser.parse_args()
    for name in ("DATABASE_URL", "REDIS_URL", "GLOSSA_STORAGE_URL"):
        os.environ.pop(name, None)
    for count in given.photos:
        with tempfile.TemporaryDirectory() as folder:
            data, file = Path(folder, "data"), Path(folder, "backup.glossa")
            os.environ["GLOSSA_DATA"] = str(data)
            # A child's peak memory counts its parent's, so this process stays small.
            with multiprocessing.Pool(1) as pool:
                pool.apply(build, (given.source, count))
            print(f"{count} photos", flush=True)
            measure(data, "backup", file)
            measure(data, "verify")
            measure(Path(folder, "restored"), "restore", file)
            print(f"  The backup has {file.stat().st_size / 1e6:.0f} MB.")


if __name__ == "__main__":
    main()
