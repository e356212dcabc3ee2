"""Running a model on files that are no part of the study. Nothing of them is stored."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import astuple, dataclass
from pathlib import Path

from ml.answers import Boxes, Choice, Kind, Mask
from ml.dataset.samples import Prediction, Sample
from ml.dataset.tables import encode_table
from ml.dataset.write import BOX_COLUMNS
from ml.imaging.masks import encode_mask
from ml.messages import Message, Refusal
from ml.progress import Progress
from server.exchange import tables
from server.exchange.patient_table import PatientTable
from server.exchange.photo_plan import DOCUMENTS
from server.exchange.sources import Source, unpacked
from server.photos.names import without_suffix
from server.registry.files import loaded
from server.registry.models import Model
from server.registry.proposing import answer_or_fault

TABLES = {
    Kind.CHOICE: ("predictions.csv", ("photo", "answer", "confidence")),
    Kind.BOXES: ("boxes.csv", ("photo", *BOX_COLUMNS, "confidence")),
}
DIGITS = 4


@dataclass(frozen=True, slots=True)
class Predicted:
    """A prediction, or a `fault` that names the file. `mask_name` is unique in its batch."""

    photo: str
    mask_name: str
    prediction: Prediction | None = None
    fault: Message | None = None


def predict_files(
    model: Model,
    sources: Iterable[Source],
    patients: Source | None,
    progress: Progress,
    most: int | None = None,
) -> Iterator[Predicted]:
    """One result for each file, with one photo in memory. Documents among them are passed over."""
    table = PatientTable(model.study, patients) if patients else None
    with unpacked(sources) as files:
        photos = [file for file in files if file.suffix not in DOCUMENTS]
        if not photos:
            raise Refusal("There are no photos here. Give a folder, a zip or a file of photos.")
        if most and len(photos) > most:
            raise Refusal("Send at most {most} photos at a time.", most=most)
        stems = Counter(without_suffix(photo.name).casefold() for photo in photos)
        with loaded(model) as predictor:
            for done, photo in enumerate(photos):
                step = Message("Photo {number} of {count}", number=done + 1, count=len(photos))
                progress.advance(done / len(photos), step)
                # The masks of a.jpg and a.png must not overwrite each other.
                stem = without_suffix(photo.name)
                mask_name = f"{stem if stems[stem.casefold()] == 1 else photo.name}.png"
                try:
                    outcome = answer_or_fault(predictor, _sample(photo, table))
                except Refusal as refusal:
                    outcome = refusal.message
                if isinstance(outcome, Message):
                    fault = tables.located(photo.name, outcome).message
                    yield Predicted(photo.name, mask_name, fault=fault)
                else:
                    yield Predicted(photo.name, mask_name, outcome)


def _sample(photo: Source, table: PatientTable | None) -> Sample:
    attributes = table.facts(table.row_of_photo(photo.name)["patient"]).attributes if table else {}
    return Sample(photo.name, photo.read, attributes=attributes)


def write_predictions(
    folder: Path, kind: Kind, results: Iterable[Predicted]
) -> tuple[dict[str, float], list[Predicted]]:
    """Write masks or a table. Gives the confidence by photo, and the files that were refused."""
    confidences, refused = {}, []
    rows: list[Sequence[object]] = []
    for result in results:
        if (prediction := result.prediction) is None:
            refused.append(result)
            continue
        confidence = confidences[result.photo] = round(prediction.confidence, DIGITS)
        match prediction.answer:
            case Mask() as mask:
                _write(folder / result.mask_name, encode_mask(mask.to_array()))
            case Choice(option):
                rows.append([result.photo, option, confidence])
            case Boxes(boxes):
                each = prediction.box_confidences or [confidence] * len(boxes)
                found = [
                    [result.photo, *(round(number, DIGITS) for number in (*astuple(box), sure))]
                    for box, sure in zip(boxes, each, strict=True)
                ]
                rows += found or [[result.photo, *[None] * (len(BOX_COLUMNS) + 1)]]
    if kind in TABLES:
        name, header = TABLES[kind]
        _write(folder / name, encode_table(header, rows))
    return confidences, refused


def _write(path: Path, content: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    except OSError as error:
        raise Refusal(
            "{path} cannot be written: {cause}. Check the place and its free space, and that no "
            "other program has the file open.",
            path=str(path),
            cause=error.strerror or str(error),
        ) from error
