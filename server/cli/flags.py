"""`glossa flags`: list flagged photos, and keep or exclude them."""

from typing import Any

import click
from rich.console import RenderableType
from rich.table import Table

from ml.messages import Message
from server.cli.command import Command, Outcome
from server.cli.patient import effects_outcome, photo_named
from server.exchange.regrouping import decide_on
from server.photos.flags import State, flagged
from server.photos.models import Choice, Flag, Photo
from server.studies.studies import find_study

_STATES = click.Choice([state.value for state in State])


@click.command(cls=Command)
@click.argument("key", metavar="STUDY")
@click.option("--state", type=_STATES, default="open", show_default=True, help="Which to list.")
@click.option("--kind", type=click.Choice(Flag.Kind.values), default=None, help="Only this flag.")
@click.option("--keep", metavar="PHOTO", multiple=True, help="This also confirms a duplicate.")
@click.option("--distinct", metavar="PHOTO", multiple=True, help="Keep it, as no duplicate.")
@click.option("--exclude", metavar="PHOTO", multiple=True, help="Any photo, flagged or not.")
@click.option("--reason", metavar="TEXT", default="", help="It goes on record.")
@click.option("--preview", is_flag=True, help="Only say what the decision would do.")
def flags(
    key: str, state: str, kind: str | None, reason: str, preview: bool, **named: tuple[str, ...]
) -> Outcome:
    """List flagged photos, or decide on some. A PHOTO is its name, or "#" and its id."""
    choices = [choice for choice in Choice if named[choice]]
    if len(choices) > 1 or bool(choices) != bool(reason.strip()):
        raise click.UsageError("Give one of --keep, --distinct and --exclude, with --reason.")
    study = find_study(key)
    if not choices:
        found = flagged(study.photos.select_related("patient"), State(state), kind or "")
        return _listing(list(found.prefetch_related("flags__twin__patient", "decisions__by")))
    (choice,) = choices
    photos = set(map(photo_named(study), named[choice]))
    effects = decide_on(study, photos, choice, reason, None, preview=preview)
    done = Message("Photos decided on: {count}.", count=len(photos))
    return effects_outcome(effects, done, preview, photos=sorted(photo.pk for photo in photos))


def _listing(photos: list[Photo]) -> Outcome:
    rows = [_describe(photo) for photo in photos]
    table = Table("Id", "Photo", "Patient", "Flags", "Decision", box=None)
    for row in rows:
        twins = (f"like {t['name']} (#{t['id']}, {t['split']})" for t in row["twins"])
        last = row["decisions"][0] if row["decisions"] else None
        waiting = "withheld until decided" if row["withheld"] else ""
        table.add_row(
            f"#{row['id']}",
            row["name"],
            f"{row['patient']} ({row['split']})",
            ", ".join([*row["flags"], *twins]),
            f"{last['choice']}: {last['reason']}" if last else waiting,
        )
    text: list[Message | RenderableType] = [table if rows else Message("There are no such flags.")]
    return Outcome({"count": len(rows), "photos": rows}, text)


def _describe(photo: Photo) -> dict[str, Any]:
    decisions = sorted(photo.decisions.all(), key=lambda decision: -decision.pk)
    return {
        **_identify(photo),
        "withheld": photo.withheld,
        "flags": photo.flag_kinds,
        "twins": [_identify(flag.twin) for flag in photo.flags.all() if flag.twin],
        "decisions": [
            {
                "choice": d.choice,
                "reason": d.reason,
                "by": d.by and d.by.username,
                "at": d.created_at,
            }
            for d in decisions
        ],
    }


def _identify(photo: Photo) -> dict[str, Any]:
    patient = photo.patient
    return {"id": photo.pk, "name": photo.name, "patient": patient.code, "split": patient.split}
