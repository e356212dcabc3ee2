"""Each patient's permanent place in train, validation or test."""

import random

from server.patients.models import Split, SplitBlock
from server.studies.models import Study

# Blocks keep the shares at 65/15/20 in a small study too, where independent draws would not.
BLOCK = (Split.TRAIN,) * 13 + (Split.VALIDATION,) * 3 + (Split.TEST,) * 4


def draw_split(study: Study) -> Split:
    """The caller holds the study's lock."""
    block, _ = SplitBlock.objects.get_or_create(study=study)
    block.remaining = block.remaining or random.sample(BLOCK, len(BLOCK))
    split = Split(block.remaining.pop())
    block.save(update_fields=["remaining"])
    return split
