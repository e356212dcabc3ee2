"""`glossa audit`: who viewed, changed or exported what."""

from dataclasses import asdict
from datetime import datetime
from pathlib import Path

import click

from ml.messages import Message
from server.cli.command import Command, Outcome
from server.cli.consent import DAY, NEW_FILE, NUMBER, as_table
from server.studies.studies import find_study
from server.withdrawal.audit_search import Deed, Search, entry_of, in_words, log_table, search_log
from server.withdrawal.receipts import moment


@click.command(cls=Command)
@click.argument("key", metavar="STUDY")
@click.option("--person", metavar="NAME", default="", help="Only what this user did.")
@click.option("--deed", type=click.Choice([deed.value for deed in Deed]))
@click.option("--action", metavar="TEXT", default="", help='An action or its start: "consent."')
@click.option("--patient", metavar="CODE", default="", help='A code, or an id as "#12".')
@click.option("--photo", metavar="ID", type=NUMBER)
@click.option("--since", type=DAY)
@click.option("--until", type=DAY, help="The last day.")
@click.option("--limit", default=50, show_default=True, type=click.IntRange(1, 100_000))
@click.option("--out", type=NEW_FILE, help="Write all that is found to this CSV file.")
def audit(
    key: str,
    person: str,
    deed: str | None,
    action: str,
    patient: str,
    photo: int | None,
    since: datetime | None,
    until: datetime | None,
    limit: int,
    out: Path | None,
) -> Outcome:
    """Search a study's audit log, newest first."""
    study = find_study(key)
    first, last = (day.date() if day else None for day in (since, until))
    search = Search(person, Deed(deed) if deed else None, action, patient, photo, first, last)
    events = search_log(study, None, search)
    count = events.count()
    if out:
        out.write_bytes(log_table(study, None, search))
        return Outcome({"count": count, "out": out}, [Message("Written to {path}.", path=str(out))])
    entries = [entry_of(event, None) for event in events[:limit]]
    rows = [
        {"when": moment(e.at), "who": e.person, "what": e.action, "subject": in_words(e.subject)}
        for e in entries
    ]
    shown = Message("Entries: {shown} of {count}.", shown=len(entries), count=count)
    data = {"count": count, "entries": [asdict(entry) for entry in entries]}
    return Outcome(data, [as_table(rows), shown] if rows else [shown])
