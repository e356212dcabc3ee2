"""A mask model's answers, in place of the final masks that a run's photos lack."""

from collections.abc import Iterator
from dataclasses import replace

from ml import answers
from ml.dataset.write import Entry
from server.datasets.models import ItemQuerySet
from server.evaluations.models import Run


def unmasked(run: Run) -> ItemQuerySet:
    """The items that need a stand-in, whether or not they have one yet."""
    items = run.dataset.items.all()
    return items.exclude(labels__has_key=run.masked_by.target) if run.masked_by else items.none()


def awaiting(run: Run) -> ItemQuerySet:
    if run.masked_by is None:
        return unmasked(run)
    return unmasked(run).exclude(photo__in=run.masked_by.stand_ins.values("photo"))


def with_stand_ins(run: Run, entries: Iterator[Entry]) -> Iterator[Entry]:
    model = run.masked_by
    for entry in entries:
        if model is None or model.target in entry.labels:
            yield entry
        else:
            mask = answers.from_json(model.stand_ins.get(photo=int(entry.photo)).answer)
            yield replace(entry, labels={**entry.labels, model.target: mask})
