"""Masks as pictures, each named after its photo. A folder may have their question's key."""

from functools import partial

from ml.answers import Kind, Mask
from ml.imaging.masks import decode_mask
from ml.messages import Refusal
from server.exchange.claims import Claim, Claims, Wanted
from server.exchange.names import is_export_id, without_suffix
from server.exchange.sources import Source
from server.exchange.tables import located


def recognizes(files: list[Source]) -> bool:
    """Not a folder that has photos beside its masks, nor a part of an export."""
    photos = [file for file in files if lies_with_photos(file)]
    mixed = 0 < len(photos) < len(files) or any(is_export_id(file.name) for file in photos)
    return all(map(is_picture, files)) and not mixed


def is_picture(file: Source) -> bool:
    return without_suffix(file.name) != file.name


def lies_with_photos(file: Source) -> bool:
    return file.name.split("/")[-2:-1] == ["photos"]


def read(files: list[Source], wanted: Wanted) -> Claims:
    by_key = {q.key: q for q in wanted.questions if q.kind == Kind.MASK}
    for file in files:
        parts = without_suffix(file.name).split("/")
        named = map(by_key.get, reversed(parts[:-1]))
        question = next(filter(None, named), None) or wanted.sole(Kind.MASK)
        if wanted.includes(question):
            yield Claim(file.name, file.name, "/".join(parts), question, partial(_mask, file))


def _mask(file: Source) -> Mask:
    try:
        return Mask.from_array(decode_mask(file.read()))
    except Refusal as refusal:
        raise located(file.name, refusal.message) from refusal
