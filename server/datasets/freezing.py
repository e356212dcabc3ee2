"""Fixing what a model will learn from. A dataset holds references, and never changes."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NamedTuple

from django.db import transaction

from ml.dataset.manifest import Manifest
from server.accounts.models import User
from server.audit.models import audit
from server.datasets.census import check_labeled, take_census
from server.datasets.models import NO_TARGET, Dataset, Item
from server.datasets.targets import (
    Subject,
    as_target,
    bounding_mask,
    labeled_photos,
    pretraining_photos,
)
from server.labeling.models import Case
from server.patients.models import Split
from server.studies.models import Attribute, Question, Study

BATCH = 2000


class _Row(NamedTuple):
    photo_id: int
    patient_id: int
    group: int
    split: str
    site: str
    attributes: dict[str, Any]
    correction: tuple[float, ...] | None
    labels: dict[str, int]


def freeze(subject: Subject, by: User | None, also: Iterable[Question] = ()) -> Dataset:
    """The subject's final labels as they stand now, with those of `also` on the same photos.

    The same content and criteria give the same dataset.
    """
    study = subject.study
    census = take_census(subject)
    check_labeled(subject, census)
    held = dict.fromkeys([subject, bounding_mask(subject), *also])
    questions = [question for question in held if isinstance(question, Question)]
    attributes = list(study.attributes.all())
    manifest = Manifest(
        study=study.key,
        fingerprint="",
        questions=tuple(map(as_target, questions)),
        attributes=tuple(a.key for a in attributes),
        numeric=tuple(a.key for a in attributes if a.type == Attribute.Type.NUMBER),
        notes={"target": subject.key, "synthetic": study.synthetic},
    )
    rows, fingerprint = _rows(subject, questions, manifest)
    return _store(study, subject.key, manifest, fingerprint, rows, census.to_json(), by)


def freeze_for_pretraining(study: Study, most: int, by: User | None) -> Dataset:
    """Where there are more photos than `most`, their checksums draw the lot."""
    photos = pretraining_photos(study).order_by("sha256")[:most]
    found = list(photos.values_list("sha256", "pk", "patient", "patient__split", "patient__site"))
    rows = [_Row(pk, who, who, split, site, {}, None, {}) for _, pk, who, split, site in found]
    fingerprint = hashlib.sha256(json.dumps([study.key, found]).encode()).hexdigest()
    return _store(study, NO_TARGET, Manifest(study.key, "", ()), fingerprint, rows, {}, by)


def _store(
    study: Study,
    target: str,
    manifest: Manifest,
    fingerprint: str,
    rows: list[_Row],
    census: dict[str, Any],
    by: User | None,
) -> Dataset:
    with transaction.atomic():
        dataset, is_new = study.datasets.get_or_create(
            fingerprint=fingerprint,
            defaults={
                "target": target,
                "stored_manifest": replace(manifest, fingerprint=fingerprint).to_json(),
                "photos": len(rows),
                "test_photos": sum(row.split == Split.TEST for row in rows),
                "census": census,
                "created_by": by,
            },
        )
        if is_new:
            for start in range(0, len(rows), BATCH):
                batch = rows[start : start + BATCH]
                Item.objects.bulk_create(Item(dataset=dataset, **row._asdict()) for row in batch)
            audit(study.pk, by, "dataset.freeze", dataset=dataset.pk)
    return dataset


def _rows(
    subject: Subject, questions: list[Question], manifest: Manifest
) -> tuple[list[_Row], str]:
    """Reads ids alone, never an answer or a picture."""
    labels: dict[int, dict[str, int]] = defaultdict(dict)
    for question in questions:
        final = Case.objects.filter(question=question, label__isnull=False)
        for photo_id, label_id in final.values_list("photo_id", "label_id").iterator():
            labels[photo_id][question.key] = label_id

    digest = hashlib.sha256(json.dumps(manifest.to_json(), sort_keys=True).encode())
    rows = []
    photos = labeled_photos(subject).order_by("pk")
    for sha256, pk, patient, split, site, attributes in photos.values_list(
        "sha256", "pk", "patient", "patient__split", "patient__site", "patient__attributes"
    ).iterator():
        # A label that became final between the two queries waits for the next dataset.
        if isinstance(subject, Attribute) or subject.key in labels[pk]:
            values = {key: _plain(value) for key, value in attributes.items()}
            rows.append(_Row(pk, patient, patient, split, site, values, None, labels[pk]))
            digest.update(json.dumps([sha256, *rows[-1]], sort_keys=True).encode())
    return rows, digest.hexdigest()


def _plain(value: str | float) -> str | float:
    """As an option, 1.0 must be the same as 1."""
    return int(value) if isinstance(value, float) and value.is_integer() else value
