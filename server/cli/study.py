"""`glossa study`."""

from pathlib import Path

import click

from ml.messages import Message
from server.cli.command import Group, Outcome
from server.studies.files import LARGEST_FILE, TEMPLATES, read_study_file, read_template
from server.studies.models import Study
from server.studies.studies import create_study


@click.group(cls=Group)
def study() -> None:
    """Make and list studies."""


@study.command()
@click.argument("key", metavar="STUDY")
@click.option("--template", type=click.Choice(TEMPLATES), help="Start from a template.")
@click.option(
    "--file",
    "path",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Start from a study file.",
)
@click.option("--title", default="", help="What people see in the browser.")
def create(key: str, template: str | None, path: Path | None, title: str) -> Outcome:
    """Start a study from a template or a study file."""
    if template and not path:
        file = read_template(template)
    elif path and not template:
        with path.open("rb") as opened:
            file = read_study_file(path.name, opened.read(LARGEST_FILE + 1))
    else:
        raise click.UsageError("Give either --template or --file.")
    created = create_study(key, file, None, title=title)
    questions = [question.key for question in created.questions.all()]
    told = Message(
        "Created the study {study}, which asks: {questions}.",
        study=key,
        questions=", ".join(questions),
    )
    return Outcome({"study": key, "title": created.title, "questions": questions}, [told])


@study.command("list")
def list_studies() -> Outcome:
    """List the studies."""
    studies = list(Study.objects.order_by("key").values("key", "title"))
    lines = [f"{found['key']}  {found['title']}" for found in studies]
    empty = Message("There is no study yet. Start one with `glossa study create`.")
    return Outcome({"studies": studies}, lines or [empty])
