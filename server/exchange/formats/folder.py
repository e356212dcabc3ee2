"""Glossa's own folder, which `ml.dataset` reads, or any folder of masks and tables."""

import json

from ml.answers import Kind
from ml.messages import Message
from server.exchange.claims import Claims, Wanted
from server.exchange.formats import masks, table
from server.exchange.formats.package import (
    EXTRAS,
    Files,
    description_files,
    is_description,
    lies_with_photos,
    passed_over,
    photo_files,
)
from server.exchange.selection import Selection, pseudonym
from server.exchange.sources import Source


def write(selection: Selection) -> Files:
    yield from photo_files(selection, "photos")
    yield from masks.mask_files(selection)
    yield from table.csv_files([table.choice_sheet(selection), table.box_sheet(selection)])
    if extras := _extras(selection):
        yield EXTRAS, json.dumps(extras).encode()
    yield from description_files(selection)


def _extras(selection: Selection) -> dict[str, dict[str, object]]:
    """Without them, a protocol would part near-duplicates, and correct no device's colors."""
    study, corrections = selection.study, selection.corrections
    groups = {pk: pseudonym(study, first) for pk, first in selection.groups.items()}
    return {
        photo.id: {
            "correction": corrections.get(photo.device),
            "group": groups.get(photo.patient_id, ""),
        }
        for photo in selection.photos()
        if photo.device in corrections or photo.patient_id in groups
    }


def recognizes(files: list[Source]) -> bool:
    return True


def read(files: list[Source], wanted: Wanted) -> Claims:
    takes_masks = wanted.only is None or wanted.only.kind == Kind.MASK
    for file in files:
        if lies_with_photos(file) or is_description(file):
            continue
        if masks.is_picture(file):
            yield from masks.read([file], wanted) if takes_masks else ()
        elif table.recognizes([file]):
            yield from table.read([file], wanted)
        else:
            cause = Message("Neither a mask, a table, nor in a format that Glossa recognizes.")
            yield passed_over(file, cause)
