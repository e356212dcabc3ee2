"""Keeping each photo's features, so that the queue, training and proposals work them out once."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from importlib.metadata import version

import numpy as np
from django.db import IntegrityError
from django.db.models import QuerySet
from safetensors.numpy import load, save

from ml.answers import Mask
from ml.dataset.samples import Description, Example, Sample
from server.labeling.models import Case
from server.patients.models import Purpose
from server.photos.models import usable
from server.selection.models import Features

RELEASE = version("glossa")
UNREADABLE = "unreadable"


@dataclass(frozen=True, slots=True)
class StoredShelf:
    """An `ml` Shelf for samples named by photo id. `region` is the key of their `within` mask."""

    region: str | None

    def fetch(
        self, sample: Sample, maker: str, make: Callable[[], Description | None]
    ) -> Description | None:
        mask = _digest(sample.within)
        if kept := self._rows(maker, [int(sample.photo)]).filter(mask=mask).first():
            return None if kept.content is None else load(bytes(kept.content))
        description = make()
        self.put(sample, maker, description)
        return description

    def hold(self, sample: Sample) -> Sample:
        return replace(sample, shelf=self)

    def hold_all(self, examples: Iterable[Example]) -> list[Example]:
        return [Example(self.hold(each.sample), each.label) for each in examples]

    def put(self, sample: Sample, maker: str, description: Description | None) -> None:
        arrays = {name: np.ascontiguousarray(row) for name, row in (description or {}).items()}
        content = save(arrays) if arrays else None
        self._write(int(sample.photo), maker, _digest(sample.within), content)

    def give_up(self, photo_id: int, maker: str) -> None:
        """Note that the photo's file cannot be read, so that it is not tried at every pass."""
        self._write(photo_id, maker, UNREADABLE, None)

    def lacking(self, maker: str, photo_ids: Sequence[int], *, can_mask: bool) -> list[int]:
        """Those with no features, or for which there is now a better mask.

        A mask model is better than none, and a final mask than either. A newer model is not worth
        the work.
        """
        final = Case.objects.filter(
            photo__in=photo_ids, question__key=self.region or "", label__isnull=False
        )
        drawn_at = dict(final.values_list("photo_id", "label__created_at"))
        rows = self._rows(maker, photo_ids).values_list("photo_id", "mask", "made_at")
        current = {
            photo
            for photo, mask, made_at in rows
            if (mask or not can_mask) and made_at >= drawn_at.get(photo, made_at)
        }
        return [photo for photo in photo_ids if photo not in current]

    def load(self, maker: str, photo_ids: Sequence[int]) -> dict[int, Description]:
        """Whatever there is for those of the photos that consent to training now."""
        rows = self._rows(maker, photo_ids).filter(usable(Purpose.TRAIN, "photo__"))
        contents = rows.values_list("photo_id", "content").iterator()
        return {photo: load(bytes(content)) for photo, content in contents if content is not None}

    def _rows(self, maker: str, photo_ids: Sequence[int]) -> QuerySet[Features]:
        return Features.objects.filter(
            photo__in=photo_ids, maker=maker, region=self.region or "", release=RELEASE
        )

    def _write(self, photo_id: int, maker: str, mask: str, content: bytes | None) -> None:
        # The photo may have been erased meanwhile, and then nothing of it is to be kept.
        with suppress(IntegrityError):
            Features.objects.update_or_create(
                photo_id=photo_id,
                maker=maker,
                region=self.region or "",
                defaults={"mask": mask, "release": RELEASE, "content": content},
            )


def _digest(mask: Mask | None) -> str:
    return hashlib.sha256(np.array(mask.runs, "<i8").tobytes()).hexdigest() if mask else ""
