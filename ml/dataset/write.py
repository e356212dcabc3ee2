"""Write a dataset one photo at a time, into a folder or a stream."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import astuple, dataclass, field
from pathlib import Path

from ml.answers import Answer, Boxes, Choice, Kind, Mask
from ml.dataset.manifest import Manifest, Split
from ml.dataset.tables import encode_table

BOX_COLUMNS = ("x", "y", "width", "height")
PATIENT_COLUMNS = ("patient", "photo", "split", "site")


@dataclass(frozen=True, slots=True)
class Entry:
    """One photo. `photo` is its id, which names its files; `suffix` is like ".jpg".

    `labels` holds final answers by question key. "Cannot assess" counts as not labeled.
    `correction` and `group` become those of the photo's `Sample`.
    """

    photo: str
    suffix: str
    content: bytes
    patient: str
    split: Split
    site: str = ""
    attributes: Mapping[str, object] = field(default_factory=dict)
    labels: Mapping[str, Answer] = field(default_factory=dict)
    correction: tuple[float, ...] | None = None
    group: str = ""


def dataset_files(manifest: Manifest, entries: Iterable[Entry]) -> Iterator[tuple[str, bytes]]:
    """Yield each file's path and content, holding one photo in memory at a time.

    The manifest comes last, so a folder that has one is whole.
    """
    from ml.imaging.masks import encode_mask

    choices = [question.key for question in manifest.questions if question.kind is Kind.CHOICE]
    attributes = [name for name in manifest.attributes if name not in PATIENT_COLUMNS]
    patient_rows: list[list[object]] = []
    choice_rows: list[list[object]] = []
    box_rows: list[list[object]] = []
    extras: dict[str, dict[str, object]] = {}

    for entry in entries:
        yield f"photos/{entry.photo}{entry.suffix}", entry.content
        patient_rows.append(
            [entry.patient, entry.photo, entry.split, entry.site or entry.attributes.get("site")]
            + [entry.attributes.get(name) for name in attributes]
        )
        if entry.correction or entry.group:
            extras[entry.photo] = {"correction": entry.correction, "group": entry.group}
        chosen = {}
        for key, label in entry.labels.items():
            match label:
                case Mask():
                    yield f"masks/{key}/{entry.photo}.png", encode_mask(label.to_array())
                case Boxes(boxes):
                    numbers = [astuple(box) for box in boxes] or [(None,) * len(BOX_COLUMNS)]
                    box_rows += [[entry.photo, key, *row] for row in numbers]
                case Choice(option):
                    chosen[key] = option
        if chosen:
            choice_rows.append([entry.photo, *(chosen.get(key) for key in choices)])

    if extras:
        yield "photos.json", json.dumps(extras).encode()
    yield "labels.csv", encode_table(["photo", *choices], choice_rows)
    yield "boxes.csv", encode_table(["photo", "question", *BOX_COLUMNS], box_rows)
    yield "patients.csv", encode_table([*PATIENT_COLUMNS, *attributes], patient_rows)
    yield "manifest.json", json.dumps(manifest.to_json(), indent=2, ensure_ascii=False).encode()


def write_dataset(folder: Path, manifest: Manifest, entries: Iterable[Entry]) -> None:
    for name, content in dataset_files(manifest, entries):
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
