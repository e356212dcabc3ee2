"""`glossa protocols`, `glossa evaluate` and `glossa runs`."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any, TypeVar

import click
from django.utils import translation
from django.utils.timezone import localtime
from rich.console import RenderableType
from rich.table import Table

from ml.estimate import Estimate
from ml.messages import Message, Refusal
from ml.protocols.binding import OPTIONS, use_names
from ml.protocols.enrollment import patients_among
from ml.protocols.outline import Protocol
from ml.protocols.table import PROTOCOLS, find_protocol
from ml.recipes.contract import Budget
from ml.reports.document import NOT_A_DEVICE, in_words
from ml.reports.folder import write_report
from server.api.protocols import BUDGETS, ProtocolSerializer
from server.cli.command import Command, Group, Outcome, say, stderr
from server.cli.waiting import wait_for
from server.datasets.models import Dataset
from server.evaluations import comparing
from server.evaluations import runs as running
from server.evaluations.models import Run
from server.evaluations.overview import overview
from server.evaluations.planning import Order, Prospect, offer, prospect
from server.evaluations.reports import Copy
from server.evaluations.sharing import call_helper
from server.jobs import queueing
from server.jobs.models import Job, Queue
from server.jobs.processes import Child
from server.registry.runs import LARGEST_SEED
from server.studies.models import Study
from server.studies.studies import find_study

LANGUAGES = {"en": "en", "zh": "zh-hans"}

_Function = TypeVar("_Function", bound=Callable[..., Outcome])


def _report_options(*, required: bool = True) -> Callable[[_Function], _Function]:
    out = click.option(
        "--out",
        required=required,
        type=click.Path(file_okay=False, path_type=Path, resolve_path=True),
        help="The folder for report.html, report.json, the tables and the figures.",
    )
    language = click.option("--language", type=click.Choice(LANGUAGES), default="en")
    return lambda function: out(language(function))


_workers_option = click.option(
    "--workers",
    type=click.IntRange(1, 64),
    default=1,
    help="Share the units among this many processes here. Running workers help in any case.",
)


def _pairs(context: click.Context, _: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    use: dict[str, str] = {}
    for pair in given:
        name, sign, value = (part.strip() for part in pair.partition("="))
        if not sign or use.setdefault(name, value) != value:
            raise click.BadParameter(f'"{pair}": give each input once, as INPUT=NAME.')
    return use


@click.command(cls=Command)
def protocols() -> Outcome:
    """List the papers' protocols, with what --use can set in each."""
    listed = list(map(find_protocol, PROTOCOLS))
    text = [line for protocol in listed for line in _described(protocol)]
    return Outcome({"protocols": ProtocolSerializer(listed, many=True).data}, text)


@click.command(cls=Command, context_settings={"show_default": True})
@click.argument("key", metavar="STUDY")
@click.argument("protocol")
@click.option(
    "--use",
    multiple=True,
    metavar="INPUT=NAME",
    callback=_pairs,
    help="The question, attribute or option for a part that `glossa protocols` lists.",
)
@click.option("--budget", type=click.Choice(BUDGETS), default=Budget.STANDARD.value)
@click.option("--seed", type=click.IntRange(0, LARGEST_SEED), default=0)
@click.option("--dataset", type=int, help="A frozen dataset's id. By default one is frozen now.")
@click.option("--dry-run", is_flag=True, help="Only tell what is missing, and the time it takes.")
@_workers_option
@_report_options(required=False)
def evaluate(
    key: str,
    protocol: str,
    use: dict[str, str],
    budget: str,
    seed: int,
    dataset: int | None,
    dry_run: bool,
    workers: int,
    out: Path | None,
    language: str,
) -> Outcome:
    """Run a paper's whole evaluation, and write its report.

    After an interruption, the same command goes on from the finished units.
    """
    if out is None and not dry_run:
        raise click.UsageError("Give --out, the folder for the report, or --dry-run.")
    study = find_study(key)
    frozen = None if dataset is None else _dataset(study, dataset)
    order = Order(protocol, use, Budget(budget), seed, frozen)
    found = prospect(study, order, offer(study, order, None), None)
    if dry_run or out is None:
        return _preview(found)
    if not found.enrollment.problems:
        # A folder that cannot be made should show before the hours of work, not after them.
        out.mkdir(parents=True, exist_ok=True)
        for line in _preview(found).text:
            say(line, stderr)
    return _see_through(running.start(study, order, None), workers, out, language)


