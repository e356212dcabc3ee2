"""`glossa import`: photos, patients and labels."""

from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

import click

from ml.messages import Message
from server.cli.command import Group, Outcome
from server.cli.progress import progress_bar
from server.exchange.formats import READERS
from server.exchange.importer import Importer
from server.exchange.label_import import Plan, Standing, import_labels
from server.exchange.patient_import import import_patients
from server.exchange.patient_table import parse_purposes
from server.exchange.photo_import import Origin, import_photos
from server.exchange.results import Report, Verdict
from server.exchange.sources import source_of_path, sources_under
from server.patients.consent import Statement
from server.studies.studies import find_question, find_study

MOST_REMARKS = 20
ANY_PATH = click.Path(exists=True, path_type=Path)
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.group(cls=Group)
def imports() -> None:
    """Bring in photos, patients or labels. Running an import again adds nothing twice."""


@imports.command()
@click.argument("key", metavar="STUDY")
@click.argument("path", metavar="FOLDER|ZIP|FILE", type=ANY_PATH)
@click.option("--patients", "table", metavar="TABLE", type=FILE, help="Whose each photo is.")
@click.option("--external", metavar="SITE", default="", help="Make them all test patients.")
@click.option("--consent", metavar="PURPOSES", default="", help="Any of label,train,share.")
@click.option("--consent-ref", metavar="TEXT", default="", help="Where that consent is on file.")
def photos(
    key: str, path: Path, table: Path | None, external: str, consent: str, consent_ref: str
) -> Outcome:
    """Add photos. Without --patients, each photo is its own patient."""
    if bool(consent) != bool(consent_ref.strip()):
        raise click.UsageError("--consent and --consent-ref go together.")
    origin = Origin(
        patients=source_of_path(table) if table else None,
        external=external.strip(),
        consent=Statement(parse_purposes(consent), consent_ref.strip()) if consent else None,
    )
    study = find_study(key)
    with progress_bar() as progress:
        report = import_photos(Importer(study, progress=progress), sources_under(path), origin)
    return _outcome(Message("Photos"), report)


@imports.command()
@click.argument("key", metavar="STUDY")
@click.argument("table", type=FILE)
def patients(key: str, table: Path) -> Outcome:
    """Add or update patients, with attributes and consent, from a CSV or Excel table."""
    study = find_study(key)
    with progress_bar() as progress:
        report = import_patients(Importer(study, progress=progress), source_of_path(table))
    return _outcome(Message("Patients"), report)


@imports.command()
@click.argument("key", metavar="STUDY")
@click.argument("path", type=ANY_PATH)
@click.option("--question", metavar="Q", help="The question that they answer.")
@click.option(
    "--format", "format_name", type=click.Choice(list(READERS)), help="Found if not given."
)
@click.option("--final", is_flag=True, help="They settle their cases.")
@click.option("--reader", metavar="NAME", default="", help="They are this person's readings.")
@click.option("--proposals", is_flag=True, help="They are a start for readers to correct.")
def labels(
    key: str,
    path: Path,
    question: str | None,
    format_name: str | None,
    final: bool,
    reader: str,
    proposals: bool,
) -> Outcome:
    """Add masks, a table of choices or boxes, or the labels of an export."""
    if final + bool(reader) + proposals > 1:
        raise click.UsageError("Give only one of --final, --reader and --proposals.")
    study = find_study(key)
    plan = Plan(
        standing=Standing.FINAL if final else Standing.PROPOSALS if proposals else None,
        reader=reader.strip(),
        question=find_question(study, question) if question else None,
        format=format_name,
    )
    with progress_bar() as progress:
        report = import_labels(Importer(study, progress=progress), sources_under(path), plan)
    return _outcome(Message("Labels"), report)


def _outcome(things: Message, report: Report) -> Outcome:
    counts = {verdict.value: report.count(verdict) for verdict in Verdict}
    summary = Message(
        "{things}: {added} added, {updated} updated, {skipped} skipped, {refused} refused.",
        things=things,
        **counts,
    )
    return Outcome(
        {**counts, **asdict(report)},
        [*_remarks(report), summary, *report.notes],
        refused=report.count(Verdict.REFUSED) > 0,
    )


def _remarks(report: Report) -> Iterator[Message | str]:
    """Every refusal, and the first few of the other remarks."""
    told = [result for result in report.results if result.message]
    remarks = [result for result in told if result.verdict is not Verdict.REFUSED]
    for result in remarks[:MOST_REMARKS]:
        yield f"{result.file}{f':{result.row}' if result.row else ''}: {result.message}"
    if len(remarks) > MOST_REMARKS:
        yield Message("... and {n} more; --json lists them all.", n=len(remarks) - MOST_REMARKS)
    yield from dict.fromkeys(str(r.message) for r in told if r.verdict is Verdict.REFUSED)
