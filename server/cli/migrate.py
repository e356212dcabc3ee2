import click

from ml.messages import Message
from server.cli.command import Command, Outcome


@click.command(cls=Command)
def migrate() -> Outcome:
    """Bring the database up to date, as every command first does, and do nothing else."""
    return Outcome({"migrated": True}, [Message("The database is up to date.")])
