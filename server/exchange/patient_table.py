"""What a patient table says about each patient, and whose each photo is."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import TypeVar

from django.utils import timezone

from ml.messages import Refusal
from server.exchange.cells import fold, is_blank, parse_number, parse_yes_no
from server.exchange.headers import unit_of
from server.exchange.names import Names, without_suffix
from server.exchange.sources import Source, read_named
from server.exchange.tables import Row, read_table
from server.exchange.vocabulary import by_column, find_option, unknown_option, unused_columns
from server.patients.consent import Statement
from server.patients.models import Purpose
from server.patients.patients import Value
from server.studies.models import Attribute, Study

_PURPOSES = {purpose.value: purpose for purpose in Purpose} | {
    **dict.fromkeys(("labeling", "labelling", "标注"), Purpose.LABEL),
    **dict.fromkeys(("training", "训练"), Purpose.TRAIN),
    **dict.fromkeys(("sharing", "共享", "分享"), Purpose.SHARE),
}
_NO_PURPOSE = {"no", "none", "否", "无", "不同意"}
_CONSENT_COLUMNS = ("consent", *(f"consent_{purpose}" for purpose in Purpose))
_OWN_COLUMNS = ("patient", "photo", "site", "consent_date", "consent_expiry", "consent_ref")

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

    def __init__(self, study: Study, source: Source) -> None:
        self.table = read_table(source.name, read_named(source), ["patient"])
        known = by_column(list(study.attributes.all()))
        self._attributes = {key: known[key] for key in self.table.headers if key in known}
        self._check_units()
        self.rows: dict[str, list[Row]] = defaultdict(list)
        for row in self.table.rows:
            self.rows[row["patient"]].append(row)
        self.has_consent = any(column in self.table.headers for column in _CONSENT_COLUMNS)
        self.notes = unused_columns(self.table, [*known, *_OWN_COLUMNS, *_CONSENT_COLUMNS])

    def facts(self, code: str) -> Facts:
        rows = self.rows[code]
        rows[0].text("patient")
        attributes = {}
        for column, attribute in self._attributes.items():
            value = _agreed(rows, column, partial(_attribute_value, attribute, column))
            if value is not None:
                attributes[attribute.key] = value
        site = _agreed(rows, "site", lambda row: row["site"])
        return Facts(code, attributes, site or "", self._consent(rows))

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

    def _check_units(self) -> None:
        for column, attribute in self._attributes.items():
            header = self.table.headers[column]
            units = {unit_of(attribute.en), unit_of(attribute.zh)} - {""}
            if units and unit_of(header) not in {"", *units}:
                raise Refusal(
                    '{file}: the column "{column}" has another unit than the study\'s "{name}". '
                    "Convert its values, and rename it.",
                    file=self.table.name,
                    column=header,
                    name=attribute.en,
                )

    def _consent(self, rows: list[Row]) -> Statement | None:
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
        reference = _cell(rows, "consent_ref", str) or self.table.name
        with rows[0].blame():
            return Statement(purposes, reference, True, day or timezone.localdate(), expires)


def _attribute_value(attribute: Attribute, column: str, row: Row) -> Value | None:
    text = row[column]
    if attribute.type == Attribute.Type.TEXT:
        return text
    if attribute.type == Attribute.Type.CHOICE and (key := find_option(attribute.options, text)):
        return key
    if is_blank(text):
        return None
    with row.blame(column):
        if attribute.type == Attribute.Type.CHOICE:
            raise unknown_option(attribute.options, text)
        number = parse_number(text)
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
