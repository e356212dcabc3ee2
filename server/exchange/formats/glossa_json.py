"""Glossa's own JSON: one file, with each answer as it is stored and each photo on a line."""

from collections.abc import Iterator
from functools import partial

import msgspec
from msgspec import Raw, Struct

from ml import answers
from ml.answers import Answer, Box, Boxes, CannotAssess, Kind, Mask
from ml.dataset.manifest import FORMAT
from ml.messages import Message, Refusal
from server.exchange.claims import Claim, Claims, Size, Wanted
from server.exchange.documents import Signature, parse_json, read_json
from server.exchange.fitness import NOT_FOR_TRAINING
from server.exchange.formats.package import Files, json_array, of_another_kind
from server.exchange.formats.table import parse_choice
from server.exchange.leaving_answers import CONSENSUS
from server.exchange.results import Result
from server.exchange.selection import Selection, Shared
from server.exchange.sources import Source
from server.exchange.tables import located
from server.labeling.models import Seat
from server.studies.models import Question

_SIGNATURE = Signature(".json", rb'"glossa"\s*:\s*"(labels|readings)"')
recognizes = _SIGNATURE.found_in


def write(selection: Selection) -> Files:
    holds = "readings" if selection.scope.readings else "labels"
    yield f"{holds}.json", _document(selection, holds)


def _document(selection: Selection, holds: str) -> Iterator[bytes]:
    head = msgspec.json.encode({"glossa": holds, **selection.manifest.to_json()})
    yield head.removesuffix(b"}")
    photos = (_photo(photo) | {holds: given} for photo, given in _answers(selection))
    yield from json_array("photos", map(msgspec.json.encode, photos))
    yield b',\n"photos_withdrawn_while_exporting":%b}\n' % msgspec.json.encode(selection.withdrawn)


def _answers(selection: Selection) -> Iterator[tuple[Shared, object]]:
    if selection.scope.readings:
        yield from selection.histories()
        return
    for photo in selection.answered(CONSENSUS, *Kind, others_too=True):
        given = photo.answers.items()
        yield photo, [{"question": key, "answer": answers.to_json(one)} for key, one in given]


def _photo(photo: Shared) -> dict[str, object]:
    return {
        "id": photo.id,
        "width": photo.width,
        "height": photo.height,
        "patient": photo.patient,
        "split": photo.split,
        "site": photo.site,
        NOT_FOR_TRAINING: photo.unfit,
        "attributes": photo.attributes,
    }


class Stated(Struct):
    mask: Mask | None = None
    boxes: tuple[Box, ...] | None = None
    choice: str | None = None
    cannot_assess: str | None = None


class Given(Struct):
    question: str
    answer: Raw
    reader: str = ""
    kind: str = Seat.Kind.REGULAR
    round: int = 1
    seat: int | None = None
    revision: int = 1


class Picture(Struct):
    id: str
    labels: list[Given] = []
    readings: list[Given] = []


class Document(Struct):
    photos: list[Picture]
    format: int = FORMAT


def read(files: list[Source], wanted: Wanted) -> Claims:
    for file in files:
        if file.suffix != _SIGNATURE.suffix:
            yield of_another_kind(file, _SIGNATURE.suffix)
            continue
        try:
            yield from _claims(file.name, read_json(file, Document), wanted)
        except Refusal as refusal:
            yield Result.refusal(file.name, refusal.message)


def _claims(file: str, document: Document, wanted: Wanted) -> Claims:
    if document.format > FORMAT:
        raise Refusal("This file was written by a newer Glossa. Upgrade to read it.")
    keys = {one.question for photo in document.photos for one in photo.labels + photo.readings}
    kept = [key for key in sorted(keys) if wanted.renamed(key) or not key]
    questions = {key: wanted.named(key, *Kind) for key in kept}
    for key in (key for key, question in questions.items() if not (question or wanted.only)):
        cause = Message(
            'The study has no question "{key}". Say which it is, as in "{key}=QUESTION".',
            key=key,
            cli="--map",
        )
        yield Result.refusal(file, cause)
    superseded = 0
    for photo in document.photos:
        place = Message("{file}, photo {photo}", file=file, photo=photo.id)
        standing = _standing(photo.readings)
        superseded += len(photo.readings) - len(standing)
        for one in photo.labels + standing:
            if (question := questions.get(one.question)) and wanted.includes(question):
                answer = partial(_answer, place, one.answer, question, wanted)
                yield Claim(file, place, photo.id, question, answer, reader=one.reader)
    if superseded:
        yield Message(
            "{file}: readings left out as corrected, of an earlier round, or hidden checks: {n}.",
            file=file,
            n=superseded,
        )


def _standing(readings: list[Given]) -> list[Given]:
    """Each reader's latest answer in a question's last round. Those that had a vote come first."""
    regular = (one for one in readings if one.kind == Seat.Kind.REGULAR)
    in_turn = sorted(regular, key=lambda one: (one.round, one.revision))
    last = {one.question: one.round for one in in_turn}
    latest = {(one.question, one.reader): one for one in in_turn if one.round == last[one.question]}
    return sorted(latest.values(), key=lambda one: one.seat is None)


def _answer(place: Message, text: Raw, question: Question, wanted: Wanted, photo: Size) -> Answer:
    try:
        match parse_json(text, Stated):
            case Stated(mask=Mask() as mask):
                return mask
            case Stated(boxes=tuple(boxes)):
                return Boxes(boxes)
            case Stated(choice=str(option)):
                return parse_choice(question, wanted.renamed(option))
            case Stated(cannot_assess=str(reason)):
                return CannotAssess(reason)
        raise Refusal("The answer is neither a mask, boxes nor a choice. Export the file again.")
    except Refusal as refusal:
        raise located(place, refusal.message) from refusal
