"""Processor time of the dashboard on a large synthetic study, in a data folder of its own.

    OPENBLAS_NUM_THREADS=1 python -m benchmarks.agreement.dashboard [--photos 100000]

Five readers share the photos, two to a photo. A tenth of the photos also get two masks.
"""

import argparse
import datetime
import os
import random
import tempfile
import time
from typing import Any

import numpy as np

from ml.answers import Choice, Mask, to_json
from server.config.bootstrap import prepare_data, start_django

STUDY = b"""
[questions.color]
kind = "choice"
options = ["pale", "red", "purple"]
[questions.mask]
kind = "mask"
rule = "2 of 3"
"""


def build(count: int) -> Any:
    from server.accounts.users import create_user
    from server.labeling.cases import open_cases
    from server.labeling.models import Case, Label, Reading, Seat
    from server.patients.models import Patient
    from server.photos.models import Photo
    from server.studies.files import read_study_file
    from server.studies.members import add_roles
    from server.studies.studies import create_study

    study = create_study("large", read_study_file("study.toml", STUDY), None)
    readers = [create_user(f"reader-{number}", None) for number in range(5)]
    for reader in readers:
        add_roles(study, reader, ["physician", "annotator"], None)
    patients = Patient.objects.bulk_create(
        Patient(study=study, code=n, split="train", label_until=datetime.date.max)
        for n in range(count)
    )
    photos = Photo.objects.bulk_create(
        Photo(study=study, patient=p, name=p.code, sha256=p.code, width=768, height=576)
        for p in patients
    )
    open_cases([photo.pk for photo in photos], study.questions.all())
    y, x = np.ogrid[:576, :768]
    masks = [Mask.from_array((x - 350 - n) ** 2 + (y - 288) ** 2 < 200**2) for n in range(99)]
    choices = [Choice(option) for option in ("pale", "pale", "red", "purple")]
    for key, pool, share in ("color", choices, count), ("mask", masks, count // 10):
        stored = [to_json(answer) for answer in pool]
        cases = list(Case.objects.filter(question__key=key)[:share])
        finals = [random.choice(stored) for _ in cases]
        labels = Label.objects.bulk_create(
            Label(case=case, answer=final, choice=final.get("choice", ""))
            for case, final in zip(cases, finals, strict=True)
        )
        for case, label in zip(cases, labels, strict=True):
            case.label, case.status, case.votes, case.wanted = label, "final", 2, 0
        Case.objects.bulk_create(
            cases,
            update_conflicts=True,
            unique_fields=["id"],
            update_fields=["label", "status", "votes", "wanted"],
        )
        usual = {"round": 1, "capacity": 3, "revision": 1, "unconditional": True}
        seats = Seat.objects.bulk_create(
            Seat(case=case, reader=reader, number=number, **usual)
            for case in cases
            for number, reader in enumerate(random.sample(readers, 2))
        )
        answers = (
            final if random.random() < 0.8 else random.choice(stored)
            for final in finals
            for _ in range(2)
        )
        Reading.objects.bulk_create(
            Reading(seat=seat, revision=1, seconds=random.uniform(2, 9), answer=answer)
            for seat, answer in zip(seats, answers, strict=True)
        )
    return study


def measure(study: Any) -> None:
    from server.labeling.dashboard.agreement import basis, question_agreement
    from server.labeling.dashboard.opinion import second_opinion
    from server.labeling.dashboard.progress import progress
    from server.labeling.dashboard.readers import reader_quality
    from server.labeling.dashboard.scope import Scope

    for question in study.questions.all():
        for part in progress, basis, question_agreement, reader_quality, second_opinion:
            start = time.process_time()
            part(Scope(question, None))
            print(f"{question.key:8}{part.__name__:20}{time.process_time() - start:6.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--photos", type=int, default=100_000)
    photos = parser.parse_args().photos
    random.seed(0)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        os.environ["GLOSSA_DATA"] = folder
        os.environ.pop("DATABASE_URL", None)
        start_django()
        prepare_data()
        measure(build(photos))


if __name__ == "__main__":
    main()
