"""How much two drawings overlap. Each pair is worked out once: loading masks is the slow part."""

from contextlib import suppress

import numpy as np
from django.db import IntegrityError, transaction

from ml.agreement.bootstrap import Floats, Ints
from ml.agreement.drawings import Overlap, compare
from ml.answers import Answer, Kind, from_json
from server.labeling.dashboard.sources import as_array
from server.labeling.models import Comparison, Label, Reading
from server.studies.models import Question

BATCH = 300
# Up to so many pairs are looked up by their readings, and more among all of the question's.
FEW = 5000

_COLUMNS = {Reading: "other_id", Label: "label_id"}
_STORED = np.dtype([("reading", int), ("other", int), *((name, float) for name in Overlap._fields)])


def overlaps(
    question: Question, readings: Ints, table: type[Reading | Label], others: Ints
) -> Floats:
    """An `Overlap` a row, of each reading with a row of `table`. NaN after an erasure just now."""
    found = np.full((len(readings), len(Overlap._fields)), np.nan)
    if not len(readings):
        return found
    rule, column = question.rule, _COLUMNS[table]
    threshold = rule.min_dice if question.kind == Kind.MASK else rule.min_iou
    kept = Comparison.objects.filter(threshold=threshold).exclude(**{column: None})
    if len(readings) <= FEW:
        kept = kept.filter(reading__in=readings.tolist())
    else:
        kept = kept.filter(question=question)
    stored = as_array(kept.values_list("reading", column, *Overlap._fields), _STORED)
    base = max(others.max(), stored["other"].max(initial=0)) + 1
    _, asked, known = np.intersect1d(
        readings * base + others, stored["reading"] * base + stored["other"], return_indices=True
    )
    found[asked] = np.column_stack([stored[name][known] for name in Overlap._fields])

    missing = np.flatnonzero(np.isnan(found[:, 0]))
    # Pairs that share a drawing meet in one batch, which loads it once.
    missing = missing[np.argsort(others[missing], kind="stable")]
    for start in range(0, len(missing), BATCH):
        rows = missing[start : start + BATCH]
        firsts, seconds = readings[rows].tolist(), others[rows].tolist()
        own, theirs, fresh = _answers(Reading, set(firsts)), _answers(table, set(seconds)), []
        for row, reading, other in zip(rows, firsts, seconds, strict=True):
            if reading in own and other in theirs:
                found[row] = overlap = compare(rule, own[reading], theirs[other])
                ids = {"question_id": question.pk, "reading_id": reading, column: other}
                fresh.append(Comparison(**ids, threshold=threshold, **overlap._asdict()))
        _keep(question, fresh)
    return found


def _answers(table: type[Reading | Label], ids: set[int]) -> dict[int, Answer]:
    rows = table.objects.filter(pk__in=ids).values_list("pk", "answer")
    return {pk: from_json(answer) for pk, answer in rows}


def _keep(question: Question, comparisons: list[Comparison]) -> None:
    # An erasure holds the study's lock. After one, the next look keeps what is left of the batch.
    with suppress(IntegrityError), transaction.atomic():
        question.study.lock()
        Comparison.objects.bulk_create(comparisons, ignore_conflicts=True)
