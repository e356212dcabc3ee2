"""Masks as pictures, each named after its photo. A folder may have their question's key."""

import base64
from functools import partial

import numpy as np
from numpy.typing import NDArray

from ml.answers import Kind, Mask
from ml.imaging.masks import decode_mask, encode_mask
from ml.imaging.pictures import open_upright
from ml.messages import Refusal
from server.exchange.claims import Claim, Claims, Size, Wanted
from server.exchange.documents import damaged
from server.exchange.formats.package import (
    Files,
    description_files,
    is_description,
    lies_with_photos,
    photo_files,
    reader_folder,
)
from server.exchange.names import is_export_id
from server.exchange.parallel import work_ahead
from server.exchange.selection import Selection
from server.exchange.sources import Source
from server.exchange.tables import located
from server.photos.names import without_suffix


def recognizes(files: list[Source]) -> bool:
    """Not a folder that has photos beside its masks, nor a part of an export."""
    photos = [file for file in files if lies_with_photos(file)]
    mixed = 0 < len(photos) < len(files) or any(is_export_id(file.name) for file in photos)
    return all(map(is_picture, files)) and not mixed


def is_picture(file: Source) -> bool:
    return without_suffix(file.name) != file.name


def read(files: list[Source], wanted: Wanted) -> Claims:
    of_photos = [file for file in files if lies_with_photos(file) or is_description(file)]
    passed = set(of_photos) if len(of_photos) < len(files) else set()
    for file in (file for file in files if file not in passed):
        parts = without_suffix(file.name).split("/")
        named = (wanted.named(folder, Kind.MASK) for folder in reversed(parts[:-1]))
        question = next(filter(None, named), None) or wanted.sole(Kind.MASK)
        if wanted.includes(question):
            yield Claim(file.name, file.name, "/".join(parts), question, partial(_mask, file))


def _mask(file: Source, photo: Size) -> Mask:
    try:
        return Mask.from_array(decode_mask(file.read()))
    except Refusal as refusal:
        raise located(file.name, refusal.message) from refusal


def embedded_mask(text: str) -> NDArray[np.bool_]:
    """A picture in Base64, as labeling tools keep a mask. It may be cropped to the region."""
    try:
        picture = open_upright(base64.b64decode(text.rpartition(",")[2]))
    except ValueError as error:
        raise damaged(error) from error
    opaque = not picture.has_transparency_data
    strength = np.asarray(picture.convert("L") if opaque else picture.convert("RGBA").split()[3])
    inside: NDArray[np.bool_] = strength > strength.max() / 2
    return inside


def write(selection: Selection) -> Files:
    yield from photo_files(selection, "photos")
    yield from mask_files(selection)
    yield from description_files(selection)


def mask_files(selection: Selection) -> Files:
    masks = (
        (f"{reader_folder(reader)}masks/{key}/{photo.id}.png", mask)
        for reader in selection.readers
        for photo in selection.answered(reader, Kind.MASK)
        for key, mask in photo.answers.items()
        if isinstance(mask, Mask)
    )
    for (name, _), encoding in work_ahead(lambda named: encode_mask(named[1].to_array()), masks):
        yield name, encoding.result()
