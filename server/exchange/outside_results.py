"""Scoring predictions that were made elsewhere, laid out as `glossa predict` writes them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import TypeVar

from ml.answers import Box, Boxes, Choice, Kind, Mask
from ml.dataset.manifest import Target
from ml.dataset.samples import Prediction
from ml.dataset.write import BOX_COLUMNS
from ml.evaluation.scoring import score
from ml.imaging.masks import decode_mask
from ml.messages import Refusal, titled
from server.datasets.freezing import freeze
from server.datasets.targets import Subject, as_target, is_blind, kind_of
from server.exchange import tables
from server.exchange.formats.masks import is_picture
from server.exchange.label_photos import PhotoFinder
from server.exchange.names import export_id
from server.exchange.predicting import TABLES
from server.exchange.sources import Source, read_named, unpacked
from server.exchange.tables import Row, located, read_table
from server.exchange.vocabulary import find_option, unknown_option
from server.labeling.checks import check_answer, check_confidence
from server.photos.models import Photo
from server.photos.names import without_suffix
from server.registry.models import Scoring
from server.registry.scoring import check_scorable, held_for_test, record_scoring
from server.studies.models import Member, Question

Entry = TypeVar("Entry")
NAMES_SHOWN = 5


def score_outside(
    subject: Subject, site: str, sources: Iterable[Source], viewer: Member | None
) -> Scoring:
    """Every test photo needs a prediction: leaving the hard ones out would flatter the score."""
    if is_blind(viewer, subject):
        # Changing one prediction at a time would give the labels away.
        raise Refusal(
            'You may still read "{key}", so you cannot score your own predictions against its '
            "labels. Ask a researcher who does not read.",
            key=titled(subject.key),
        )
    check_scorable(subject, site)
    by = viewer.user if viewer else None
    dataset = freeze(subject, by)
    target = (
        as_target(subject) if isinstance(subject, Question) else Target(subject.key, Kind.CHOICE)
    )
    held = held_for_test(dataset, site)
    photos = [labeled.item.photo for labeled in held]
    with unpacked(sources) as files:
        read = _masks if target.kind is Kind.MASK else _rows
        examples = [labeled.example(target) for labeled in held]
        scores = score(target, examples, read(subject, photos, files))
    return record_scoring(dataset, None, site, scores, by)


def _masks(subject: Subject, photos: list[Photo], files: list[Source]) -> Iterator[Prediction]:
    found = _by_photo(
        subject, photos, [(without_suffix(f.name), f) for f in files if is_picture(f)]
    )
    for photo in photos:
        file, *others = found[photo.pk]
        if others:
            raise Refusal(
                "{one} and {other} are masks of the same photo. Keep one.",
                one=file.name,
                other=others[0].name,
            )
        try:
            mask = Mask.from_array(decode_mask(file.read()))
            assert isinstance(subject, Question)
            check_answer(subject, photo, mask)
        except Refusal as refusal:
            raise located(file.name, refusal.message) from refusal
        yield Prediction(mask, 1.0)


def _rows(subject: Subject, photos: list[Photo], files: list[Source]) -> Iterator[Prediction]:
    name, (*required, _) = TABLES[kind_of(subject)]
    candidates = [file for file in files if file.suffix in tables.SUFFIXES]
    chosen = [file for file in candidates if file.name.split("/")[-1] == name] or candidates
    if len(chosen) != 1:
        raise Refusal(
            "Give one table named {name}, with the columns {columns} and confidence.",
            name=name,
            columns=", ".join(required),
        )
    table = read_table(chosen[0].name, read_named(chosen[0]), required)
    found = _by_photo(subject, photos, [(row.text("photo"), row) for row in table.rows])
    for photo in photos:
        rows = found[photo.pk]
        yield _boxes(rows) if kind_of(subject) is Kind.BOXES else _choice(subject, rows)


def _boxes(rows: list[Row]) -> Prediction:
    drawn = [row for row in rows if any(row[column] for column in BOX_COLUMNS)]
    boxes = Boxes(tuple(Box(*map(row.number, BOX_COLUMNS)) for row in drawn))
    return Prediction(boxes, 1.0, tuple(map(_confidence, drawn)))


def _choice(subject: Subject, rows: list[Row]) -> Prediction:
    row, *others = rows
    if others:
        raise Refusal(
            "{one} and {other} answer for the same photo. Keep one.",
            one=row.place(),
            other=others[0].place(),
        )

    def option(text: str) -> str:
        key = find_option(subject.options, text) if subject.options else text
        if key is None:
            raise unknown_option(subject.options, text)
        return key

    return Prediction(Choice(row.parse("answer", option)), _confidence(row))


def _confidence(row: Row) -> float:
    confidence = row.number("confidence") if row["confidence"] else 1.0
    with row.blame("confidence"):
        check_confidence(confidence)
    return confidence


def _by_photo(
    subject: Subject, photos: list[Photo], entries: list[tuple[str, Entry]]
) -> dict[int, list[Entry]]:
    """Names are looked up among all photos of the study, so none is taken for a namesake."""
    finder = PhotoFinder(subject.study, {(name, "") for name, _ in entries}, blind=True)
    found = defaultdict(list)
    for name, entry in entries:
        with suppress(Refusal):
            found[finder.find(name).id].append(entry)
    if missing := [photo for photo in photos if photo.pk not in found]:
        raise Refusal(
            "Test photos without a prediction: {count}, such as {names}. Give one for each, under "
            "the photo's whole name or its name in an export.",
            count=len(missing),
            names=", ".join(export_id(p.pk, p.storage_id) for p in missing[:NAMES_SHOWN]),
        )
    return found
