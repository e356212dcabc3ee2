"""Glossa's own folder, as `ml.dataset` writes it, or any folder of masks and tables."""

from collections.abc import Iterator
from dataclasses import replace

from ml.answers import Kind
from ml.dataset.write import dataset_files
from ml.messages import Message, Refusal
from server.exchange.claims import Claims, Wanted
from server.exchange.formats import masks, table
from server.exchange.results import Result, Verdict
from server.exchange.selection import Selection
from server.exchange.sources import Source

_MANIFEST, _PATIENTS = "manifest.json", "patients.csv"


def write(selection: Selection) -> Iterator[tuple[str, bytes]]:
    return dataset_files(selection.manifest, selection.entries())


def recognizes(files: list[Source]) -> bool:
    return bool(files)


def read(files: list[Source], wanted: Wanted) -> Claims:
    takes_masks = wanted.only is None or wanted.only.kind == Kind.MASK
    for file in files:
        if masks.lies_with_photos(file) or file.name.split("/")[-1] in (_MANIFEST, _PATIENTS):
            continue
        if masks.is_picture(file):
            yield from masks.read([file], wanted) if takes_masks else ()
        elif table.recognizes([file]):
            yield from table.read([file], wanted)
        else:
            yield _passed_over(file)


def export_root(files: list[Source]) -> str | None:
    """The start of every name, if the files are an export."""
    names = {file.name for file in files}
    for name in names:
        root = name.removesuffix(_MANIFEST)
        if root != name and root + _PATIENTS in names and all(n.startswith(root) for n in names):
            return root
    return None


def exported_photos(files: list[Source]) -> tuple[list[Source], Source | None]:
    """An export's photos and patient table. Any other files come back as they are."""
    root = export_root(files)
    if root is None:
        return files, None
    below = f"{root}photos/"
    photos = [
        replace(f, name=f.name.removeprefix(below)) for f in files if f.name.startswith(below)
    ]
    return photos, next(file for file in files if file.name == root + _PATIENTS)


def _passed_over(file: Source) -> Result:
    if file.suffix == ".zip":
        try:
            file.read()
        except Refusal as refusal:
            return Result.refusal(file.name, refusal.message)
    return Result(file.name, Verdict.SKIPPED, Message("Neither a mask nor a table."))
