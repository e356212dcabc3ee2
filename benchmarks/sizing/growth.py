"""The bytes that a photo, a reading and an audit event add to the files and to the database.

python -m benchmarks.sizing.growth SET [--postgres] [--photos 400]

SET is a folder with photos/ and masks/. Each photo is its own patient, and is asked one mask and
one choice. Readings go through the API, so they bring their assignments, seats and audit events.
"""

import argparse
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from benchmarks.installs import OWN_CLUSTER, empty_install
from server.config.bootstrap import prepare_data, start_django
from tests.installs import enter_install

QUESTIONS = """
[questions.tongue]
kind = "mask"

[questions.color]
kind = "choice"
options = ["pale", "red"]
rule = "2 of 3"
"""
# The first rows of a table pay for pages that later ones fill.
WARM_UP = 50


def measure(source: Path, count: int) -> None:
    from django.db import transaction
    from django.db.models import Avg, F

    from ml.answers import Mask, to_json
    from ml.imaging.masks import decode_mask
    from server.audit.models import Event, audit
    from server.config.storage import store
    from server.exchange.importer import Importer
    from server.exchange.photo_import import import_photos
    from server.exchange.photo_plan import Origin
    from server.exchange.sources import source_of_path
    from server.labeling.models import Assignment
    from server.operations.disks import database_bytes
    from server.patients.consent import Statement
    from server.patients.models import Purpose
    from tests.server.clinic import Clinic, choice

    clinic = Clinic(file=QUESTIONS)
    annotator, physicians = clinic.person("ann", "annotator"), clinic.people(2, "physician")

    def add_a_photo(number: int) -> None:
        origin = Origin(consent=Statement(list(Purpose), "Form 1"))
        import_photos(Importer(clinic.study), [source_of_path(paths[number])], origin)

    def read_a_mask(number: int) -> None:
        assignment = annotator.next()
        name = Assignment.objects.get(key=assignment["id"]).photo.name
        inside = decode_mask((source / "masks" / name).with_suffix(".png").read_bytes())
        annotator.answer(assignment, tongue=to_json(Mask.from_array(inside)))

    def read_a_choice(number: int) -> None:
        physician = physicians[number % 2]
        physician.get(f"assignments/{(held := physician.next())['id']}/picture", size="screen")
        physician.answer(held, color=choice("red"))

    def look(number: int) -> None:
        with transaction.atomic():
            audit(clinic.study.pk, annotator.user, "photo.view", photo=number)

    def grow(name: str, add: Callable[[int], object], times: int) -> None:
        for number in range(WARM_UP):
            add(number)
        before = database_bytes(), Event.objects.count(), time.process_time()
        for number in range(WARM_UP, times):
            add(number)
        after = database_bytes(), Event.objects.count(), time.process_time()
        size, events, seconds = (
            (b - a) / (times - WARM_UP) for a, b in zip(before, after, strict=True)
        )
        print(f"{name:16}{size:7.0f} bytes, with {events:.1f} events; {1000 * seconds:.0f} CPU ms")

    paths = sorted((source / "photos").iterdir())[:count]
    print(f"An empty database: {database_bytes()} bytes")
    grow("photo", add_a_photo, len(paths))
    grow("mask reading", read_a_mask, len(paths))
    grow("choice reading", read_a_choice, 2 * len(paths))
    grow("audit event", look, 10 * len(paths))

    means = clinic.study.photos.aggregate(rows=Avg("height"), pixels=Avg(F("width") * F("height")))
    print(f"{len(paths)} photos, on average {means['pixels']:.0f} pixels, {means['rows']:.0f} rows")
    files: Counter[str] = Counter()
    for file in store.starting_with(""):
        files[file.name.partition(".")[2]] += file.size
    for kind, size in sorted(files.items()):
        print(f"{kind:16}{size / len(paths):7.0f} bytes")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path, metavar="SET")
    parser.add_argument("--postgres", action="store_true")
    parser.add_argument("--photos", type=int, default=400)
    given = parser.parse_args()
    with empty_install(OWN_CLUSTER if given.postgres else None) as install:
        enter_install(*install)
        start_django()
        prepare_data()
        measure(given.source, given.photos)


if __name__ == "__main__":
    main()
