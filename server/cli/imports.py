"""`glossa import`: photos, patients and labels."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any, TypeVar

import click

from ml.messages import Message
from server.cli.command import Group, Outcome
from server.cli.previews import photos_outcome, table_outcome
from server.cli.progress import progress_bar
from server.config.text import ENCODINGS
from server.exchange.claims import Standing
from server.exchange.formats import READERS
from server.exchange.importer import Importer
from server.exchange.label_import import Plan, import_labels, parse_renames
from server.exchange.mapping import Choices
from server.exchange.matching import choose_rule
from server.exchange.patient_import import import_patients
from server.exchange.patient_table import parse_purposes
from server.exchange.photo_import import import_photos
from server.exchange.photo_plan import Origin, preview_photos
from server.exchange.results import Report, Verdict
from server.exchange.sources import in_encoding, source_of_path, sources_under
from server.exchange.table_preview import preview_table
from server.patients.consent import Statement
from server.studies.studies import find_question, find_study

MOST_REMARKS = 20
ANY_PATH = click.Path(exists=True, path_type=Path)
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
ENCODING = click.option(
    "--encoding",
    type=click.Choice(ENCODINGS, case_sensitive=False),
    help="Of a text table, where Glossa asks for it.",
)

_Function = TypeVar("_Function", bound=Callable[..., Any])


def mapping_options(command: _Function) -> _Function:
    for option in (
        click.option("--preview", is_flag=True, help="Say what it would do, and store nothing."),
        ENCODING,
        click.option(
            "--value",
            "values",
            metavar="HEADER TEXT=OPTION",
            type=(str, str),
            multiple=True,
            help="The option that a cell's text stands for; none means not recorded.",
        ),
        click.option(
            "--column",
            "columns",
            metavar="HEADER=TARGET",
            multiple=True,
            help="What a column stands for: a key, or new:number|choice|text. None leaves it out.",
        ),
    ):
        command = option(command)
    return command


@click.group(cls=Group)
def imports() -> None:
    """Bring in photos, patients or labels. Running an import again adds nothing twice."""


@imports.command()
@click.argument("key", metavar="STUDY")
@click.argument("path", metavar="FOLDER|ZIP|FILE", type=ANY_PATH)
@click.option("--patients", "table", metavar="TABLE", type=FILE, help="Whose each photo is.")
@click.option("--by-folder", is_flag=True, help="Each photo's folder is named after its patient.")
@click.option("--pattern", default="", help='Where the code stands in a name: "{patient}_*".')
@click.option("--external", metavar="SITE", default="", help="Make them all test patients.")
@click.option("--device", metavar="NAME", default="", help="In place of each file's camera.")
@click.option("--consent", metavar="PURPOSES", default="", help="Any of label,train,share.")
@click.option("--consent-ref", metavar="TEXT", default="", help="Where that consent is on file.")
@mapping_options
def photos(
    key: str,
    path: Path,
    table: Path | None,
    consent: str,
    consent_ref: str,
    preview: bool,
    **options: Any,
) -> Outcome:
    """Add photos. Without a table, --by-folder or --pattern, each is its own patient."""
    if bool(consent) != bool(consent_ref.strip()):
        raise click.UsageError("--consent and --consent-ref go together.")
    origin = Origin(
        patients=in_encoding(source_of_path(table), options["encoding"]) if table else None,
        external=options["external"].strip(),
        consent=Statement(parse_purposes(consent), consent_ref.strip()) if consent else None,
        rule=choose_rule(options["by_folder"], options["pattern"]),
        choices=_choices(options),
        device=options["device"].strip(),
    )
    study = find_study(key)
    if preview:
        return photos_outcome(preview_photos(Importer(study), sources_under(path), origin))
    with progress_bar() as progress:
        report = import_photos(Importer(study, progress=progress), sources_under(path), origin)
    return _outcome(Message("Photos"), report)


@imports.command()
@click.argument("key", metavar="STUDY")
@click.argument("table", type=FILE)
@click.option("--final", is_flag=True, help="The table's labels settle their cases.")
@click.option("--reader", metavar="NAME", default="", help="They are this person's readings.")
@click.option("--readings", is_flag=True, help="They are readings, by its reader column.")
@mapping_options
def patients(
    key: str, table: Path, final: bool, reader: str, readings: bool, preview: bool, **options: Any
) -> Outcome:
    """Add or update patients, with attributes, consent and labels, from a CSV or Excel table."""
    if final + bool(reader) + readings > 1:
        raise click.UsageError("Give only one of --final, --reader and --readings.")
    study, choices = find_study(key), _choices(options)
    source = in_encoding(source_of_path(table), options["encoding"])
    if preview:
        return table_outcome(preview_table(Importer(study), source, choices))
    standing = Standing.FINAL if final else Standing.READINGS
    plan = Plan(standing, reader.strip()) if final or reader or readings else None
    with progress_bar() as progress:
        report, given = import_patients(Importer(study, progress=progress), source, choices, plan)
    outcome = _outcome(Message("Patients"), report)
    if plan is None:
        return outcome
    labeled = _outcome(Message("Labels"), given)
    return Outcome(
        {**outcome.data, "labels": labeled.data},
        [*outcome.text, *labeled.text],
        refused=outcome.refused or labeled.refused,
    )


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
@click.option(
    "--map",
    "renames",
    metavar="THEIRS=OURS",
    multiple=True,
    help="What a label, option or reader of the files is called here.",
)
@ENCODING
def labels(
    key: str,
    path: Path,
    question: str | None,
    format_name: str | None,
    final: bool,
    reader: str,
    proposals: bool,
    **options: Any,
) -> Outcome:
    """Add masks, a table of choices or boxes, or the labels of an export or another tool."""
    if final + bool(reader) + proposals > 1:
        raise click.UsageError("Give only one of --final, --reader and --proposals.")
    study = find_study(key)
    plan = Plan(
        standing=Standing.FINAL if final else Standing.PROPOSALS if proposals else None,
        reader=reader.strip(),
        question=find_question(study, question) if question else None,
        format=format_name,
        renames=parse_renames(options["renames"]),
    )
    files = [in_encoding(file, options["encoding"]) for file in sources_under(path)]
    with progress_bar() as progress:
        report = import_labels(Importer(study, progress=progress), files, plan)
    return _outcome(Message("Labels"), report)


def _choices(options: dict[str, Any]) -> Choices:
    values: dict[str, dict[str, str]] = defaultdict(dict)
    for header, pair in options["values"]:
        values[header] |= parse_renames([pair])
    return Choices(parse_renames(options["columns"]), values)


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
    told = [result for result in report.results if result.message or result.flags]
    remarks = [result for result in told if result.verdict is not Verdict.REFUSED]
    for result in remarks[:MOST_REMARKS]:
        said = [*result.flags, *([str(result.message)] if result.message else [])]
        yield f"{result.file}{f':{result.row}' if result.row else ''}: {', '.join(said)}"
    if len(remarks) > MOST_REMARKS:
        yield Message("... and {n} more; --json lists them all.", n=len(remarks) - MOST_REMARKS)
    yield from dict.fromkeys(str(r.message) for r in told if r.verdict is Verdict.REFUSED)
