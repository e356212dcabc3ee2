import re
import unicodedata
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click
from rich.console import RenderableType
from rich.table import Table

from ml.agreement.bootstrap import Figure
from ml.agreement.pairs import self_agreement
from ml.agreement.ratings import Ratings
from ml.messages import Message, Refusal
from ml.reports.document import NOT_A_DEVICE
from server.cli.command import Command, Outcome
from server.exchange.cells import is_blank
from server.exchange.tables import MAX_TABLE_BYTES, located, read_table
from server.labeling.dashboard.agreement import (
    Agreement,
    basis,
    question_agreement,
    rated_agreement,
)
from server.labeling.dashboard.likeliest import Method, export_likeliest, likeliest
from server.labeling.dashboard.scope import Scope, Subset
from server.labeling.dashboard.statistics import TITLES, Figures, Measured, Statistic, flattened
from server.labeling.dashboard.table import paper_table
from server.studies.studies import find_question, find_study

_OUTPUT = click.Path(dir_okay=False, path_type=Path)
_MOST_PAIRS_PRINTED = 28
_BRIEF = (
    Statistic.SHARE,
    Statistic.PERCENT_AGREEMENT,
    Statistic.SPECIFIC_AGREEMENT,
    Statistic.COHEN_KAPPA,
    Statistic.FLEISS_KAPPA,
    Statistic.DICE,
    Statistic.IOU,
)


@click.command(cls=Command)
@click.argument("study", required=False)
@click.argument("question", required=False)
@click.option("--table", type=click.Path(path_type=Path), help="A table of item,reader,answer.")
@click.option(
    "--method",
    type=click.Choice([method.value for method in Method]),
    default=Method.MAJORITY.value,
    show_default=True,
    help="How --out picks each answer.",
)
@click.option("--out", type=_OUTPUT, help="Write item,answer,confidence to this CSV file.")
@click.option("--figures", type=_OUTPUT, help="Write the statistics to this CSV file.")
@click.option("--order", metavar="A,B,C", help="With --table: all options, lowest first.")
@click.option(
    "--subset",
    type=click.Choice([subset.value for subset in Subset]),
    help="With a study: only its random sample, or only readings made without a proposal.",
)
def agreement(
    study: str | None,
    question: str | None,
    table: Path | None,
    method: str,
    out: Path | None,
    figures: Path | None,
    order: str | None,
    subset: str | None,
) -> Outcome:
    """Measure how well the readers of a study's question, or those of a table, agree."""
    files = [path.resolve() for path in (table, out, figures) if path]
    if len(set(files)) < len(files):
        raise click.UsageError("--table, --out and --figures must be different files.")
    if table and not (study or subset):
        ratings = _read(table, order)
        found, repeats = rated_agreement(ratings), self_agreement(ratings)
        answers = likeliest(ratings, Method(method)) if out else None
        own = {name: Measured.of(pair) for name, pair in repeats.items()}
        notes = [Message("Where a reader read an item again, the first answer counts.")] * bool(own)
        data: dict[str, Any] = {"readers": len(ratings.readers), "readings": len(ratings.item)}
    elif study and question and not (table or order):
        scope = Scope(find_question(find_study(study), question), None, Subset(subset or "all"))
        answers = export_likeliest(scope, Method(method)) if out else None
        found, counts, own = question_agreement(scope), basis(scope), {}
        notes, data = counts.notes(), asdict(counts)
    else:
        raise click.UsageError(
            "Give either STUDY QUESTION [--subset ...], or --table FILE [--order ...]."
        )
    if figures:
        _write(figures, paper_table(found, notes, str))
    if out and answers:
        _write(out, answers.table())
        data |= {"method": method, "out": out, "rows": len(answers.rows), "ties": answers.ties}
        data["without_consent"] = answers.without_consent
        wrote = Message("Wrote {count} answers to {file}.", count=len(answers.rows), file=str(out))
        notes += [wrote, *answers.notes()]
    return Outcome(_as_data(found, own) | data, [*_as_text(found, own), *notes, NOT_A_DEVICE])


