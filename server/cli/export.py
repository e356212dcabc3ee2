"""`glossa export`: a study's photos and labels, for use elsewhere."""

from dataclasses import asdict
from pathlib import Path

import click

from ml.messages import Message
from server.cli.command import Command, Outcome
from server.cli.progress import progress_bar
from server.exchange.exporting import Export
from server.exchange.formats import WRITERS
from server.exchange.selection import Scope
from server.studies.studies import find_question, find_study

MOST_CODES = 50


@click.command(cls=Command)
@click.argument("key", metavar="STUDY")
@click.option("--format", "format_name", type=click.Choice(list(WRITERS)), default="folder")
@click.option(
    "--out",
    type=click.Path(path_type=Path, resolve_path=True),
    required=True,
    help="A new folder or .zip. A name that ends in .xlsx, .csv or .json gets that one file.",
)
@click.option("--readings", is_flag=True, help="Each reader's answers, not the final labels.")
@click.option("--question", metavar="Q", help="Only its answers, and the photos that have one.")
@click.option("--photos/--no-photos", default=True, help="Without them, only labels leave.")
@click.option("--identified", is_flag=True, help="Include patient codes and original file names.")
@click.option("--jpeg", is_flag=True, help="Smaller photos, in place of exact pixels as PNG.")
def export(key: str, format_name: str, out: Path, question: str | None, **options: bool) -> Outcome:
    """Write out the photos and labels of the patients who consent to sharing."""
    study = find_study(key)
    scope = Scope(question=find_question(study, question) if question else None, **options)
    one_file = bool(out.suffix) and out.suffix.lower() == WRITERS[format_name].suffix
    with progress_bar() as progress:
        going = Export(study, None, format_name, scope, one_file=one_file, progress=progress)
        going.save(out)
    selection = going.selection
    counts = {
        "photos": selection.photo_count,
        "patients": selection.patient_count,
        "labels": selection.label_count,
    }
    text = [
        Message(
            "Exported to {path}. Photos: {photos}, patients: {patients}, labels: {labels}.",
            path=str(out),
            **counts,
        ),
        *selection.notes,
    ]
    if codes := [str(patient.code) for patient in selection.left_out]:
        text.append(
            Message("Without consent to share: {codes}", codes=", ".join(codes[:MOST_CODES]))
        )
    if len(codes) > MOST_CODES:
        text.append(Message("... and {n} more; --json lists them all.", n=len(codes) - MOST_CODES))
    left_out = [asdict(patient) for patient in selection.left_out]
    return Outcome({"out": out, **counts, "left_out": left_out, "notes": selection.notes}, text)
