"""`glossa backup`: everything in one file, and the ledger beside it."""

import os
import signal
from pathlib import Path

import click
from django.conf import settings
from django.utils import timezone
from rich.filesize import decimal

from ml.messages import Message, Refusal
from server.backups.backing_up import back_up
from server.backups.history import ledger_warnings
from server.backups.ledger import LEDGER, forget_folder, write_ledger
from server.cli.command import Command, Outcome
from server.cli.progress import progress_bar
from server.cli.verify import describe, in_words


@click.command(cls=Command)
@click.argument("typed", metavar="FILE", type=click.Path())
@click.option("--ledger-only", is_flag=True, help="FILE is a folder: only write the ledger there.")
@click.option("--forget", is_flag=True, help="FILE is a folder: stop keeping its ledger up.")
def backup(typed: str, ledger_only: bool, forget: bool) -> Outcome:
    """Write everything into one file, while Glossa is in use.

    If FILE is a folder, the file in it is named by the time. From then on, Glossa notes erasures
    and withdrawals in that folder's ledger, so that no restore undoes them.
    """
    if ledger_only and forget:
        raise click.UsageError("--ledger-only does not go with --forget.")
    path = Path(typed).resolve()
    if forget:
        forget_folder(path)
        text = Message("Glossa no longer keeps the ledger in {folder} up.", folder=str(path))
        return Outcome({"forgotten": path}, [text])
    if (ledger_only or typed.endswith(("/", os.sep))) and not path.is_dir():
        raise Refusal("There is no folder {folder}. Make it, or mount its disk.", folder=str(path))
    if ledger_only:
        write_ledger(path)
        return Outcome({"ledger": path / LEDGER}, [_about_ledger(path)])
    if path.is_dir():
        path /= f"glossa-{timezone.localtime():%Y%m%d-%H%M%S}.glossa"
    clean_up_when_stopped()
    with progress_bar() as progress:
        made = back_up(path, progress)
    manifest, size = made.manifest, made.backup.size
    lines = [
        *in_words(made.flaws),
        Message(
            "Backed up to {file} ({size}). Rows: {rows}, files: {files}.",
            file=str(path),
            size=decimal(size),
            rows=manifest.rows,
            files=manifest.files,
        ),
        Message("It holds patients' data and is not encrypted. Keep it as safe as the server."),
        _about_ledger(path.parent),
        *ledger_warnings(),
    ]
    if path.is_relative_to(Path(settings.DATA_DIR).resolve()):
        lines.append(Message("It lies in the data folder, and would be lost with it."))
    if manifest.flaws:
        lines.append(flaws_in_words(manifest.flaws))
    data = {"file": path, "ledger": path.with_name(LEDGER), "made_at": manifest.made_at}
    counts = {"bytes": size, "rows": manifest.rows, "files": manifest.files}
    return Outcome({**data, **counts, **describe(made.flaws)}, lines, refused=manifest.flaws > 0)


def clean_up_when_stopped() -> None:
    """A scheduler or a shutdown then ends the command as Ctrl+C does."""
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    click.get_current_context().call_on_close(lambda: signal.signal(signal.SIGTERM, before))


def flaws_in_words(flaws: int) -> Message:
    return Message(
        "Files that were missing or damaged when it was made: {n}. Keep older backups, which may "
        "have them whole.",
        n=flaws,
    )


def _about_ledger(folder: Path) -> Message:
    return Message(
        "Glossa notes erasures and withdrawals in {file}. Keep it beside the backups.",
        file=str(folder / LEDGER),
    )
