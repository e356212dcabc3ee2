"""What `glossa import --preview` prints."""

from collections import defaultdict
from dataclasses import asdict
from typing import Any

from rich.console import RenderableType
from rich.table import Table

from ml.messages import Message
from server.cli.command import Outcome
from server.exchange.mapping import Column
from server.exchange.photo_plan import PhotoPreview
from server.exchange.results import Verdict
from server.exchange.table_preview import TablePreview

MOST_PATIENTS = 30
MOST_NAMES = 3
NOTHING_STORED = Message("This is a preview. Nothing was stored.")


def photos_outcome(preview: PhotoPreview) -> Outcome:
    files = defaultdict(list)
    for photo in preview.photos:
        files[photo.patient, photo.known].append(photo.file)
    table = Table("Patient", "", "Photos", "", box=None)
    for (code, known), names in list(files.items())[:MOST_PATIENTS]:
        shown = [*names[:MOST_NAMES], *["..."] * (len(names) > MOST_NAMES)]
        table.add_row(code, "known" if known else "new", str(len(names)), ", ".join(shown))
    refusals = [r.message for r in preview.results if r.verdict is Verdict.REFUSED and r.message]
    text: list[Message | RenderableType] = [table]
    if len(files) > MOST_PATIENTS:
        text.append(
            Message("... and {n} more; --json lists them all.", n=len(files) - MOST_PATIENTS)
        )
    summary = Message(
        "Photos: {photos}, of {patients} patients ({new} new). Files that would be refused: "
        "{refused}.",
        photos=len(preview.photos),
        patients=preview.patients,
        new=preview.new_patients,
        refused=len(refusals),
    )
    text += [*refusals, summary, *preview.notes, NOTHING_STORED]
    return Outcome(asdict(preview), text, refused=bool(refusals))


def table_outcome(preview: TablePreview) -> Outcome:
    table = Table("Column", "Stands for", "Values", box=None)
    for column in preview.columns:
        values = [f"{v.text} = {_or_none(v.option)} ({v.count})" for v in column.values]
        table.add_row(column.header, _or_none(column.target), ", ".join(values or column.samples))
    summary = Message(
        "Patients: {new} new, {known} known. Labels: {labels}. Problems: {problems}.",
        new=preview.new_patients,
        known=preview.known_patients,
        labels=preview.labels,
        problems=len(preview.problems),
    )
    lines = [*preview.changes, *preview.problems, *preview.notes, *(preview.obstacles or [summary])]
    data = {name: getattr(preview, name) for name in preview.__slots__}
    return Outcome(
        {**data, "columns": [_column(column) for column in preview.columns]},
        [table, *lines, NOTHING_STORED],
        refused=bool(preview.obstacles or preview.problems),
    )


def _or_none(word: str | None) -> str:
    return "?" if word is None else word or "-"


def _column(column: Column) -> dict[str, Any]:
    shown = ("header", "target", "identifies", "remark", "samples")
    values = [asdict(value) for value in column.values]
    return {**{name: getattr(column, name) for name in shown}, "values": values}