@click.group(cls=Group)
def runs() -> None:
    """List, resume, repeat, compare and cancel runs of protocols, and write their reports."""


@runs.command("list")
@click.argument("key", metavar="STUDY")
@click.option("--limit", default=20, show_default=True, type=click.IntRange(1, 10_000))
def list_runs(key: str, limit: int) -> Outcome:
    """Show a study's newest runs."""
    found = [_facts(run) for run in find_study(key).runs.order_by("-pk")[:limit]]
    table = Table("Run", "Protocol", "Target", "Budget", "Dataset", "State", "Started", box=None)
    for run in found:
        cells = [run[name] for name in ("run", "protocol", "target", "budget", "dataset")]
        state = f"{run['state']} {run['standing']['finished']}/{run['standing']['units']}"
        table.add_row(*map(str, cells), state, f"{localtime(run['created_at']):%Y-%m-%d %H:%M}")
    shown = table if found else Message("{study} has had no runs yet.", study=key)
    return Outcome({"runs": found}, [shown])


@runs.command()
@click.argument("run", type=int)
@_workers_option
@_report_options()
def resume(run: int, workers: int, out: Path, language: str) -> Outcome:
    """Go on from the finished units of a run, and write its report."""
    found = running.find_run(run)
    out.mkdir(parents=True, exist_ok=True)
    running.resume(found, None)
    return _see_through(found, workers, out, language)


@runs.command()
@click.argument("run", type=int)
@_workers_option
@_report_options()
def again(run: int, workers: int, out: Path, language: str) -> Outcome:
    """Do a run anew, with the same dataset, inputs, masks, budget and seed."""
    found = running.find_run(run)
    out.mkdir(parents=True, exist_ok=True)
    return _see_through(running.repeat(found, None), workers, out, language)


@runs.command()
@click.argument("run", type=int)
@_report_options()
def report(run: int, out: Path, language: str) -> Outcome:
    """Write a finished run's report, with the pictures that consent allows today."""
    return _write(running.find_run(run), out, language)


@runs.command()
@click.argument("run", type=int)
def cancel(run: int) -> Outcome:
    """Stop a run on every worker. Its finished units are kept."""
    running.cancel(found := running.find_run(run), None)
    return Outcome(_facts(found), [Message("Run {run} was canceled.", run=run)])


@runs.command()
@click.argument("first", type=int)
@click.argument("second", type=int)
def compare(first: int, second: int) -> Outcome:
    """Set two runs side by side, on the photos that both held out."""
    pairings = comparing.compare(running.find_run(first), running.find_run(second), None)
    if not pairings:
        raise Refusal("These runs have too few held-out patients in common to be compared.")
    table = Table(
        pairings[0].comparison.metric, f"Run {first}", f"Run {second}", "Difference", box=None
    )
    for pairing in pairings:
        found = pairing.comparison
        figures = (
            in_words(found.first),
            in_words(found.second),
            in_words(found.difference, signed=True),
        )
        table.add_row(pairing.name, *map(str, figures))
    return Outcome({"pairings": list(map(asdict, pairings))}, [table, NOT_A_DEVICE])


def _described(protocol: Protocol) -> Iterator[Message | RenderableType]:
    yield f"{protocol.name}: {protocol.title}"
    table = Table(box=None, show_header=False, padding=(0, 0, 0, 2))
    for wanted in protocol.inputs:
        kind = f"{wanted.kind}{' or attribute' * wanted.attribute}{', optional' * wanted.optional}"
        table.add_row(wanted.name, kind, str(wanted.about))
    for role in protocol.roles:
        table.add_row(role.name, "option", str(role.about))
    if OPTIONS in use_names(protocol):
        table.add_row(OPTIONS, "a,b,c", str(Message("The options that take part. By default all.")))
    for setting in protocol.settings:
        table.add_row(setting.name, " | ".join(setting.choices), str(setting.about))
    yield from (table, "")


