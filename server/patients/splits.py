"""Each patient's permanent place in train, validation or test."""

import random
from collections.abc import Iterable
from dataclasses import dataclass

from django.db.models import QuerySet

from ml.dataset.manifest import Split
from ml.messages import Message
from server.accounts.models import User
from server.audit.models import audit
from server.config.prepared import prepared
from server.config.statements import save
from server.patients.models import Patient, SplitBlock
from server.studies.models import Study

# Blocks keep the shares at 65/15/20 in a small study too, where independent draws would not.
BLOCK = (Split.TRAIN,) * 13 + (Split.VALIDATION,) * 3 + (Split.TEST,) * 4
_NAMES = {
    Split.TRAIN: Message("the train patients"),
    Split.VALIDATION: Message("the validation patients"),
    Split.TEST: Message("the test patients"),
}


@dataclass(frozen=True, slots=True)
class Move:
    patient: int
    code: str
    before: Split
    after: Split

    def in_words(self) -> Message:
        return Message(
            "The patient {code} moves from {before} to {after}, for good.",
            code=self.code,
            before=_NAMES[self.before],
            after=_NAMES[self.after],
        )


def draw_split(study: Study) -> Split:
    """The caller holds the study's lock."""
    (block,) = _block(study.pk) or [SplitBlock.objects.create(study=study)]
    block.remaining = block.remaining or random.sample(BLOCK, len(BLOCK))
    split = Split(block.remaining.pop())
    save(block, "remaining")
    return split


@prepared
def _block(study: int) -> QuerySet[SplitBlock]:
    return SplitBlock.objects.filter(study=study)


def nearest_to_train(splits: Iterable[str]) -> Split:
    return min(map(Split, splits), key=list(Split).index)


def move_toward_train(patient: Patient, split: Split, by: User | None) -> Move | None:
    """The one way in which a split changes. The caller holds the study's lock."""
    before = Split(patient.split)
    if nearest_to_train([before, split]) is before:
        return None
    patient.split, patient.external = split, False
    patient.save(update_fields=["split", "external"])
    audit(patient.study_id, by, "patient.split", patient=patient.pk)
    return Move(patient.pk, patient.code, before, split)
