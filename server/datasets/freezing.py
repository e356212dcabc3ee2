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
from server.datasets.eligibility import criteria_of
from server.datasets.models import NO_TARGET, Dataset, Item
from server.datasets.provenance import provenance_of
from server.datasets.targets import (
    Subject,
    as_target,
    bounding_mask,
    labeled_photos,
    pretraining_photos,
)
from server.devices.corrections import corrections_of
from server.labeling.models import Case
from server.patients.models import Split
from server.photos.duplicates import patient_groups
from server.studies.criteria import CriterionSerializer
from server.studies.models import Attribute, Question, Study

BATCH = 2000


class Row(NamedTuple):
    photo_id: int
    patient_id: int
    group: str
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
    rows = current_rows(subject, questions)
    fingerprint = _fingerprint(study, manifest, rows)
    if same := study.datasets.filter(fingerprint=fingerprint).first():
        return same
    manifest = replace(manifest, provenance=provenance_of(subject, questions))
    return _store(study, subject.key, manifest, fingerprint, rows, census.to_json(), by)


def freeze_for_pretraining(study: Study, most: int, by: User | None) -> Dataset:
    """Where there are more photos than `most`, their checksums draw the lot."""
    photos = pretraining_photos(study).order_by("sha256")[:most]
    found = list(photos.values_list("sha256", "pk", "patient", "patient__split", "patient__site"))
    rows = [Row(pk, who, "", split, site, {}, None, {}) for _, pk, who, split, site in found]
    fingerprint = hashlib.sha256(json.dumps([study.key, found]).encode()).hexdigest()
    return _store(study, NO_TARGET, Manifest(study.key, "", ()), fingerprint, rows, {}, by)


def _store(
    study: Study,
    target: str,
    manifest: Manifest,
    fingerprint: str,
    rows: list[Row],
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


def current_rows(subject: Subject, questions: Iterable[Question]) -> list[Row]:
    """What a dataset would hold now. Reads ids alone, never an answer or a picture."""
    labels: dict[int, dict[str, int]] = defaultdict(dict)
    for question in questions:
        final = Case.objects.filter(question=question, label__isnull=False)
        for photo_id, label_id in final.values_list("photo_id", "label_id").iterator():
            labels[photo_id][question.key] = label_id

    groups, corrections = patient_groups(subject.study_id), corrections_of(subject.study)
    rows = []
    photos = labeled_photos(subject).order_by("pk")
    for pk, device, patient, split, site, attributes in photos.values_list(
        "pk", "device", "patient", "patient__split", "patient__site", "patient__attributes"
    ).iterator():
        # A label that became final between the two queries waits for the next dataset.
        if isinstance(subject, Attribute) or subject.key in labels[pk]:
            values = {key: plain(value) for key, value in attributes.items()}
            group, correction = str(groups.get(patient, "")), corrections.get(device)
            rows.append(Row(pk, patient, group, split, site, values, correction, labels[pk]))
    return rows


def stored_rows(dataset: Dataset) -> list[Row]:
    return list(map(Row._make, dataset.items.values_list(*Row._fields).iterator()))


def _fingerprint(study: Study, manifest: Manifest, rows: list[Row]) -> str:
    criteria = CriterionSerializer(criteria_of(study), many=True).data
    digest = hashlib.sha256(json.dumps([manifest.to_json(), criteria], sort_keys=True).encode())
    checksums = dict(study.photos.values_list("pk", "sha256").iterator())
    for row in rows:
        digest.update(json.dumps([checksums.get(row.photo_id), *row], sort_keys=True).encode())
    return digest.hexdigest()


def plain(value: str | float) -> str | float:
    """As an option, 1.0 must be the same as 1."""
    return int(value) if isinstance(value, float) and value.is_integer() else value
