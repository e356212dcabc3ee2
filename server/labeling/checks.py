"""What an answer must satisfy to be stored, whoever gives it."""

from ml.answers import Answer, Box, Boxes, CannotAssess, Choice, Kind, Mask
from ml.messages import Refusal
from server.photos.models import Photo
from server.studies.models import Question

MOST_BOXES = 100
MOST_RUNS = 1_000_000
LONGEST_REASON = 500
# Percentages and other tools' rounding put a box that touches the edge a hair beyond it.
EDGE_SLACK = 0.01
_KINDS = {Mask: Kind.MASK, Boxes: Kind.BOXES, Choice: Kind.CHOICE}


def check_answer(question: Question, photo: Photo, answer: Answer) -> None:
    """A retired option passes: it may stand in an old table, or in an answer sent late."""
    key = question.key
    if isinstance(answer, CannotAssess):
        if len(answer.reason) > LONGEST_REASON or "\0" in answer.reason:
            raise Refusal(
                "{key} takes text of at most {most} characters.", key=key, most=LONGEST_REASON
            )
    elif _KINDS[type(answer)] != question.kind:
        raise Refusal('{key} takes an answer of the kind "{kind}".', key=key, kind=question.kind)
    elif isinstance(answer, Mask):
        _check_mask(key, photo, answer)
    elif isinstance(answer, Boxes):
        if len(answer.boxes) > MOST_BOXES:
            raise Refusal("{key} takes at most {most} boxes.", key=key, most=MOST_BOXES)
        for box in answer.boxes:
            _check_box(key, photo, box)
    elif answer.option not in (options := [option.key for option in question.options]):
        raise Refusal(
            '{key}: "{value}" is not one of its options: {options}.',
            key=key,
            value=answer.option,
            options=", ".join(options),
        )


def _check_mask(key: str, photo: Photo, mask: Mask) -> None:
    if (mask.width, mask.height) != (photo.width, photo.height):
        raise Refusal(
            "{key}: the mask is {got} pixels, but the upright photo is {wanted}.",
            key=key,
            got=f"{mask.width}×{mask.height}",
            wanted=f"{photo.width}×{photo.height}",
        )
    runs = mask.runs
    if len(runs) > MOST_RUNS:
        raise Refusal("{key}: the mask has over {most} runs of pixels.", key=key, most=MOST_RUNS)
    if sum(runs) != mask.width * mask.height or runs[0] < 0 or min(runs[1:], default=1) < 1:
        raise Refusal(
            "{key}: the mask's runs must add up to its pixels, and only the first may be zero.",
            key=key,
        )


def _check_box(key: str, photo: Photo, box: Box) -> None:
    shown = f"x={box.x:g}, y={box.y:g}, width={box.width:g}, height={box.height:g}"
    if not (box.width >= 1 and box.height >= 1):
        raise Refusal(
            "{key}: the box {box} is under one pixel wide or high. Give sizes in pixels.",
            key=key,
            box=shown,
        )
    if not (
        -EDGE_SLACK <= box.x <= photo.width - box.width + EDGE_SLACK
        and -EDGE_SLACK <= box.y <= photo.height - box.height + EDGE_SLACK
    ):
        raise Refusal(
            "{key}: the box {box} lies off the photo, which is {size} pixels.",
            key=key,
            box=shown,
            size=f"{photo.width}×{photo.height}",
        )


def check_confidence(confidence: float) -> None:
    if not 0 <= confidence <= 1:
        raise Refusal("A confidence lies between 0 and 1. Correct it, or leave it empty.")
