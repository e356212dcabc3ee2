"""`glossa sheet` and `glossa features`: what is measured on one photo, and on all of them."""

from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path

import click
from django.utils import translation

from ml.messages import Message, Refusal
from server.analysis.picks import parse_picks
from server.analysis.printout import WITHHELD, may_share, printout
from server.analysis.sheets import sheet_of
from server.cli.command import Command, Outcome
from server.cli.evaluate import LANGUAGES
from server.cli.patient import photo_named
from server.cli.progress import progress_bar
from server.config.drafts import drafted
from server.exchange.feature_table import FeatureTable
from server.studies.studies import find_study

FILE = click.Path(dir_okay=False, path_type=Path, resolve_path=True)


@click.command(cls=Command)
@click.argument("key", metavar="STUDY")
@click.argument("name", metavar="PHOTO")
@click.option("--out", type=FILE, required=True, help="A new .html file.")
@click.option(
    "--pick",
    "picks",
    metavar="X,Y[,X,Y...]",
    multiple=True,
    help="Also measure a point, a rectangle between two corners, or a polygon. Repeatable.",
)
@click.option("--language", type=click.Choice(LANGUAGES), default="en")
def sheet(key: str, name: str, out: Path, picks: tuple[str, ...], language: str) -> Outcome:
    """Write the analysis sheet of a PHOTO, given by its name or id, as a page to print."""
    photo = photo_named(find_study(key))(name)
    _check_place(out, ".html")
    made = sheet_of(photo, None, parse_picks(picks, photo))
    with translation.override(LANGUAGES[language]):
        _save(out, [printout(made, None).encode()])
    notes = made.notes if may_share(made) else [WITHHELD, *made.notes]
    data = {
        "out": out,
        "photo": photo.pk,
        "features": made.measured.columns(),
        "picks": [asdict(patch) for _, patch in made.picks],
        "notes": notes,
    }
    return Outcome(data, [*notes, Message("The sheet is {path}", path=str(out))])


@click.command(cls=Command)
@click.argument("key", metavar="STUDY")
@click.option("--out", type=FILE, required=True, help="A new .csv or .xlsx file.")
@click.option("--identified", is_flag=True, help="Include patient codes and original file names.")
def features(key: str, out: Path, identified: bool) -> Outcome:
    """Write a row of measurements for each photo whose patient consents to sharing."""
    study = find_study(key)
    _check_place(out, ".csv", ".xlsx")
    with progress_bar() as progress:
        table = FeatureTable(study, None, identified=identified, progress=progress)
        _save(out, table.chunks(out.suffix.lower().removeprefix(".")))
    counts = {"photos": table.written, "unmeasured": table.unmeasured}
    written = Message(
        "Exported to {path}. Photos: {photos}, of which not measured: {unmeasured}. "
        'The column "why_missing" explains each gap.',
        path=str(out),
        **counts,
    )
    notes, left_out = table.selection.notes, list(map(asdict, table.selection.left_out))
    return Outcome({"out": out, **counts, "left_out": left_out, "notes": notes}, [written, *notes])


def _check_place(path: Path, *suffixes: str) -> None:
    if path.suffix.lower() not in suffixes:
        raise Refusal("Give --out a name that ends in {suffix}.", suffix=" / ".join(suffixes))
    if path.exists():
        raise Refusal("{path} exists already. Choose a new name.", path=str(path))


def _save(path: Path, chunks: Iterable[bytes]) -> None:
    """The file appears whole or not at all."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with drafted(path, f".{path.name}.part") as draft, draft.open("wb") as file:
        file.writelines(chunks)
