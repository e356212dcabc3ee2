"""From SAM's four coarse candidates to the one mask that the person meant."""

import cv2
import numpy as np
from numpy.typing import NDArray

from ml.agreement.overlap import box_iou
from ml.answers import Box, Mask
from ml.clicks.decoder import Decoder, Mark, Meaning
from ml.clicks.embedding import GRID, Floats
from ml.clicks.prompt import Click, Prompt

Region = NDArray[np.bool_]

# The logit of a cell that is surely inside, and the least that a clicked one gets.
SURE = 6.0
CLICKED = 1.5
# Distances, as shares of the mask's size. A click pulls the border from PULL away. One that lies
# APART from the mask means another thing, and one DEEP in it means that only a part was wanted.
PULL = 0.1
APART = 0.5
DEEP = 0.2
# Islands and holes under this share of the mask's area are noise.
SPECK = 0.05
# Beside SAM's own score and filling out the box, each from 0 to 1: what a candidate gains by
# resembling the mask so far, and what it loses by each click that it overrules.
CONTINUITY = 0.3
DISOBEDIENCE = 0.7

NO_HINT = np.zeros((GRID, GRID), np.float32)


def mask_for(decoder: Decoder, embedding: bytes, prompt: Prompt) -> Mask:
    """A click changes only the piece that it lands on, so it spoils nothing done elsewhere."""
    width, height = prompt.mask.width, prompt.mask.height
    marks = _marks(prompt)
    if not prompt.clicks:
        return Mask.from_array(_enlarged(_best(decoder, embedding, marks, NO_HINT), width, height))
    present = prompt.mask.to_array()
    best = _best(decoder, embedding, *_in_context(marks, _as_logits(present)))
    wanted = _enlarged(_pulled(best, marks[-1]), width, height)
    return Mask.from_array(_merged(present, wanted, prompt.clicks[-1]))


def _marks(prompt: Prompt) -> list[Mark]:
    points = [(each.x, each.y, Meaning(each.inside)) for each in prompt.clicks]
    if box := prompt.box:
        corner = (box.x + box.width, box.y + box.height, Meaning.BOTTOM_RIGHT)
        points = [(box.x, box.y, Meaning.TOP_LEFT), corner, *points]
    across, down = GRID / prompt.mask.width, GRID / prompt.mask.height
    return [Mark(x * across, y * down, meaning) for x, y, meaning in points]


def _in_context(marks: list[Mark], present: Floats) -> tuple[list[Mark], Floats]:
    """The marks and the hint that put the last click to SAM."""
    *earlier, click = marks
    region, given = present > 0, {mark.meaning for mark in earlier}
    size = np.count_nonzero(region) ** 0.5
    if _distance(click, region) > APART * size:
        return [click], NO_HINT
    narrows = Meaning.INSIDE in given and _distance(click, ~region) > DEEP * size
    if Meaning.TOP_LEFT in given or narrows:
        return marks, present
    # With no box to hold it, a touch at the border can send SAM to a part of the thing.
    return [*_corners(region, click), *marks], present


def _best(decoder: Decoder, embedding: bytes, marks: list[Mark], hint: Floats) -> Floats:
    corners = [mark for mark in marks if mark.meaning > Meaning.INSIDE]
    clicks = marks[len(corners) :]

    def merit(logits: Floats) -> float:
        fit = _fit(logits > 0, *corners) if corners else 0
        overruled = sum(_side(click) * _at(logits, click) <= 0 for click in clicks)
        return fit + CONTINUITY * _overlap(logits > 0, hint > 0) - DISOBEDIENCE * overruled

    logits, scores = decoder.candidates(embedding, marks, hint)
    candidates = [_without_specks(each) for each in logits]
    return candidates[int(np.argmax(scores + [merit(each) for each in candidates]))]


