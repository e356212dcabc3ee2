"""`glossa retrain`, `promote`, `models` and `weights`."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click
from rich.table import Table

from ml.estimate import Estimate
from ml.evaluation.scores import Scores
from ml.messages import Message, Refusal
from ml.recipes.contract import Budget
from ml.reports.document import NOT_A_DEVICE
from server.cli.command import Command, Outcome
from server.cli.progress import progress_bar
from server.cli.waiting import wait_for
from server.registry import live, retraining
from server.registry.models import Model, with_lapsed
from server.registry.overview import cautions
from server.registry.runs import LARGEST_SEED, Order, Promotion
from server.studies.studies import find_study

budget_option = click.option(
    "--budget",
    type=click.Choice([budget.value for budget in Budget]),
    default=Budget.STANDARD.value,
    show_default=True,
)
seed_option = click.option(
    "--seed", type=click.IntRange(0, LARGEST_SEED), default=0, show_default=True
)


@click.command(cls=Command)
@click.argument("key", metavar="STUDY")
@click.argument("target", metavar="QUESTION")
@click.option("--recipe", help="By default the live model's, or else the first of its kind.")
@budget_option
@click.option("--promote", is_flag=True, help="Make the new model the live one.")
@seed_option
@click.option("--fresh", is_flag=True, help="Start from public weights, not from the live model.")
def retrain(
    key: str, target: str, recipe: str | None, budget: str, promote: bool, seed: int, fresh: bool
) -> Outcome:
    """Freeze a dataset, then train and score a model for a question or a patient attribute."""
    promotion = Promotion.ALWAYS if promote else Promotion.NEVER
    order = Order(target, recipe, Budget(budget), promotion, seed, fresh)
    job = wait_for(retraining.retrain(find_study(key), order, None))
    model = Model.objects.get(pk=job.result["model"])
    text = [
        Message(
            "Trained model {model}: {target}, version {version}, on {photos} photos of {patients} "
            "patients.",
            model=model.pk,
            target=target,
            version=model.version,
            photos=model.card.photos,
            patients=model.card.patients,
        ),
        Message.from_json(model.verdict),
    ]
    return Outcome(describe(model) | {"job": job.pk}, [*text, *_report(model)])


@click.command(cls=Command)
@click.argument("number", metavar="MODEL", type=int)
def promote(number: int) -> Outcome:
    """Make a model the live one for its question. With an older model, this rolls back."""
    model = Model.objects.filter(pk=number).first()
    if model is None:
        raise Refusal("There is no model {model}. `glossa models STUDY` lists them.", model=number)
    live.promote(model, None)
    return Outcome(describe(model), _report(model))


@click.command(cls=Command)
@click.argument("key", metavar="STUDY")
def models(key: str) -> Outcome:
    """List a study's models, with their scores."""
    found = with_lapsed(list(find_study(key).models.order_by("target", "version")))
    table = Table("Model", "Question", "Version", "Photos", "Validation", "Test", "", box=None)
    for model in found:
        table.add_row(
            *map(str, (model.pk, model.target, model.version, model.card.photos)),
            headline(model.card.validation, Message("provisional")),
            headline(model.card.test, Message("not yet scored")),
            "consent lapsed" if model.lapsed else "live" if model.live else "",
        )
    none = Message("{study} has no model yet. Train one with `glossa retrain`.", study=key)
    data = {"models": [describe(model) for model in found]}
    return Outcome(data, [table, NOT_A_DEVICE] if found else [none])


@click.command(cls=Command)
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path, resolve_path=True))
@click.option(
    "--papers", is_flag=True, help="Also those of the papers' protocols and recipes: over 1 GB."
)
def weights(folder: Path, papers: bool) -> Outcome:
    """Download the pretrained weights, for a machine with no internet."""
    from ml.nn.weights import fetch_weights  # The hub's client is slow to import.

    try:
        with progress_bar() as progress:
            files = fetch_weights(folder, papers=papers, progress=progress)
    except OSError as error:
        raise Refusal(
            "{path} cannot be written: {cause}. Check the place and its free space.",
            path=str(folder),
            cause=error.strerror or str(error),
        ) from error
    done = Message(
        "The weights are in {folder}. Copy it to the other machine, and set GLOSSA_WEIGHTS to it.",
        folder=str(folder),
    )
    return Outcome({"folder": folder, "files": files}, [done])


def describe(model: Model) -> dict[str, Any]:
    card, choice = model.card, model.choice_of_weights
    scored = card.test or card.validation
    return {
        "model": model.pk,
        "target": model.target,
        "version": model.version,
        "live": model.live and not model.lapsed,
        "provisional": card.provisional,
        "photos": card.photos,
        "patients": card.patients,
        "primary": scored and scored.primary,
        "test": card.test and as_data(card.test.metrics),
        "validation": card.validation and as_data(card.validation.metrics),
        "verdict": Message.from_json(model.verdict),
        "pretraining": model.pretraining_id,
        "choice_of_weights": choice and Message.from_json(choice),
        "cautions": cautions(model, None),
        "dataset": model.dataset_id,
        "flow": model.dataset.census["flow"],
        "trace": asdict(card.trace),
        "notice": NOT_A_DEVICE,
    }


def as_data(metrics: Mapping[str, Estimate]) -> dict[str, Any]:
    return {name: asdict(figure) for name, figure in metrics.items()}


def as_table(by_patients: Mapping[str, Mapping[str, Estimate]]) -> Table:
    table = Table("Patients", "Metric", "Value", "95% interval", "n", box=None)
    for patients, metrics in by_patients.items():
        for name, figure in metrics.items():
            interval = f"{figure.low:.3f} to {figure.high:.3f}"
            table.add_row(patients, name, f"{figure.value:.3f}", interval, str(figure.n))
    return table


def headline(scores: Scores | None, absent: Message) -> str:
    if scores is None:
        return str(absent)
    figure = scores.headline
    return (
        f"{scores.primary} {figure.value:.3f} ({figure.low:.3f} to {figure.high:.3f}, n={figure.n})"
    )


def _report(model: Model) -> list[Message | Table]:
    splits = {"test": model.card.test, "validation": model.card.validation}
    metrics = {name: scores.metrics for name, scores in splits.items() if scores}
    if model.live:
        state = Message("Model {model} is live for {target}.", model=model.pk, target=model.target)
    else:
        state = Message("It is not live. To use it: glossa promote {model}", model=model.pk)
    return [*([as_table(metrics)] if metrics else []), *cautions(model, None), state, NOT_A_DEVICE]
