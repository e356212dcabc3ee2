"""What every export has beside its labels: photos, a table of patients, and a manifest."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from urllib.parse import quote, unquote

from ml.dataset.tables import table_chunks
from ml.dataset.workbook import Sheet
from ml.dataset.write import PATIENT_COLUMNS
from ml.messages import Message, Refusal
from server.exchange.fitness import NOT_FOR_TRAINING
from server.exchange.results import Result, Verdict
from server.exchange.selection import Selection, Shared
from server.exchange.sources import Source

Files = Iterator[tuple[str, bytes | Iterable[bytes]]]
"""The relative path and the content of one file at a time."""

MANIFEST, PATIENTS, EXTRAS = "manifest.json", "patients.csv", "photos.json"
PHOTO_FOLDERS = ("photos", "images")
_ENTRIES_A_CHUNK = 50
_UNSAFE_IN_A_PATH = re.compile(r"[^\w@.-]|^\.|\.$")
_READER_FOLDER = re.compile(r"(?:^|/)readers/([^/]+)/")


def reader_folder(reader: str) -> str:
    """Where a reader's files go. Final labels have no reader, and lie at the top."""
    name = _UNSAFE_IN_A_PATH.sub(lambda odd: quote(odd[0], safe="").replace(".", "%2E"), reader)
    return f"readers/{name}/" if reader else ""


def reader_of_path(path: str) -> str:
    return unquote(folder[1]) if (folder := _READER_FOLDER.search(path)) else ""


def photo_files(selection: Selection, folder: str) -> Files:
    for photo, content in selection.pictures():
        yield f"{folder}/{photo.id}{selection.picture_suffix}", content


def patient_columns(selection: Selection) -> list[str]:
    own = [name for name in selection.manifest.attributes if name not in PATIENT_COLUMNS]
    return [*PATIENT_COLUMNS, *([NOT_FOR_TRAINING] if selection.fitness.unfit else []), *own]


def patient_cells(photo: Shared, columns: Iterable[str]) -> list[object]:
    facts = {**photo.attributes, "patient": photo.patient, "photo": photo.id, "split": photo.split}
    facts |= {"site": photo.site or facts.get("site"), NOT_FOR_TRAINING: photo.unfit}
    return [facts.get(column) for column in columns]


def patient_sheet(selection: Selection) -> Sheet:
    columns = patient_columns(selection)
    return Sheet("patients", columns, (patient_cells(p, columns) for p in selection.photos()))


def description_files(selection: Selection) -> Files:
    """The manifest comes last, so an export that has one is whole."""
    patients = patient_sheet(selection)
    yield PATIENTS, table_chunks(patients.header, patients.rows)
    manifest = selection.manifest.to_json()
    manifest["notes"]["photos_withdrawn_while_exporting"] = selection.withdrawn
    yield MANIFEST, json.dumps(manifest, indent=2, ensure_ascii=False).encode()


def json_array(name: str, entries: Iterable[bytes]) -> Iterator[bytes]:
    """A further member of a JSON object, with each entry on a line."""
    yield b',\n"%b":[' % name.encode()
    remaining, separator = iter(entries), b"\n"
    while some := list(islice(remaining, _ENTRIES_A_CHUNK)):
        yield separator + b",\n".join(some)
        separator = b",\n"
    yield b"]"


def is_description(file: Source) -> bool:
    return file.name.rpartition("/")[2] in (MANIFEST, PATIENTS, EXTRAS)


def lies_with_photos(file: Source) -> bool:
    return file.name.split("/")[-2:-1] in ([folder] for folder in PHOTO_FOLDERS)


def export_root(files: list[Source]) -> str | None:
    """The start of every name, if the files are an export."""
    names = {file.name for file in files}
    for name in names:
        root = name.removesuffix(MANIFEST)
        if root != name and root + PATIENTS in names and all(n.startswith(root) for n in names):
            return root
    return None


def exported_photos(files: list[Source]) -> tuple[list[Source], Source | None]:
    """An export's photos and patient table. Any other files come back as they are."""
    root = export_root(files)
    if root is None:
        return files, None
    below = tuple(f"{root}{folder}/" for folder in PHOTO_FOLDERS)
    photos = [replace(f, name=f.name.rpartition("/")[2]) for f in files if f.name.startswith(below)]
    return photos, next(file for file in files if file.name == root + PATIENTS)


def of_another_kind(file: Source, suffix: str) -> Result:
    cause = Message("Passed over: the labels were read from {suffix} files.", suffix=suffix)
    return passed_over(file, cause)


def passed_over(file: Source, why: Message) -> Result:
    """A refused zip or folder may have held labels. An empty export has failed."""
    if file.refusal or (file.suffix in (".json", ".xml") and not file.size):
        try:
            file.read()
        except Refusal as refusal:
            return Result.refusal(file.name, refusal.message)
    return Result(file.name, Verdict.SKIPPED, why)