def _dataset(study: Study, number: int) -> Dataset:
    datasets = study.datasets.labeled()
    if dataset := datasets.filter(pk=number).first():
        return dataset
    newest = [f"{each.pk} ({each.target})" for each in datasets.order_by("-pk")[:10]]
    raise Refusal(
        "{study} has no dataset {dataset}. Its newest: {known}.",
        study=study.key,
        dataset=number,
        known=", ".join(newest) or "-",
    )


def _preview(found: Prospect) -> Outcome:
    enrollment, use = found.enrollment, {**found.binding.keys, **found.binding.roles}
    sizes = {
        "patients": patients_among(enrollment.development),
        "test_patients": patients_among(enrollment.test),
    }
    text = [
        Message(
            "With {use}: {patients} patients in the folds, and {test_patients} for the test.",
            use=", ".join(f"{name}={key}" for name, key in use.items()),
            **sizes,
        ),
        *enrollment.notes,
        *(enrollment.problems or [found.estimate()]),
    ]
    if found.stand_ins:
        text.insert(
            1, Message("Photos that get the live model's mask: {count}.", count=found.stand_ins)
        )
    data = {
        "use": use,
        **sizes,
        "stand_ins": found.stand_ins,
        "problems": enrollment.problems,
        "notes": enrollment.notes,
        "cpu_seconds": found.cpu_seconds,
        "seconds": found.seconds,
    }
    return Outcome(data, text, refused=bool(enrollment.problems))


def _see_through(run: Run, workers: int, out: Path, language: str) -> Outcome:
    told = Message(
        "This is run {run}. If it is stopped, `glossa runs resume {run}` goes on with it.",
        run=run.pk,
    )
    say(told, stderr)
    with _helpers(run, workers):
        wait_for(running.job_of(run))
    return _write(run, out, language)


@contextmanager
def _helpers(run: Run, workers: int) -> Iterator[None]:
    with ExitStack() as children:
        if workers > 1:
            # Each process would otherwise take every core for its own threads.
            os.environ.setdefault("OMP_NUM_THREADS", str(max(1, (os.cpu_count() or 1) // workers)))
        for _ in range(workers - 1):
            job = call_helper(run)
            children.callback(_dismiss, job)
            children.enter_context(Child("workers", Queue.TRAIN, "auto", job.pk))
        yield


def _dismiss(helper: Job) -> None:
    """Its stopped process hands it back, and no other may ever come for it."""
    with suppress(Refusal):
        queueing.cancel(helper)


def _write(run: Run, out: Path, language: str) -> Outcome:
    with translation.override(LANGUAGES[language]):
        copy = Copy(run, None)
        write_report(out, copy.files())
    data = copy.data
    metrics = data["metrics"][:2]
    table = Table("", *(data["metric_names"][metric] for metric in metrics), box=None)
    rows = [(arm["name"] + " *" * (arm["key"] == data["winner"]), arm) for arm in data["arms"]]
    if data["test"]:
        rows.append((str(Message("* on the test patients")), data["test"]))
    for name, arm in rows:
        figures = (arm["metrics"].get(metric) for metric in metrics)
        table.add_row(name, *(str(in_words(Estimate(**one))) if one else "-" for one in figures))
    written = Message("The report is {path}", path=str(out / "report.html"))
    return Outcome(data | {"out": out}, [table, *data["cautions"], written, NOT_A_DEVICE])


def _facts(run: Run) -> dict[str, Any]:
    shown = overview(run, None)
    return {
        "run": run.pk,
        "protocol": run.protocol,
        "target": run.dataset.target,
        "use": run.use,
        "budget": run.budget,
        "seed": run.seed,
        "dataset": run.dataset_id,
        "state": shown.job.state,
        "standing": asdict(shown.standing),
        "created_at": run.created_at,
    }
