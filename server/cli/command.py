"""What all commands share: `--json`, refusals, exit status and a data folder that is ready.

Django is imported inside the functions, since `glossa serve` has work to begin before that.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

import click
from rich.console import Console, RenderableType

from ml.messages import Message, Refusal
from server.config.bootstrap import prepare_data

# Markup is off, so that a photo named "[red].jpg" or ":smile:.jpg" prints as it is.
stdout = Console(markup=False, emoji=False, highlight=False)
stderr = Console(markup=False, emoji=False, highlight=False, stderr=True)


@dataclass(frozen=True, slots=True)
class Outcome:
    """What a command did: `data` for `--json`, and `text` for a person.

    `refused` says that a part was not done, such as one file of a batch, and sets exit status 1.
    """

    data: Mapping[str, Any]
    text: Sequence[Message | RenderableType] = ()
    refused: bool = False


class Command(click.Command):
    """A command whose function returns an `Outcome` or raises a `Refusal`."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.params.append(
            click.Option(["--json", "as_json"], is_flag=True, help="Print one JSON object.")
        )

    def prepare(self) -> None:
        prepare_data()

    def invoke(self, ctx: click.Context) -> None:
        as_json = ctx.params.pop("as_json")
        try:
            self.prepare()
            outcome: Outcome = super().invoke(ctx)
        except Refusal as refusal:
            outcome = _refused(refusal.message)
        except OSError as error:
            outcome = _refused(Message("The system refused: {cause}", cause=str(error)))
        except Exception as error:
            from server.config.outages import outage

            if not (found := outage(error)):
                raise
            outcome = _refused(
                Message("{cause} Put that right, and try again.", cause=found.message)
            )
        if as_json:
            click.echo(json.dumps(outcome.data, default=_plain, indent=2))
        else:
            for part in outcome.text:
                say(part)
        ctx.exit(1 if outcome.refused else 0)


class Group(click.Group):
    """A group whose subcommands are all of the class `Command`."""

    command_class = Command


def say(part: Message | RenderableType, console: Console = stdout) -> None:
    """Print a table, or a sentence left unbroken so that its links and paths can be copied."""
    if isinstance(part, Message | str):
        console.print(str(part), soft_wrap=True)
    else:
        console.print(part)


def _refused(message: Message) -> Outcome:
    say(message, stderr)
    return Outcome({"error": message}, refused=True)


def _plain(value: object) -> object:
    from django.core.serializers.json import DjangoJSONEncoder

    if isinstance(value, Message | PurePath):
        return str(value)
    return DjangoJSONEncoder().default(value)
