"""Processor time of one search for near-duplicates as a study grows, in a data folder of its own.

    OPENBLAS_NUM_THREADS=1 python -m benchmarks.intake.search PHOTOS_FOLDER

The stored signatures are random mixtures of the folder's, so that they crowd as real ones do.
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from ml.imaging.decode import decode_photo
from ml.imaging.likeness import Signature, sign
from ml.imaging.quality import shrink
from server.config.bootstrap import prepare_data, start_django
from tests.installs import enter_install

SIZES = (1000, 10_000, 100_000)
BATCH = 1000
SEARCHES = 50


def measure(signatures: list[Signature]) -> None:
    from server.patients.patients import enroll
    from server.photos.duplicates import find_twins
    from server.photos.models import Band, Likeness, Photo
    from server.studies.files import read_template
    from server.studies.studies import create_study

    study = create_study("large", read_template("tongue"), None)
    patient = enroll(study, "1", None)
    real = np.array([signature.views[0] for signature in signatures[SEARCHES:]])
    mean, rng = real.mean(axis=0), np.random.default_rng(0)
    for start in range(0, max(SIZES), BATCH):
        photos = Photo.objects.bulk_create(
            Photo(study=study, patient=patient, sha256=str(number), width=1, height=1)
            for number in range(start, start + BATCH)
        )
        mixed = mean + rng.normal(0, len(real) ** -0.5, (BATCH, len(real))) @ (real - mean)
        made = [(p, Signature(view[None])) for p, view in zip(photos, mixed, strict=True)]
        Likeness.objects.bulk_create(Likeness(photo=p, signature=s.to_bytes()) for p, s in made)
        Band.objects.bulk_create(
            Band(photo_id=p.pk, study_id=study.pk, key=key) for p, s in made for key in s.keys
        )
        if start + BATCH in SIZES:
            began = time.process_time()
            found = sum(bool(find_twins(study, one)) for one in signatures[:SEARCHES])
            each = (time.process_time() - began) / SEARCHES
            print(f"{start + BATCH} photos: {1000 * each:.1f} ms a search, {found} with a twin")


if __name__ == "__main__":
    files = sorted(Path(sys.argv[1]).iterdir())
    signed = (sign(shrink(decode_photo(file.read_bytes()))) for file in files)
    with tempfile.TemporaryDirectory() as folder:
        enter_install(folder)
        start_django()
        prepare_data()
        measure([signature for signature in signed if signature])
