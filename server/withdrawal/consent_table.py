"""Recording consent from a table, a row for each signed form. It never enrolls or withdraws."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from django.db import transaction

from ml.messages import Message, Refusal
from server.exchange.cells import is_blank, parse_yes_no
from server.exchange.headers import column_key
from server.exchange.importer import Importer
from server.exchange.mapping import CONSENT_COLUMNS, CONSENT_PURPOSES
from server.exchange.patient_table import statement_of
from server.exchange.results import Verdict
from server.exchange.sources import Source, read_named
from server.exchange.tables import Row, Table, not_read, read_grids, with_rows
from server.patients.consent import Statement, record_consent
from server.patients.models import Patient, Purpose, name_purposes
from server.withdrawal.withdrawing import patient_named

# In a table that is about nothing else, a column need not say "consent".
_SHORT_NAMES = {
    "consent": "purpose purposes scope 用途 范围 同意用途",
    "consent_label": "label labeling labelling 标注 同意标注",
    "consent_train": "train training 训练 同意训练",
    "consent_share": "share sharing 共享 分享 同意共享",
    "consent_date": "date signed signed_on date_signed 日期 签署日期 签字日期",
    "consent_expiry": "expiry expires expiry_date expiration expiration_date until valid_until "
    "last_day end_date 有效期 有效期至 截止日期 到期日 到期日期",
    "consent_ref": "ref reference form form_number form_no 存档位置",
    "consent_version": "version 版本 版本号",
    "withdrawn": "withdrawal withdrawal_date withdrawn_on revoked 撤回 已撤回 撤回日期",
}
_COLUMNS = {name: column for column, names in _SHORT_NAMES.items() for name in names.split()}


@dataclass(frozen=True, slots=True)
class Line:
    """What a row was taken to say, and what became of it. A refusal's message names its place."""

    row: int
    code: str
    verdict: Verdict
    statement: Statement | None = None
    message: Message | None = None


@dataclass(frozen=True, slots=True)
class Entered:
    lines: list[Line]
    notes: list[Message]

    @property
    def counts(self) -> dict[str, int]:
        verdicts = [line.verdict for line in self.lines]
        return {v.value: verdicts.count(v) for v in Verdict if v is not Verdict.UPDATED}


def import_consent(importer: Importer, source: Source, *, preview: bool = False) -> Entered:
    """A patient's rows are taken together or not at all. A preview keeps none of them."""
    table, *others = _tables(source)
    by_code: dict[str, list[Row]] = defaultdict(list)
    for row in with_rows(table).rows:
        by_code[row["patient"]].append(row)
    lines = []
    for done, (code, rows) in enumerate(by_code.items()):
        importer.progress.advance(done / len(by_code), Message("Recording consent"))
        try:
            with transaction.atomic():
                lines += _enter(importer, rows)
                transaction.set_rollback(preview)
        except Refusal as refusal:
            lines += [Line(row.line, code, Verdict.REFUSED, None, refusal.message) for row in rows]
    return Entered(sorted(lines, key=lambda line: line.row), _notes(table, others))


def _tables(source: Source) -> list[Table]:
    """Each sheet that has patients, those with purposes first."""
    grids = read_grids(source.name, read_named(source), ["patient"], _column)
    tables = [grid.table([_column(header) for header in grid.header]) for grid in grids]
    tables.sort(key=lambda table: table.headers.keys().isdisjoint(CONSENT_PURPOSES))
    if tables[0].headers.keys().isdisjoint(CONSENT_PURPOSES):
        raise Refusal(
            '{file}: no column says what each patient consents to. Add "purposes", or "label", '
            '"train" and "share" with yes or no.',
            file=source.name,
        )
    return tables


def _column(header: str) -> str:
    key = column_key(header)
    return _COLUMNS.get(key, key)


def _notes(table: Table, others: list[Table]) -> list[Message]:
    known = {"patient", "withdrawn", *CONSENT_COLUMNS}
    notes = [not_read(other.name) for other in others]
    if unused := [header for column, header in table.headers.items() if column not in known]:
        notes.append(
            Message("These columns are not read, and not kept: {names}.", names=", ".join(unused))
        )
    if "consent_date" not in table.headers:
        notes.append(Message('There is no column "date", so each consent is dated today.'))
    if "consent_expiry" not in table.headers:
        notes.append(Message('There is no column "expiry", so no consent runs out.'))
    return notes


def _enter(importer: Importer, rows: Sequence[Row]) -> list[Line]:
    code = rows[0].text("patient")
    with rows[0].blame("patient"):
        patient = patient_named(importer.study, code)
    said = [(row, _statement(row)) for row in rows]
    forms = [(row, statement) for row, statement in said if statement]
    news = set()
    for row, statement in sorted(forms, key=lambda form: form[1].date):
        if record_consent(patient, statement, importer.user, imported=True):
            news.add(row.line)
    _check_nothing_is_taken_back(patient, rows, [statement for _, statement in forms])
    return [
        Line(
            row.line,
            code,
            Verdict.ADDED if row.line in news else Verdict.SKIPPED,
            statement,
            _remark(patient, statement),
        )
        for row, statement in said
    ]


def _statement(row: Row) -> Statement | None:
    if not is_blank(row["withdrawn"]) and not _says_no(row["withdrawn"]):
        with row.blame("withdrawn"):
            raise Refusal(
                "The row marks a withdrawal, which a table cannot make. Withdraw on the patient's "
                "page, where you see what it touches."
            )
    return statement_of([row])


def _says_no(text: str) -> bool:
    try:
        return not parse_yes_no(text)
    except Refusal:
        return False


def _check_nothing_is_taken_back(
    patient: Patient, rows: Sequence[Row], statements: Sequence[Statement]
) -> None:
    """A "no" that is passed over would leave the coordinator thinking that it holds."""
    last = max(statements, key=lambda statement: statement.date, default=None)
    given = {p for each in statements if last and each.date == last.date for p in each.purposes}
    for row in rows:
        said_none = not is_blank(row["consent"]) and not statements
        for purpose in set(patient.purposes) - given:
            if said_none or _says_no(row[f"consent_{purpose}"]):
                with row.blame():
                    raise Refusal(
                        'The table says no to "{purpose}", which the patient has consented to. A '
                        "table withdraws nothing: do that on the patient's page.",
                        purpose=name_purposes([purpose]),
                    )


def _remark(patient: Patient, statement: Statement | None) -> Message | None:
    if statement is None:
        return Message("The row gives no consent.")
    if void := [p for p in Purpose if p in statement.purposes and p not in patient.purposes]:
        return Message(
            "It does not hold today for {purposes}: it has run out, or was withdrawn. After a "
            "withdrawal, record a new consent on the patient's page.",
            purposes=name_purposes(void),
        )
    return None
