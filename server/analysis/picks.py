"""Points and regions that a person chooses on a photo."""

import re
from collections.abc import Sequence

from ml.messages import Refusal
from server.photos.models import Photo

MOST_PICKS = 12
MOST_CORNERS = 24

Pick = tuple[tuple[int, int], ...]


def parse_picks(texts: Sequence[str], photo: Photo) -> list[Pick]:
    """Each is "x,y" for a point, two such for a rectangle's corners, or more for a polygon."""
    if len(texts) > MOST_PICKS:
        raise Refusal("A sheet holds at most {most} points and regions.", most=MOST_PICKS)
    return [_parse(number, text, photo) for number, text in enumerate(texts, start=1)]


def _parse(number: int, text: str, photo: Photo) -> Pick:
    words = text.replace(" ", "").split(",")
    whole = all(re.fullmatch(r"[0-9]{1,6}", word) for word in words)
    if not whole or len(words) % 2 or len(words) > 2 * MOST_CORNERS:
        raise Refusal(
            "Pick {number} cannot be read. Give x,y in whole pixels for a point, two such corners "
            "for a rectangle, or up to {most} for a polygon.",
            number=number,
            most=MOST_CORNERS,
        )
    pick = tuple(zip(map(int, words[::2]), map(int, words[1::2]), strict=True))
    if any(x >= photo.width or y >= photo.height for x, y in pick):
        raise Refusal(
            "Pick {number} lies off the photo, which is {size} pixels.",
            number=number,
            size=f"{photo.width}×{photo.height}",
        )
    return pick
