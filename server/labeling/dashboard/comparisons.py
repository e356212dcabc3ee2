"""How much two drawings overlap. Each pair is worked out once: loading masks is the slow part."""

from collections.abc import Sequence
from contextlib import suppress

from django.db import IntegrityError, transaction

from ml.agreement.drawings import Overlap, compare
from ml.answers import Answer, Kind, from_json
from server.labeling.models import Comparison, Label, Reading
from server.studies.models import Question

BATCH = 300

Pair = tuple[int, int]


def between_readings(question: Question, pairs: Sequence[Pair]) -> dict[Pair, Overlap]:
    """By the ids of two readings."""
    return _overlaps(question, pairs, "other_id", Reading)


def against_labels(question: Question, pairs: Sequence[Pair]) -> dict[Pair, Overlap]:
    """By the ids of a reading and a label."""
    return _overlaps(question, pairs, "label_id", Label)


def _overlaps(
    question: Question, pairs: Sequence[Pair], column: str, table: type[Reading | Label]
) -> dict[Pair, Overlap]:
    """A pair is absent if its patient has just been erased."""
    if not pairs:
        return {}
    rule = question.rule
    threshold = rule.min_dice if question.kind == Kind.MASK else rule.min_iou
    key = {"question_id": question.pk, "threshold": threshold}
    stored = Comparison.objects.filter(**key).exclude(**{column: None})
    if len(pairs) <= BATCH:
        stored = stored.filter(reading__in=[reading for reading, _ in pairs])
    rows = stored.values_list("reading", column, *Overlap._fields)
    known = {row[:2]: Overlap._make(row[2:]) for row in rows}
    missing = [pair for pair in pairs if pair not in known]
    for start in range(0, len(missing), BATCH):
        batch = missing[start : start + BATCH]
        own = _answers(Reading, {reading for reading, _ in batch})
        others = _answers(table, {other for _, other in batch})
        found = {
            (reading, other): compare(rule, own[reading], others[other])
            for reading, other in batch
            if reading in own and other in others
        }
        known |= found
        _keep(
            question,
            [
                Comparison(reading_id=reading, **{column: other}, **key, **overlap._asdict())
                for (reading, other), overlap in found.items()
            ],
        )
    return known


def _answers(table: type[Reading | Label], ids: set[int]) -> dict[int, Answer]:
    rows = table.objects.filter(pk__in=ids).values_list("pk", "answer")
    return {pk: from_json(answer) for pk, answer in rows}


def _keep(question: Question, comparisons: list[Comparison]) -> None:
    # An erasure holds the study's lock. After one, the next look keeps what is left of the batch.
    with suppress(IntegrityError), transaction.atomic():
        question.study.lock()
        Comparison.objects.bulk_create(comparisons, ignore_conflicts=True)
