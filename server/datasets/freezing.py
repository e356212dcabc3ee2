"""Fixing what a model will learn from. A dataset holds references, and never changes."""

import hashlib
import json
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import islice
from tempfile import SpooledTemporaryFile
from typing import Any, NamedTuple

from django.db import IntegrityError, transaction
from django.db.models import OuterRef, Subquery

from ml.dataset.manifest import Manifest, Split
from server.accounts.models import User
from server.audit.models import audit
from server.datasets.census import check_labeled, take_census
from server.datasets.eligibility import criteria_of
from server.datasets.models import NO_TARGET, Dataset, Item
from server.datasets.provenance import provenance_of
from server.datasets.targets import (
    Subject,
    as_target,
    bounding_question,
    held_photos,
    pretraining_photos,
)
from server.devices.corrections import corrections_of
from server.labeling.models import Case
from server.photos.duplicates import patient_groups
from server.studies.criteria import CriterionSerializer
from server.studies.models import Attribute, Question, Study

BATCH = 500
MOST_BYTES_IN_MEMORY = 2**20


class Row(NamedTuple):
    photo_id: int
    patient_id: int
    group: str
    split: str
    site: str
    attributes: dict[str, Any]
    correction: tuple[float, ...] | None
    labels: dict[str, int]


def freeze(
    subject: Subject,
    by: User | None,
    also: Collection[Question] = (),
    sparse: Collection[Question] = (),
) -> Dataset:
    """The subject's final labels as they stand now, with those of `also` on the same photos.

    Photos outside the test split that have a label for a `sparse` question are held as well.
    The same content and criteria give the same dataset.
    """
    try:
        return _freeze(subject, by, also, sparse)
    except IntegrityError:
        # An erasure took a photo away after its row was read.
        return _freeze(subject, by, also, sparse)


def _freeze(
    subject: Subject, by: User | None, also: Collection[Question], sparse: Collection[Question]
) -> Dataset:
    study = subject.study
    census = take_census(subject)
    check_labeled(subject, census)
    held = dict.fromkeys([subject, bounding_question(subject), *also, *sparse])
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
    criteria = CriterionSerializer(criteria_of(study), many=True).data
    rows = _checked_rows(subject, questions, sparse)
    with _set_aside([manifest.to_json(), criteria], rows) as draft:
        if same := study.datasets.filter(fingerprint=draft.fingerprint).first():
            return same
        manifest = replace(manifest, provenance=provenance_of(subject, questions, sparse))
        return _store(study, subject.key, manifest, draft, census.to_json(), by)


def freeze_for_pretraining(study: Study, most: int, by: User | None) -> Dataset:
    """Where there are more photos than `most`, their checksums draw the lot."""
    photos = pretraining_photos(study).order_by("sha256")[:most]
    found = photos.values_list("sha256", "pk", "patient", "patient__split", "patient__site")
    rows = (
        (sha256, Row(pk, patient, "", split, site, {}, None, {}))
        for sha256, pk, patient, split, site in found.iterator()
    )
    with _set_aside(study.key, rows) as draft:
        return _store(study, NO_TARGET, Manifest(study.key, "", ()), draft, {}, by)


@dataclass(frozen=True, slots=True)
class _Draft:
    fingerprint: str
    splits: Counter[str]
    rows: Iterator[Row]


@contextmanager
def _set_aside(head: object, rows: Iterable[tuple[str, Row]]) -> Iterator[_Draft]:
    """The rows wait on disk until their fingerprint says whether the dataset is a new one."""
    digest = hashlib.sha256(json.dumps(head, sort_keys=True).encode())
    splits: Counter[str] = Counter()
    with SpooledTemporaryFile(MOST_BYTES_IN_MEMORY) as file:
        for checksum, row in rows:
            file.write(line := json.dumps(row, sort_keys=True).encode() + b"\n")
            digest.update(checksum.encode() + line)
            splits[row.split] += 1
        file.seek(0)
        yield _Draft(digest.hexdigest(), splits, (Row(*json.loads(line)) for line in file))


def _store(
    study: Study,
    target: str,
    manifest: Manifest,
    draft: _Draft,
    census: dict[str, Any],
    by: User | None,
) -> Dataset:
    with transaction.atomic():
        dataset, is_new = study.datasets.get_or_create(
            fingerprint=draft.fingerprint,
            defaults={
                "target": target,
                "stored_manifest": replace(manifest, fingerprint=draft.fingerprint).to_json(),
                "photos": draft.splits.total(),
                "test_photos": draft.splits[Split.TEST],
                "census": census,
                "created_by": by,
            },
        )
        if is_new:
            while batch := list(islice(draft.rows, BATCH)):
                Item.objects.bulk_create(Item(dataset=dataset, **row._asdict()) for row in batch)
            audit(study.pk, by, "dataset.freeze", dataset=dataset.pk)
    return dataset


def current_rows(
    subject: Subject, questions: Iterable[Question], sparse: Collection[Question] = ()
) -> list[Row]:
    """What a dataset would hold now. Reads ids alone, never an answer or a picture."""
    return [row for _, row in _checked_rows(subject, questions, sparse)]


def _checked_rows(
    subject: Subject, questions: Iterable[Question], sparse: Collection[Question]
) -> Iterator[tuple[str, Row]]:
    """Each with its photo's checksum. One query gives them, so they are of one moment."""
    groups, corrections = patient_groups(subject.study_id), corrections_of(subject.study)
    own = Case.objects.filter(photo=OuterRef("pk"))
    final = {q.key: Subquery(own.filter(question=q).values("label")) for q in (*questions, *sparse)}
    found = (
        held_photos(subject, sparse)
        .order_by("pk")
        .values_list(
            *("sha256", "pk", "device", "patient"),
            *("patient__split", "patient__site", "patient__attributes"),
            *final.values(),
        )
    )
    for sha256, pk, device, patient, split, site, attributes, *ids in found.iterator():
        values = {key: plain(value) for key, value in attributes.items()}
        labels = {key: label for key, label in zip(final, ids, strict=True) if label}
        group, correction = str(groups.get(patient, "")), corrections.get(device)
        yield sha256, Row(pk, patient, group, split, site, values, correction, labels)


def stored_rows(dataset: Dataset) -> list[Row]:
    return list(map(Row._make, dataset.items.values_list(*Row._fields).iterator()))


def plain(value: str | float) -> str | float:
    """As an option, 1.0 must be the same as 1."""
    return int(value) if isinstance(value, float) and value.is_integer() else value