def _distance(click: Mark, region: Region) -> float:
    rows, columns = np.nonzero(region)
    return float(np.hypot(columns - click.x, rows - click.y).min(initial=np.inf))


def _corners(region: Region, click: Mark) -> list[Mark]:
    """The box around a region, and around the click that adds to it."""
    rows, columns = np.nonzero(region)
    xs, ys = [columns.min(), columns.max() + 1, click.x], [rows.min(), rows.max() + 1, click.y]
    return [Mark(min(xs), min(ys), Meaning.TOP_LEFT), Mark(max(xs), max(ys), Meaning.BOTTOM_RIGHT)]


def _fit(region: Region, first: Mark, last: Mark) -> float:
    """How well a region fills out the box between two corners."""
    drawn = Box(first.x, first.y, last.x - first.x, last.y - first.y)
    return box_iou(Box(*cv2.boundingRect(region.view(np.uint8))), drawn)


def _overlap(first: Region, second: Region) -> float:
    return int((first & second).sum()) / max(int((first | second).sum()), 1)


def _side(click: Mark) -> int:
    return 1 if click.meaning is Meaning.INSIDE else -1


def _at(logits: Floats, mark: Mark) -> float:
    return float(logits[min(int(mark.y), GRID - 1), min(int(mark.x), GRID - 1)])


def _pulled(logits: Floats, click: Mark) -> Floats:
    """SAM overrules one click in four near a border. Bend its border until it obeys."""
    logits = logits.clip(-SURE, SURE)
    lack = max(CLICKED - _side(click) * _at(logits, click), 0)
    reach = max(PULL * np.count_nonzero(logits > 0) ** 0.5, 3)
    rows, columns = np.ogrid[:GRID, :GRID]
    squared = (columns + 0.5 - click.x) ** 2 + (rows + 0.5 - click.y) ** 2
    bump = _side(click) * lack * np.exp(-squared / (2 * reach**2))
    return np.asarray(logits + bump, np.float32)


def _without_specks(logits: Floats) -> Floats:
    least = SPECK * np.count_nonzero(logits > 0)
    for side in (1, -1):
        region = (side * logits > 0).view(np.uint8)
        pieces = np.asarray(cv2.connectedComponents(region, connectivity=4)[1], np.int32)
        small = np.bincount(pieces.ravel()) < least
        small[0] = False
        # What reaches the photo's edge is no hole, but background that the mask cuts off.
        small[pieces[[0, -1]]] &= side > 0
        small[pieces[:, [0, -1]]] &= side > 0
        logits = np.where(small[pieces], np.float32(-side * SURE), logits)
    return logits


def _as_logits(region: Region) -> Floats:
    step = max(min(region.shape) // (2 * GRID), 1)
    sampled = region[step // 2 :: step, step // 2 :: step].astype(np.float32)
    cover = np.asarray(cv2.resize(sampled, (GRID, GRID), interpolation=cv2.INTER_AREA))
    return (2 * cover - 1) * np.float32(SURE)


def _enlarged(logits: Floats, width: int, height: int) -> Region:
    # Logits are steeper outside than inside, so blurring them as they are would shrink the mask.
    smooth = cv2.GaussianBlur(np.tanh(logits / 2), (0, 0), 1)
    # One byte a pixel: a photo may have a hundred million.
    shades = np.rint(127.5 + 127.5 * smooth).astype(np.uint8)
    return np.asarray(cv2.resize(shades, (width, height), interpolation=cv2.INTER_LINEAR) > 127)


def _merged(present: Region, wanted: Region, click: Click) -> Region:
    """`present`, with the one piece of its difference from `wanted` that holds the click."""
    change = (wanted > present if click.inside else wanted < present).view(np.uint8)
    height, width = present.shape
    x, y = min(int(click.x), width - 1), min(int(click.y), height - 1)
    if not change[y, x]:
        return present
    cv2.floodFill(change, None, (x, y), 2)
    return np.asarray(present ^ (change == 2))
