"""A dataset's photos and labels, for `ml` and for people. Consent is asked at each use."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from django.db.models import Exists, OuterRef

from ml import answers
from ml.answers import Answer, CannotAssess, Choice, Mask
from ml.dataset.manifest import Split, Target
from ml.dataset.samples import Example, Sample
from ml.dataset.write import Entry, write_dataset
from ml.messages import Message, Refusal
from ml.progress import Progress
from server.datasets.models import Dataset, Item, ItemQuerySet
from server.datasets.targets import Subject
from server.labeling.blinding import has_hidden_case, hidden_from
from server.labeling.models import Label
from server.patients.models import Purpose
from server.photos.pictures import original
from server.studies.models import Member, Question

BATCH = 200


class ConsentEnded(Refusal):
    """Work on a dataset must stop, because it holds a patient who no longer consents,
    or a photo that may no longer be used."""


@dataclass(frozen=True, slots=True)
class Labeled:
    item: Item
    answers: dict[str, Answer]

    def example(self, target: Target) -> Example:
        label = self.answers.get(target.key) or Choice(str(self.item.attributes[target.key]))
        assert not isinstance(label, CannotAssess)
        return Example(self.sample(target), label)

    def sample(self, target: Target) -> Sample:
        """Its photo is read only when a model asks for it."""
        item, within = self.item, self.answers.get(target.within or "")
        attributes = {key: value for key, value in item.attributes.items() if key != target.key}
        return Sample(
            str(item.photo_id),
            partial(original, item.photo),
            str(item.patient_id),
            within if isinstance(within, Mask) else None,
            attributes,
            site=item.site,
            correction=item.color_correction,
            group=item.group,
        )


def check_consent(dataset: Dataset) -> None:
    if dataset.withdrawn_photos():
        raise ConsentEnded(
            "A patient of dataset {dataset} no longer consents to training.", dataset=dataset.pk
        )


def check_whole(dataset: Dataset) -> None:
    """With a photo missing, it would not be the dataset that its fingerprint names."""
    if dataset.items.consented_to(Purpose.TRAIN).count() < dataset.photos:
        check_consent(dataset)
        raise ConsentEnded(
            "A photo of dataset {dataset} has been excluded or held back since it was frozen.",
            dataset=dataset.pk,
        )


def with_answers(items: Iterable[Item]) -> list[Labeled]:
    items = list(items)
    ids = [pk for item in items for pk in item.labels.values()]
    stored = dict(Label.objects.filter(pk__in=ids).values_list("pk", "answer"))
    return [
        Labeled(item, {key: answers.from_json(stored[pk]) for key, pk in item.labels.items()})
        for item in items
    ]


def consented(items: ItemQuerySet) -> Iterator[Labeled]:
    """Those of one dataset's items that a worker may use, with a batch in memory at a time."""
    ordered = items.consented_to(Purpose.TRAIN).select_related("photo").order_by("photo_id")
    last = 0
    while batch := with_answers(ordered.filter(photo_id__gt=last)[:BATCH]):
        yield from batch
        last = batch[-1].item.photo_id


def write_folder(dataset: Dataset, folder: Path, progress: Progress) -> None:
    """Write the folder that `ml` trains on. It holds the originals, so it is for workers alone."""
    write_dataset(folder, dataset.manifest, entries(dataset, progress))


def entries(dataset: Dataset, progress: Progress) -> Iterator[Entry]:
    for done, labeled in enumerate(consented(dataset.items.all())):
        step = Message("Photo {number} of {count}", number=done + 1, count=dataset.photos)
        progress.advance(done / dataset.photos, step)
        item = labeled.item
        yield Entry(
            photo=str(item.photo_id),
            suffix=".original",
            content=original(item.photo),
            patient=str(item.patient_id),
            split=Split(item.split),
            site=item.site,
            attributes=item.attributes,
            labels=labeled.answers,
            correction=item.color_correction,
            group=item.group,
        )
    check_whole(dataset)


def shown_to(viewer: Member | None, subject: Subject, items: ItemQuerySet) -> ItemQuerySet:
    """The items whose label for the subject the viewer may see."""
    if isinstance(subject, Question):
        hidden = subject.cases.filter(hidden_from(viewer), photo=OuterRef("photo"))
        unblinded = items.exclude(Exists(hidden))
    else:
        patient = OuterRef("photo__patient")
        unblinded = items.exclude(has_hidden_case(viewer, photo__patient=patient))
    return unblinded.consented_to(Purpose.TRAIN).consented_to(Purpose.LABEL)


def wholly_shown_to(viewer: Member, subject: Subject, items: ItemQuerySet) -> ItemQuerySet:
    """The items of which the viewer may see every label, and the split."""
    hidden = has_hidden_case(viewer, photo=OuterRef("photo"))
    return shown_to(viewer, subject, items).exclude(hidden)
