"""`glossa consent`: recording consent, its scanned forms, and the receipts of erasures."""

from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from typing import Any

import click
from django.utils import timezone
from rich.table import Column, Table

from ml.messages import Message, Refusal
from server.cli.command import Group, Outcome
from server.cli.imports import ENCODING, FILE
from server.cli.progress import progress_bar
from server.cli.waiting import wait_for
from server.exchange.importer import Importer
from server.exchange.patient_table import parse_purposes
from server.exchange.results import Verdict
from server.exchange.sources import in_encoding, source_of_path
from server.patients.consent import Statement
from server.patients.forms import attach_form, check_form_size, read_form, remove_form
from server.patients.models import ConsentForm, Patient, Purpose
from server.studies.studies import find_study
from server.withdrawal import receipts
from server.withdrawal.consent_table import Line, import_consent
from server.withdrawal.finishing import request_finishing
from server.withdrawal.models import Erasure
from server.withdrawal.withdrawing import patient_named, record_statement

NEW_FILE = click.Path(dir_okay=False, writable=True, path_type=Path)
DAY = click.DateTime(["%Y-%m-%d"])
NUMBER = click.IntRange(1, 2**62)


@click.group(cls=Group)
def consent() -> None:
    """Record consent and keep its forms. To end it: glossa withdraw."""


@consent.command()
@click.argument("key", metavar="STUDY")
@click.argument("names", metavar="PATIENT...", nargs=-1, required=True)
@click.option("--purposes", metavar="PURPOSES", required=True, help="Any of label,train,share.")
@click.option("--reference", metavar="TEXT", required=True, help="Where it is on file.")
@click.option("--form-version", metavar="TEXT", default="", help="Which edition was signed.")
@click.option("--date", "day", type=DAY, help="When it was signed. Today, by default.")
@click.option("--expires", type=DAY, help="Its last day.")
def give(
    key: str,
    names: tuple[str, ...],
    purposes: str,
    reference: str,
    form_version: str,
    day: datetime | None,
    expires: datetime | None,
) -> Outcome:
    """Record that patients have consented."""
    statement = Statement(
        parse_purposes(purposes),
        reference.strip(),
        date=day.date() if day else timezone.localdate(),
        expires=expires.date() if expires else None,
        form_version=form_version.strip(),
    )
    if not statement.purposes:
        raise click.UsageError("--purposes takes any of label,train,share.")
    study = find_study(key)
    patients = {patient_named(study, name) for name in names}
    recorded = record_statement(study, patients, statement, None)
    said = Message(
        "Patients: {recorded} recorded, {known} on record already.",
        recorded=recorded,
        known=len(patients) - recorded,
    )
    return Outcome({"patients": recorded}, [said])


@consent.command("import")
@click.argument("key", metavar="STUDY")
@click.argument("table", type=FILE)
@click.option("--preview", is_flag=True, help="Show how each row is read, and record nothing.")
@ENCODING
def from_table(key: str, table: Path, preview: bool, encoding: str | None) -> Outcome:
    """Record enrolled patients' consent from a CSV or Excel table, a row for each form."""
    with progress_bar() as progress:
        importer = Importer(find_study(key), progress=progress)
        source = in_encoding(source_of_path(table), encoding)
        entered = import_consent(importer, source, preview=preview)
    lines = [_describe_line(line) for line in entered.lines]
    text: list[Any] = [as_table(lines, leave_out="message")] if preview else []
    text += dict.fromkeys(
        str(line.message) if line.verdict is Verdict.REFUSED else f"{line.code}: {line.message}"
        for line in entered.lines
        if line.message
    )
    text.append(
        Message("Rows: {added} added, {skipped} skipped, {refused} refused.", **entered.counts)
    )
    text += [*entered.notes, *([Message("This was a preview: nothing was kept.")] * preview)]
    data = {**entered.counts, "lines": lines, "notes": entered.notes}
    return Outcome(data, text, refused=entered.counts[Verdict.REFUSED] > 0)


@consent.command()
@click.argument("key", metavar="STUDY")
@click.argument("name", metavar="PATIENT")
def show(key: str, name: str) -> Outcome:
    """Show a patient's consent record and scanned forms."""
    patient = _patient(key, name)
    fields = ("date", "purpose", "given", "expires", "form_version", "reference")
    events = list(patient.consent_events.order_by("pk").values(*fields))
    forms = list(patient.forms.order_by("pk").values("id", "reference", "type", "size"))
    today = Message("Consent today: {purposes}.", purposes=", ".join(patient.purposes) or "-")
    data = {"patient": patient.pk, "purposes": patient.purposes, "events": events, "forms": forms}
    return Outcome(data, [today, *(as_table(rows) for rows in (events, forms) if rows)])


