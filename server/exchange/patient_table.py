"""What a patient table says about each patient, and whose each photo is."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import TypeVar

from django.utils import timezone

from ml.messages import Message, Refusal
from server.exchange.cells import fold, is_blank, parse_number, parse_yes_no
from server.exchange.mapping import CONSENT_PURPOSES, Choices, MappedTable
from server.exchange.names import Names
from server.exchange.sources import Source
from server.exchange.tables import Row, Table
from server.exchange.vocabulary import find_option, left_out, unknown_option
from server.patients.consent import Statement
from server.patients.models import Purpose
from server.patients.patients import Value, check_code, check_site, check_value
from server.photos.names import without_suffix
from server.studies.models import Attribute, Question, Study

_PURPOSES = {purpose.value: purpose for purpose in Purpose} | {
    **dict.fromkeys(("labeling", "labelling", "标注"), Purpose.LABEL),
    **dict.fromkeys(("training", "训练"), Purpose.TRAIN),
    **dict.fromkeys(("sharing", "共享", "分享"), Purpose.SHARE),
}
_NO_PURPOSE = {"no", "none", "否", "无", "不同意"}
_ROUNDED = re.compile(r"\d[.,]\d+e\+\d\d", re.IGNORECASE)

Said = TypeVar("Said")


@dataclass(frozen=True, slots=True)
class Facts:
    """What an import says about one patient. It leaves alone whatever it does not mention."""

    code: str
    attributes: Mapping[str, Value] = field(default_factory=dict)
    site: str = ""
    consent: Statement | None = None


def parse_purposes(text: str) -> frozenset[Purpose]:
    """Read a list such as `label, train` or `标注、训练`."""
    words = set() if fold(text) in _NO_PURPOSE else set(re.findall(r"[^\W_]+", fold(text)))
    if not words <= _PURPOSES.keys():
        raise Refusal(
            '"{value}" does not list purposes of consent. Write any of: label, train, share.',
            value=text,
        )
    return frozenset(_PURPOSES[word] for word in words)


class PatientTable:
    """A patient may have several rows, one for each photo, and they must agree."""

    def __init__(self, study: Study, source: Source, choices: Choices | None = None) -> None:
        self.mapped = MappedTable(study, source, choices or Choices())

    @cached_property
    def table(self) -> Table:
        """Refuses while the mapping has obstacles."""
        return self.mapped.table()

    @cached_property
    def rows(self) -> dict[str, list[Row]]:
        """By code."""
        rows = defaultdict(list)
        for row in self.table.rows:
            rows[row["patient"]].append(row)
        return dict(rows)

    @cached_property
    def attributes(self) -> list[Attribute]:
        return [c.subject for c in self.mapped.columns if isinstance(c.subject, Attribute)]

    @cached_property
    def questions(self) -> list[Question]:
        return [c.subject for c in self.mapped.columns if isinstance(c.subject, Question)]

    @property
    def has_consent(self) -> bool:
        return any(column in self.table.headers for column in CONSENT_PURPOSES)

    @property
    def notes(self) -> list[Message]:
        unused = [c.header for c in self.mapped.columns if not (c.key or c.identifies)]
        return self.mapped.notes + left_out(self.table, unused)

    def labels_left_out(self) -> list[Message]:
        """A note for an import that takes no labels from a table that has some."""
        note = Message(
            "{file}: these columns hold labels, and were left out: {columns}. To take them, a"
            " lead imports the table as a patient table, and says what they are.",
            file=self.table.name,
            columns=", ".join(self.table.headers[question.key] for question in self.questions),
            cli="--final or --reader",
        )
        return [note] if self.questions else []

    def facts(self, code: str) -> Facts:
        rows = self.rows[code]
        rows[0].parse("patient", _code)
        attributes = {}
        for attribute in self.attributes:
            value = _agreed(rows, attribute.key, partial(_attribute_value, attribute))
            if value is not None:
                attributes[attribute.key] = value
        site = _agreed(rows, "site", lambda row: row["site"]) or ""
        with rows[0].blame("site"):
            check_site(site)
        return Facts(code, attributes, site, statement_of(rows))

    def row_of_photo(self, name: str) -> Row:
        """By the `photo` column. Without one, the file or its folder is named after a code."""
        if "photo" in self.table.headers:
            rows = self._photos.find(name)
        else:
            parts = without_suffix(name).split("/")
            rows = [self.rows[part][0] for part in parts if part in self.rows]
        if not rows:
            raise Refusal(
                "{table} does not say whose photo this is. Add a row with its name in the column "
                '"photo".',
                table=self.table.name,
            )
        if other := next((row for row in rows if row["patient"] != rows[0]["patient"]), None):
            raise Refusal(
                "{table} gives this photo to two patients, in rows {one} and {other}. Write each "
                "photo's whole path.",
                table=self.table.name,
                one=rows[0].line,
                other=other.line,
            )
        return rows[0]

    def fits(self, name: str, row: Row) -> bool:
        """Whether a photo of this name would be taken for the one in this row."""
        return row in self._photos.find(name)

    @cached_property
    def _photos(self) -> Names[Row]:
        return Names((row["photo"], row) for row in self.table.rows if row["photo"])


def statement_of(rows: list[Row]) -> Statement | None:
    """The consent that one patient's rows give, if any."""
    purposes = set(_cell(rows, "consent", parse_purposes) or ())
    for purpose in Purpose:
        said = _cell(rows, f"consent_{purpose}", parse_yes_no)
        if said is not None:
            purposes = purposes | {purpose} if said else purposes - {purpose}
    if not purposes:
        return None
    day, expires = (
        _agreed(rows, column, partial(Row.date, column=column))
        for column in ("consent_date", "consent_expiry")
    )
    reference = _cell(rows, "consent_ref", str) or rows[0].table.name
    version = _cell(rows, "consent_version", str) or ""
    with rows[0].blame():
        return Statement(purposes, reference, True, day or timezone.localdate(), expires, version)


def _code(text: str) -> str:
    check_code(text)
    if _ROUNDED.fullmatch(text):
        raise Refusal(
            '"{value}" is a long code that a spreadsheet has rounded. Format the column as text, '
            "and type the codes again.",
            value=text,
        )
    return text


def _attribute_value(attribute: Attribute, row: Row) -> Value | None:
    text = row[attribute.key]
    with row.blame(attribute.key):
        if attribute.type == Attribute.Type.TEXT:
            check_value(attribute, text)
            return text
        if key := find_option(attribute.options, text):
            return key
        if is_blank(text):
            return None
        if attribute.type == Attribute.Type.CHOICE:
            raise unknown_option(attribute.options, text)
        number = parse_number(text, row.table.decimal_marks)
    return int(number) if number.is_integer() and abs(number) < 2**53 else number


def _cell(rows: list[Row], column: str, parser: Callable[[str], Said]) -> Said | None:
    return _agreed(
        rows, column, lambda row: None if is_blank(row[column]) else row.parse(column, parser)
    )


def _agreed(rows: list[Row], column: str, read: Callable[[Row], Said | None]) -> Said | None:
    """The one value that a patient's rows give. An empty cell contradicts nothing."""
    said = [(row, value) for row in rows if row[column] and (value := read(row)) is not None]
    if not said:
        return None
    first, agreed = said[0]
    for row, value in said:
        if value != agreed:
            with row.blame(column):
                raise Refusal(
                    'The patient {code} has "{value}" here, but "{other}" in row {row}. Correct '
                    "one, or give two patients two codes.",
                    code=row["patient"],
                    value=row[column],
                    other=first[column],
                    row=first.line,
                )
    return agreed
