"""`glossa simulate`."""

import json
from pathlib import Path

import click
from rich.table import Table

from ml.messages import Message
from ml.reports.document import NOT_A_DEVICE
from ml.reports.folder import write_report
from ml.selection import report
from ml.selection.curves import LABELS, SEEDS, Plan
from server.cli.command import Command, Outcome
from server.cli.waiting import wait_for
from server.registry.runs import LARGEST_SEED
from server.selection.models import Simulation
from server.selection.simulations import as_data, as_html, request_simulation
from server.studies.studies import find_question, find_study

DEFAULT = Plan()


@click.command(cls=Command, context_settings={"show_default": True})
@click.argument("key", metavar="STUDY")
@click.argument("question")
@click.option(
    "--out",
    required=True,
    type=click.Path(file_okay=False, path_type=Path, resolve_path=True),
    help="The folder for report.html and report.json.",
)
@click.option("--seeds", type=click.IntRange(SEEDS[0], SEEDS[-1]), default=DEFAULT.seeds)
@click.option(
    "--labels",
    type=click.IntRange(LABELS[0], LABELS[-1]),
    default=DEFAULT.labels,
    help="How many labels to replay, at most.",
)
@click.option("--first-seed", type=click.IntRange(0, LARGEST_SEED), default=0)
def simulate(
    key: str, question: str, out: Path, seeds: int, labels: int, first_seed: int
) -> Outcome:
    """Replay a question's labels to compare Glossa's reading order with random order."""
    asked = find_question(find_study(key), question)
    # A folder that cannot be made should show before the minutes of work, not after them.
    out.mkdir(parents=True, exist_ok=True)
    job = wait_for(request_simulation(asked, Plan(seeds, labels, first_seed), None))
    simulation = Simulation.objects.get(pk=job.result["simulation"])
    data = as_data(simulation)
    texts = {"report.json": json.dumps(data, indent=2), "report.html": as_html(simulation)}
    write_report(out, ((name, text.encode()) for name, text in texts.items()))

    summary = report.summary(simulation.curves)
    table = Table(*map(str, summary.headings))
    for row in summary.rows:
        table.add_row(*map(str, row))
    written = Message("The report is {path}", path=str(out / "report.html"))
    finding = report.finding(simulation.curves)
    return Outcome(data | {"out": out}, [finding, table, written, NOT_A_DEVICE])
