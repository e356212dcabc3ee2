"""`glossa restore`: an empty installation, from a backup and its ledger."""

from contextlib import ExitStack, suppress
from dataclasses import asdict
from pathlib import Path

import click

from ml.messages import Message, Refusal
from server.backups import restoring
from server.backups.history import ledger_warnings
from server.backups.replaying import Replayed
from server.cli.backup import clean_up_when_stopped, flaws_in_words
from server.cli.command import Command, Outcome, say, stderr
from server.cli.progress import progress_bar
from server.cli.waiting import wait_for
from server.config.bootstrap import prepare_data
from server.jobs.models import Job
from server.withdrawal.models import Erasure
from server.withdrawal.receipts import moment


class RestoreCommand(Command):
    def prepare(self) -> None:
        prepare_data(to_restore=True)


@click.command(cls=RestoreCommand)
@click.argument("path", metavar="FILE", type=click.Path(path_type=Path, resolve_path=True))
@click.option(
    "--ledger",
    "folders",
    metavar="FOLDER",
    type=click.Path(path_type=Path, resolve_path=True, exists=True, file_okay=False),
    multiple=True,
    help="Also apply the ledger in this folder.",
)
@click.option("--without-ledger", "--yes", is_flag=True, help="Go on if there is none, unasked.")
@click.option("--trial", is_flag=True, help="A copy for practice: it never writes to the ledger.")
@click.option("--check", is_flag=True, help="Only check FILE and its ledger. Works anywhere.")
def restore(
    path: Path, folders: tuple[Path, ...], without_ledger: bool, trial: bool, check: bool
) -> Outcome:
    """Fill an empty installation from a backup, and apply the ledger that lies beside it."""
    if not path.is_file():
        raise Refusal("There is no file {file}. Give one that glossa backup wrote.", file=str(path))
    if not check:
        restoring.check_empty()
    clean_up_when_stopped()
    with ExitStack() as stack:
        with progress_bar() as progress:
            source = stack.enter_context(restoring.opened(path, progress, folders))
        manifest = source.manifest
        facts = {"file": path, "made_at": manifest.made_at, "release": manifest.release}
        counts = {"rows": manifest.rows, "files": manifest.files, "flaws": manifest.flaws}
        data = {**facts, **counts, "ledgers": source.folders}
        if check:
            whole = Message("The backup is whole.")
            text = [whole, *_about(source), *source.doubts]
            return Outcome(data, text, refused=bool(source.doubts))
        if source.doubts and not without_ledger:
            _ask(source.doubts)
        with progress_bar() as progress:
            replayed = restoring.restore(source, progress, trial=trial)
    text = [
        Message("Restored."),
        *_about(source),
        *_afterward(source, replayed),
        *_finish_erasures(),
    ]
    return Outcome({**data, **asdict(replayed)}, [*text, *ledger_warnings()])


def _ask(doubts: list[Message]) -> None:
    for line in (*doubts, _BROUGHT_BACK):
        say(line, stderr)
    with suppress(click.Abort):
        if click.confirm(str(Message("Go on without the ledger?")), err=True):
            return
    raise Refusal(
        "Nothing was restored. Put the ledger beside the backup, name its folder with --ledger, "
        "or go on with --without-ledger."
    )


_BROUGHT_BACK = Message(
    "Without the ledger, patients who were erased after the backup come back, and so does consent "
    "that has ended since. Erase and withdraw those again before anyone uses Glossa."
)


def _about(source: restoring.Source) -> list[Message]:
    manifest = source.manifest
    lines = [
        Message(
            "The backup is of {time}, by Glossa {release}. Rows: {rows}, files: {files}.",
            time=moment(manifest.made_at),
            release=manifest.release,
            rows=manifest.rows,
            files=manifest.files,
        )
    ]
    if manifest.flaws:
        lines.append(flaws_in_words(manifest.flaws))
    if source.ledger:
        written_at = min(section.written_at for section in source.ledger.values())
        lines.append(
            Message(
                "Its ledger was last written at {time}, and knows nothing later.",
                time=moment(written_at),
            )
        )
    return lines


def _afterward(source: restoring.Source, replayed: Replayed) -> list[Message]:
    applied = Message(
        "By the ledger, patients erased: {erased}, patients whose consent ended or was shortened: "
        "{narrowed}, photos given to another patient: {moved}, scans removed: {removed_forms}.",
        **asdict(replayed),
    )
    accounts = Message(
        "Everyone signs in again. Passwords, tokens and roles are as they were at the backup: take "
        "back again any that you have taken back since."
    )
    return [_BROUGHT_BACK if source.doubts else applied, accounts]


def _finish_erasures() -> list[Message]:
    """The restore stands even if this fails, and the next worker tries again."""
    unfinished = Erasure.objects.filter(finished_at=None).values("job")
    try:
        for job in Job.objects.filter(pk__in=unfinished).order_by("pk"):
            wait_for(job, cancel_on_interrupt=False)
    except Refusal as refusal:
        return [refusal.message]
    return []
