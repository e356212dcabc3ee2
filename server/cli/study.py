"""`glossa study`."""

from dataclasses import asdict
from pathlib import Path

import click
from rich.console import RenderableType
from rich.table import Table

from ml.messages import Message
from server.cli.command import Group, Outcome
from server.datasets.eligibility import contradicted, contradiction, criteria_of, is_eligible, tally
from server.studies.criteria import CriterionSerializer
from server.studies.files import LARGEST_FILE, TEMPLATES, StudyFile, read_study_file, read_template
from server.studies.models import Study
from server.studies.studies import adopt_eligibility, create_study, find_study

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.group(cls=Group)
def study() -> None:
    """Make and list studies, and see who is eligible."""


@study.command()
@click.argument("key", metavar="STUDY")
@click.option("--template", type=click.Choice(TEMPLATES), help="Start from a template.")
@click.option("--file", "path", type=FILE, help="Start from a study file.")
@click.option("--title", default="", help="What people see in the browser.")
def create(key: str, template: str | None, path: Path | None, title: str) -> Outcome:
    """Start a study from a template or a study file."""
    if template and not path:
        file = read_template(template)
    elif path and not template:
        file = _read(path)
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


@study.command()
@click.argument("key", metavar="STUDY")
@click.option(
    "--file", "path", type=FILE, help="First take the criteria and diagnoses of this study file."
)
def eligibility(key: str, path: Path | None) -> Outcome:
    """Show whom each criterion excludes, and whose values contradict their diagnosis."""
    found = find_study(key)
    if path:
        adopt_eligibility(found, _read(path), None)
    criteria, patients = criteria_of(found), found.patients.all()
    tallied = list(zip(criteria, tally(criteria, patients), strict=True))
    counts = {
        "patients": patients.count(),
        "eligible": patients.filter(is_eligible(criteria)).count(),
    }
    text: list[Message | RenderableType] = [
        Message("Eligible patients: {eligible} of {patients}.", **counts)
    ]
    if criteria:
        text.append(table := Table("Criterion", "Kind", "Excluded by value", "No value", box=None))
        for each, counted in tallied:
            missing = f"{counted.missing} ({each.if_missing})"
            table.add_row(each.key, each.kind, str(counted.by_value), missing)

    contradictions = [
        contradiction(diagnosis, patient)
        for diagnosis in found.diagnoses.select_related("attribute")
        for patient in contradicted(diagnosis, patients).iterator()
    ]
    if found.diagnoses.exists():
        told = Message("Diagnoses that the values contradict: {count}.", count=len(contradictions))
        text.append(told)
    if contradictions:
        text.append(table := Table("Patient", "Recorded", "Values", box=None))
        for one in contradictions:
            values = ", ".join(f"{name} {value:g}" for name, value in one.values.items())
            table.add_row(one.code, f"{one.attribute}: {one.recorded}", values)
    data = {
        "criteria": [{**CriterionSerializer(each).data, **asdict(n)} for each, n in tallied],
        "contradictions": [asdict(one) for one in contradictions],
    }
    return Outcome({**counts, **data}, text)


def _read(path: Path) -> StudyFile:
    with path.open("rb") as opened:
        return read_study_file(path.name, opened.read(LARGEST_FILE + 1))
