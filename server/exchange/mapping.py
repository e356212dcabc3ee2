"""What each column of a patient table stands for, and each value of a column of options."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from ml.answers import Kind
from ml.messages import Message, Refusal
from server.config.faults import describe_faults
from server.datasets.targets import Subject
from server.exchange.cells import fold, is_blank
from server.exchange.headers import column_key, unit_of
from server.exchange.identifying import IN_WORDS, Identifier, by_cells, by_header, is_resident_id
from server.exchange.sources import Source, read_named
from server.exchange.tables import (
    Grid,
    NoHeader,
    Row,
    Table,
    located,
    not_read,
    read_grids,
    same_meaning,
    with_rows,
)
from server.exchange.vocabulary import by_column, find_answer, find_option
from server.patients.models import Purpose
from server.studies.definition import AttributeSerializer
from server.studies.models import Attribute, Question, Study

CONSENT_PURPOSES = ("consent", *(f"consent_{purpose}" for purpose in Purpose))
CONSENT_COLUMNS = (
    *CONSENT_PURPOSES,
    *("consent_date", "consent_expiry", "consent_ref", "consent_version"),
)
OWN_COLUMNS = ("patient", "photo", "site", "reader", *CONSENT_COLUMNS)
# A target such as "new:number" adds the column to the study as an attribute.
NEW = "new:"
LEFT_OUT = ""
MOST_VALUES = 100
# They stand for the patient only where no column is called so.
_CODE_HEADERS = ("id", "code", "subject", "subject_id", "participant", "编号", "受试者", "研究编号")


@dataclass(frozen=True, slots=True)
class Choices:
    """What a person has said, by the table's own headers. Glossa finds the rest by name."""

    columns: Mapping[str, str] = field(default_factory=dict)
    # For each header, from a cell's text to an option's key, or to "" for not recorded.
    values: Mapping[str, Mapping[str, str]] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Value:
    """`option` is None where the text matches none, and empty where it means not recorded."""

    text: str
    count: int
    option: str | None


@dataclass(frozen=True, slots=True)
class Column:
    """`target` is None where a person must choose, and `remark` then says why."""

    header: str
    target: str | None
    subject: Subject | None = None
    identifies: Identifier | None = None
    remark: Message | None = None
    samples: Sequence[str] = ()
    values: Sequence[Value] = ()

    @property
    def key(self) -> str:
        return self.subject.key if self.subject else self.target or LEFT_OUT