def _read(path: Path, order: str | None) -> Ratings:
    """An empty answer is a reading that was not made. A `patient` column groups the items."""
    try:
        with path.open("rb") as file:
            content = file.read(MAX_TABLE_BYTES + 1)
    except OSError as error:
        raise located(str(path), _cause(error)) from error
    table = read_table(path.name, content, ["item", "reader", "answer"])
    options = [option.strip() for option in order.split(",")] if order else []
    spellings = {_key(option): option for option in options}
    if len(spellings) < len(options) or "" in spellings:
        raise click.UsageError("--order must name each option once, with commas between them.")
    rows, readers, patients = [], dict[str, str](), dict[str, str]()
    for row in table.rows:
        if is_blank(answer := row["answer"]) and _key(answer) not in spellings:
            continue
        item, reader = _plain(row.text("item")), row.text("reader")
        patient = _plain(row.text("patient")) if "patient" in table.headers else item
        if patients.setdefault(item, patient) != patient:
            cause = Message('An earlier row gives the item "{item}" another patient.', item=item)
            raise located(row.place("patient"), cause)
        reader = readers.setdefault(_key(reader), reader)
        rows.append((item, reader, spellings.setdefault(_key(answer), answer)))
    if not rows:
        raise located(path.name, Message("The answer column is empty. Fill it in."))
    try:
        return Ratings.from_rows(rows, options or None, patients=patients, ordered=bool(options))
    except Refusal as refusal:
        raise located(path.name, refusal.message) from refusal


def _plain(text: str) -> str:
    """A Chinese keyboard types full-width letters and digits."""
    return unicodedata.normalize("NFKC", text)


def _key(text: str) -> str:
    """`Red.` is `red`, and `2.0` is `2`. Signs stay, since `-1` and `+` are answers too."""
    return re.sub(r"(?<=\w)[.。]$|(?<=\d)\.0$", "", _plain(text).casefold())


def _write(path: Path, content: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    except OSError as error:
        raise located(str(path), _cause(error)) from error


def _cause(error: OSError) -> Message:
    return Message(
        "{cause}. Check the path, and that no other program has the file open.",
        cause=error.strerror or str(error),
    )


def _as_data(found: Agreement, own: dict[str, Measured]) -> dict[str, Any]:
    def flat(figures: Figures) -> dict[str, Any]:
        return {name.value: flattened(figure) for name, figure in figures.items()}

    def measured(one: Measured) -> dict[str, Any]:
        return {"items": one.items, **flat(one.figures)}

    return {
        **measured(found.overall),
        "options": {option: flat(figures) for option, figures in found.options.items()},
        "pairs": [{"readers": names, **measured(pair)} for names, pair in found.pairs.items()],
        **({"repeats": {name: measured(one) for name, one in own.items()}} if own else {}),
    }


def _as_text(found: Agreement, own: dict[str, Measured]) -> list[Message | RenderableType]:
    overall = Table("", "Value (95% CI)", "Patients", box=None)
    for name, figure in found.overall.figures.items():
        cells = (_printed(figure), str(figure.estimate.n)) if figure.estimate else (figure.reason,)
        overall.add_row(str(TITLES[name]), *map(str, cells))
    parts: list[Message | RenderableType] = [
        Message("Items with two readers or more: {count}.", count=found.overall.items),
        overall,
    ]
    pairs = {f"{a} / {b} ({pair.items})": pair.figures for (a, b), pair in found.pairs.items()}
    groups = {
        "Option": found.options if found.overall.items else {},
        "Readers (items)": pairs if len(pairs) <= _MOST_PAIRS_PRINTED else {},
        "Repeats (count)": {f"{name} ({one.items})": one.figures for name, one in own.items()},
    }
    for heading, rows in groups.items():
        if rows:
            names = [name for name in _BRIEF if name in next(iter(rows.values()))]
            table = Table(heading, *(str(TITLES[name]) for name in names), box=None)
            for label, figures in rows.items():
                table.add_row(label, *(_printed(figures[name]) for name in names))
            parts += ["", table]
    parts.append("")
    if len(pairs) > _MOST_PAIRS_PRINTED:
        parts.append(
            Message("For all {count} pairs of readers, add --figures FILE.", count=len(pairs))
        )
    return parts


def _printed(figure: Figure) -> str:
    found = figure.estimate
    return f"{found.value:.3f} ({found.low:.2f}, {found.high:.2f})" if found else "-"
