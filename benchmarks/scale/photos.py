"""A block of photos, each with what three readers say of it. It needs no database."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from ml.answers import Box, Boxes, Choice, Mask, to_json
from ml.imaging.decode import decode_photo
from ml.imaging.encode import encode_jpeg
from ml.imaging.masks import decode_mask
from ml.imaging.synthetic import BODY_COLORS, draw_tongue

OPTIONS = tuple(BODY_COLORS)
SMALL, LARGE = (768, 576), (4000, 3000)
BLOCK = 40
GRAIN = 4
READERS = 3
# Each question is disputed on one photo in so many.
DISPUTED_EVERY = 10

Size = tuple[int, int]


@dataclass(frozen=True, slots=True)
class Opinion:
    mask: Mask
    boxes: Boxes
    choice: Choice
    seconds: float

    def replies(self) -> list[dict[str, Any]]:
        """As the API takes them."""
        given = {"tongue": self.mask, "fissures": self.boxes, "color": self.choice}
        return [
            {"question": key, "answer": to_json(answer), "seconds": self.seconds}
            for key, answer in given.items()
        ]


@dataclass(frozen=True, slots=True)
class Specimen:
    name: str
    content: bytes
    width: int
    height: int
    opinions: tuple[Opinion, ...]


def block_photos(source: Path | None = None) -> list[Specimen]:
    """`source` is a folder with photos/ and masks/. Without one, the tongues are drawn."""
    tongues = _stored(source, BLOCK) if source else _drawn(BLOCK)
    return [
        Specimen(f"{stem}.jpg", photo_file(pixels, SMALL), *SMALL, tuple(_opinions(number, inside)))
        for number, (stem, pixels, inside) in enumerate(tongues)
    ]


def photo_file(pixels: NDArray[np.uint8], size: Size) -> bytes:
    """A large one gets grain: smooth pixels compress, and decode, far better than a camera's."""
    resized = cv2.resize(pixels, size, interpolation=cv2.INTER_CUBIC)
    if size == LARGE:
        noise = np.random.default_rng(0).standard_normal((*resized.shape[:2], 1), np.float32)
        resized = (resized + GRAIN * noise).clip(0, 255).astype(np.uint8)
    return encode_jpeg(resized, None, 90)


def _stored(source: Path, count: int) -> Iterator[tuple[str, NDArray[np.uint8], NDArray[np.bool_]]]:
    for path in sorted((source / "photos").iterdir())[:count]:
        inside = decode_mask((source / "masks" / f"{path.stem}.png").read_bytes())
        yield path.stem, decode_photo(path.read_bytes()), inside


def _drawn(count: int) -> Iterator[tuple[str, NDArray[np.uint8], NDArray[np.bool_]]]:
    for number in range(count):
        tongue = draw_tongue(number, *SMALL)
        yield f"drawn-{number:02}", tongue.pixels, tongue.mask


def _opinions(number: int, inside: NDArray[np.bool_]) -> Iterator[Opinion]:
    random = np.random.default_rng(number)
    soft = cv2.blur(cv2.resize(inside.astype(np.float32), SMALL), (15, 15))
    left, top, width, height = cv2.boundingRect((soft > 0.5).astype(np.uint8))
    color = int(random.integers(len(OPTIONS)))
    turn = number % DISPUTED_EVERY
    for reader in range(READERS):
        # A hand wanders by a few pixels. In a dispute, each reader is somewhere else.
        wander = cv2.resize(random.uniform(-0.25, 0.25, (18, 24)).astype(np.float32), SMALL)
        drawn = np.roll(soft, (reader - 1) * width // 6 * (turn == 1), axis=1) + wander
        if turn == 4:
            box = np.array([left + reader * width / 3, top + height / 4, width / 4, height / 2])
        else:
            box = np.array([left + width / 3, top + height / 4, width / 3, height / 2])
        box = box + random.uniform(0, 4, 4)
        dissent = reader if turn == 7 else int(random.random() < 0.15)
        yield Opinion(
            Mask.from_array(drawn > 0.5),
            Boxes((Box(*box.round().tolist()),)),
            Choice(OPTIONS[(color + dissent) % len(OPTIONS)]),
            round(random.uniform(3, 12), 1),
        )