class MappedTable:
    """A table in the study's own words. New attributes are not saved here."""

    def __init__(self, study: Study, source: Source, choices: Choices) -> None:
        self._study, self._choices = study, choices
        asked = study.questions.filter(kind=Kind.CHOICE, retired=False)
        subjects: list[Subject] = [*study.attributes.all(), *asked]
        self._subjects = {subject.key: subject for subject in subjects}
        grid, *others = _grids(source, choices)
        self._unread = [not_read(other.name) for other in others if other.body]
        headers = list(_distinct(grid.header))
        self._raw = with_rows(grid.table(headers))
        if unknown := {*choices.columns, *choices.values} - self._raw.headers.keys():
            raise Refusal(
                '{file} has no column "{column}". Its columns: {columns}.',
                file=source.name,
                column=min(unknown),
                columns=", ".join(self._raw.headers),
            )
        self._found = self._by_name()
        self.columns = _each_target_once([self._column(header) for header in self._raw.headers])

    @property
    def obstacles(self) -> list[Message]:
        """What a person must settle before anything can be imported."""
        causes = [c.remark for c in self.columns if c.target is None and c.remark]
        if not any(column.target == "patient" for column in self.columns):
            causes.append(
                Message(
                    'No column holds the patients\' codes. Name one "patient", or choose it.',
                    cli="--column HEADER=patient",
                )
            )
        return [located(self._raw.name, cause).message for cause in causes]

    @property
    def notes(self) -> list[Message]:
        remarks = [c.remark for c in self.columns if c.remark and c.target is not None]
        return [located(self._raw.name, remark).message for remark in remarks] + self._unread

    def table(self) -> Table:
        """With the targets as keys, and without the columns that are left out."""
        if obstacles := self.obstacles:
            raise Refusal("{cause}", cause=obstacles[0])
        kept = [column for column in self.columns if column.key]
        table = Table(self._raw.name, {column.key: column.header for column in kept})
        for row in self._raw.rows:
            cells = {c.key: self._in_our_words(c.header, row[c.header]) for c in kept}
            table.rows.append(Row(table, row.line, {k: cell for k, cell in cells.items() if cell}))
        return table

    def _in_our_words(self, header: str, text: str) -> str:
        return self._choices.values.get(header, {}).get(text, text)

    def _by_name(self) -> dict[str, str]:
        """Each header's target, where its name gives one."""
        subjects = list(self._subjects.values())
        exact = {fold(name): s.key for s in subjects for name in (s.en, s.zh, s.key)}
        loose = {key: subject.key for key, subject in by_column(subjects).items()}
        loose |= {key: key for key in OWN_COLUMNS}
        found = {
            header: exact.get(fold(header)) or loose.get(column_key(header), LEFT_OUT)
            for header in self._raw.headers
        }
        if "patient" not in {**found, **self._choices.columns}.values():
            coded = [h for h in found if column_key(h) in _CODE_HEADERS and not found[h]]
            found |= dict.fromkeys(coded[:1], "patient")
        return found

    def _column(self, header: str) -> Column:
        cells = [row[header] for row in self._raw.rows if row[header]]
        target = self._choices.columns.get(header, self._found[header])
        if private := self._private(header, target, cells):
            return private
        column = Column(header, target, samples=list(dict.fromkeys(cells))[:3])
        if target == "patient" and (kind := by_header(header) or by_cells(cells)):
            remark = Message(
                'The codes in the column "{column}" look like {what}. Glossa stores them as they '
                "are: give each patient a study code instead.",
                column=header,
                what=IN_WORDS[kind],
            )
            return replace(column, remark=remark)
        if target in (LEFT_OUT, *OWN_COLUMNS):
            return column
        try:
            subject = self._subject(header, target, cells)
        except Refusal as refusal:
            return replace(column, target=None, remark=refusal.message)
        if doubt := _other_unit(header, subject):
            chosen = header in self._choices.columns
            column = replace(column, target=target if chosen else None, remark=doubt)
        return replace(column, subject=subject, values=self._values(header, subject, cells))

    def _private(self, header: str, target: str, cells: list[str]) -> Column | None:
        """No choice brings such a column back. One of options is judged by its header alone."""
        subject = self._subjects.get(target)
        if target == "patient":
            named = by_header(header) is Identifier.NAME
            kind = Identifier.ID_NUMBER if any(map(is_resident_id, cells)) else None
            kind = Identifier.NAME if named else kind
        elif target in OWN_COLUMNS and self._found[header] == target:
            kind = None
        elif subject and subject.options:
            kind = by_header(header)
        else:
            kind = by_header(header) or by_cells(cells)
        if kind is None:
            return None
        remark = Message(
            'The column "{column}" looks like it holds {what}, so it is left out.',
            column=header,
            what=IN_WORDS[kind],
        )
        return Column(header, LEFT_OUT, identifies=kind, remark=remark)

    def _subject(self, header: str, target: str, cells: list[str]) -> Subject:
        if target in self._subjects:
            return self._subjects[target]
        if target.removeprefix(NEW) not in Attribute.Type.values or not target.startswith(NEW):
            raise Refusal(
                '"{target}" is nothing that the column "{column}" can stand for. Choose one of: '
                "{targets}.",
                target=target,
                column=header,
                targets=", ".join(
                    [*self._subjects, *OWN_COLUMNS, *(NEW + kind for kind in Attribute.Type.values)]
                ),
            )
        # The unit stays in the key only where two columns differ in nothing else.
        alike = sum(column_key(other) == column_key(header) for other in self._raw.headers)
        key = re.sub(r"\W+", "_", fold(header) if alike > 1 else column_key(header)).strip("_")[:50]
        if isinstance(known := self._subjects.get(key), Attribute):
            return known
        kind = target.removeprefix(NEW)
        words = (self._in_our_words(header, cell) for cell in dict.fromkeys(cells))
        options = {fold(word): word for word in words if not is_blank(word)}
        options = options if kind == Attribute.Type.CHOICE else {}
        shape = AttributeSerializer(
            data={"key": key, "type": kind, "en": header, "options": list(options.values())}
        )
        if not shape.is_valid():
            raise located(header, Message("{cause}", cause=describe_faults(shape.errors, "")))
        return Attribute(study=self._study, **shape.validated_data)

    def _values(self, header: str, subject: Subject, cells: list[str]) -> list[Value]:
        if not subject.options:
            return []
        find = find_answer if isinstance(subject, Question) else find_option
        values = []
        for text, count in Counter(cells).most_common(MOST_VALUES):
            word = self._in_our_words(header, text)
            option = find(subject.options, word) or ("" if is_blank(word) else None)
            values.append(Value(text, count, option))
        return values


def _grids(source: Source, choices: Choices) -> list[Grid]:
    """The header is the row that names the patient's column, or else the fullest one."""
    grids = partial(read_grids, source.name, read_named(source))
    for names in (("patient",), ("patient", *_CODE_HEADERS)):
        try:
            return list(grids(["patient"], partial(_as_patient, names, choices)))
        except NoHeader:
            continue
    try:
        return list(grids([], str))
    except NoHeader:
        cause = Message("The table has no rows below its header. Check that it is the right file.")
        raise located(source.name, cause) from None


def _as_patient(names: Sequence[str], choices: Choices, header: str) -> str:
    is_code = column_key(header) in names or choices.columns.get(header) == "patient"
    return "patient" if is_code else header


def _distinct(headers: list[str]) -> Iterator[str]:
    seen: Counter[str] = Counter()
    for header in headers:
        seen[header] += 1
        yield f"{header} ({seen[header]})" if header and seen[header] > 1 else header


def _each_target_once(columns: list[Column]) -> list[Column]:
    first: dict[str, Column] = {}
    settled = []
    for column in columns:
        earlier = first.setdefault(column.key, column) if column.target else column
        remark = same_meaning(earlier.header, column.header)
        settled.append(column if earlier is column else replace(column, target=None, remark=remark))
    return settled


def _other_unit(header: str, subject: Subject) -> Message | None:
    units = {unit_of(subject.en), unit_of(subject.zh)} - {""}
    if not units or unit_of(header) in {"", *units}:
        return None
    return Message(
        'The column "{column}" has another unit than the study\'s "{name}". Glossa '
        "converts nothing: convert its values and rename it, or choose what it stands "
        "for.",
        column=header,
        name=subject.en,
        cli="--column",
    )