@consent.command()
@click.argument("key", metavar="STUDY")
@click.argument("name", metavar="PATIENT")
@click.argument("scan", type=FILE)
@click.option("--reference", metavar="TEXT", default="", help="That of the consent it proves.")
def attach(key: str, name: str, scan: Path, reference: str) -> Outcome:
    """Attach the scan of a signed form: a PDF or a picture."""
    check_form_size(scan.stat().st_size)
    form = attach_form(_patient(key, name), scan.read_bytes(), reference.strip(), None)
    return Outcome({"form": form.pk}, [Message("Attached as scan {form}.", form=form.pk)])


@consent.command("form")
@click.argument("key", metavar="STUDY")
@click.argument("number", metavar="SCAN", type=NUMBER)
@click.option("--out", type=NEW_FILE, help="Write the scan here.")
@click.option("--remove", is_flag=True, help="Delete a scan that was attached by mistake.")
def one_form(key: str, number: int, out: Path | None, remove: bool) -> Outcome:
    """Fetch or remove a scan, by the number that `glossa consent show` gives."""
    if bool(out) == remove:
        raise click.UsageError("Give one of --out and --remove.")
    form = ConsentForm.objects.filter(patient__study=find_study(key), pk=number).first()
    if form is None:
        raise Refusal("There is no scan {form}. `glossa consent show` lists them.", form=number)
    if out is None:
        remove_form(form, None)
        return Outcome({"removed": number}, [Message("Scan {form} is deleted.", form=number)])
    out.write_bytes(read_form(form, None))
    return Outcome({"out": out, "type": form.type}, [Message("Written to {path}.", path=str(out))])


@consent.command()
@click.argument("key", metavar="STUDY")
def erasures(key: str) -> Outcome:
    """List a study's erasures, after finishing any that was cut short."""
    study = find_study(key)
    if study.erasures.filter(finished_at=None).exists():
        wait_for(request_finishing(study, None), cancel_on_interrupt=False)
    found = list(study.erasures.order_by("pk"))
    rows = [
        {
            "erasure": each.pk,
            "patient": f"#{each.patient_id}",
            "at": receipts.moment(each.created_at),
        }
        for each in found
    ]
    shown = as_table(rows) if rows else Message("No patient of {study} was erased.", study=key)
    return Outcome({"erasures": [describe_erasure(each) for each in found]}, [shown])


@consent.command()
@click.argument("key", metavar="STUDY")
@click.argument("number", metavar="ERASURE", type=NUMBER)
@click.option("--out", type=NEW_FILE, required=True, help="An HTML file, to print.")
def receipt(key: str, number: int, out: Path) -> Outcome:
    """Write the receipt for an erasure."""
    erasure = find_study(key).erasures.filter(pk=number).first()
    if erasure is None:
        raise Refusal(
            "There is no erasure {number}. `glossa consent erasures` lists them.", number=number
        )
    return Outcome({"out": out, **describe_erasure(erasure)}, [write_receipt(erasure, out)])


def write_receipt(erasure: Erasure, out: Path | None) -> Message:
    """Without a path, it only says how."""
    if out is None:
        return Message(
            "For the receipt: glossa consent receipt {study} {number} --out receipt.html",
            study=erasure.study.key,
            number=erasure.pk,
        )
    out.write_text(receipts.receipt(erasure), encoding="utf-8")
    return Message("Written to {path}.", path=str(out))


def describe_erasure(erasure: Erasure) -> dict[str, Any]:
    return {
        "id": erasure.pk,
        "patient": erasure.patient_id,
        "created_at": erasure.created_at,
        "finished_at": erasure.finished_at,
        "impact": erasure.stored_impact,
        "releases": [
            {"action": e.action, "at": e.created_at, "text": receipts.release_in_words(e)}
            for e in receipts.earlier_releases(erasure)
        ],
    }


def _patient(key: str, name: str) -> Patient:
    return patient_named(find_study(key), name)


def _describe_line(line: Line) -> dict[str, Any]:
    said = asdict(line.statement) if line.statement else {}
    return {
        "row": line.row,
        "patient": line.code,
        "verdict": line.verdict,
        "purposes": ",".join(p for p in Purpose if p in said.get("purposes", ())),
        **{name: said.get(name) for name in ("date", "expires", "form_version", "reference")},
        "message": line.message,
    }


def as_table(rows: list[Any], leave_out: str = "") -> Table:
    names = [name for name in rows[0] if name != leave_out]
    headers = (name.replace("_", " ").capitalize() for name in names)
    table = Table(*(Column(header, overflow="fold") for header in headers), box=None)
    for row in rows:
        table.add_row(*("" if row[name] is None else str(row[name]) for name in names))
    return table
