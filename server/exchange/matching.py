"""Whose each photo is: by its folder, by a pattern in its name, or by a table."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from django.db.models import QuerySet

from ml.messages import Message, Refusal
from server.config.prepared import prepared
from server.exchange.names import Names
from server.exchange.patient_table import PatientTable
from server.exchange.tables import Row
from server.patients.patients import check_code
from server.photos.models import Photo
from server.photos.names import without_suffix
from server.studies.models import Study

PATIENT = "{patient}"
LONGEST_PATTERN = 200
_WILDCARD = re.compile(r"(\*+|\{patient\})")


@dataclass(slots=True)
class Owners:
    """By a file's name: its patient's code, or why it has none."""

    codes: dict[str, str] = field(default_factory=dict)
    refusals: dict[str, Refusal] = field(default_factory=dict)
    notes: list[Message] = field(default_factory=list)

    def refuse(self, name: str, refusal: Refusal) -> None:
        self.codes.pop(name, None)
        self.refusals[name] = refusal


class Rule(Protocol):
    def owners(self, names: Sequence[str]) -> Owners: ...


@dataclass(frozen=True, slots=True)
class OnePatient:
    code: str

    def owners(self, names: Sequence[str]) -> Owners:
        return Owners(dict.fromkeys(names, self.code))


class ByFolder:
    """The folder that holds the photo is named after its patient."""

    def owners(self, names: Sequence[str]) -> Owners:
        owners = Owners()
        paths: dict[str, set[str]] = defaultdict(set)
        for name in names:
            path = name.rpartition("/")[0]
            owners.codes[name] = code = path.rpartition("/")[2]
            paths[code].add(path)
        for name, code in list(owners.codes.items()):
            if not code:
                owners.refuse(
                    name, Refusal("The photo lies in no folder. Move it to its patient's.")
                )
            elif len(paths[code]) > 1:
                owners.refuse(name, _in_two_places(paths[code]))
        return owners


class ByPattern:
    """`{patient}` is the code, `*` any text and `?` one character, within one part of the path.

    A pattern with slashes is held against the end of the path.
    """

    def __init__(self, pattern: str) -> None:
        self.pattern = pattern
        parts = without_suffix(pattern.replace("\\", "/").strip("/")).split("/")
        if pattern.count(PATIENT) != 1 or len(pattern) > LONGEST_PATTERN:
            raise Refusal(
                'The pattern "{pattern}" must hold {mark} once, where the code stands, as in '
                '"{example}".',
                pattern=pattern[:LONGEST_PATTERN],
                mark=PATIENT,
                example=f"{PATIENT}_*",
            )
        if f"*{PATIENT}" in pattern or f"{PATIENT}*" in pattern:
            raise Refusal(
                'In the pattern "{pattern}", nothing shows where the code ends and "*" begins. Put '
                "the character that parts them between the two.",
                pattern=pattern,
            )
        self._expression = re.compile("/".join(map(_part, parts)), re.IGNORECASE)
        self._depth = len(parts)

    def owners(self, names: Sequence[str]) -> Owners:
        owners = Owners()
        for name in names:
            end = "/".join(without_suffix(name).split("/")[-self._depth :])
            if (found := self._expression.fullmatch(end)) and (code := found["code"].strip()):
                owners.codes[name] = code
            else:
                cause = Refusal(
                    'The name does not fit the pattern "{pattern}". Change one of the two.',
                    pattern=self.pattern,
                )
                owners.refuse(name, cause)
        return owners


class ByTable:
    """With `earlier`, the names are one batch, and that study holds the batches before it."""

    def __init__(self, table: PatientTable, earlier: Study | None) -> None:
        self._table, self._earlier = table, earlier

    def owners(self, names: Sequence[str]) -> Owners:
        """Two files that only end in a row's name may be two people's."""
        owners, rows = Owners(), {}
        claims: dict[int, set[str]] = defaultdict(set)
        for name in names:
            try:
                row = rows[name] = self._table.row_of_photo(name)
            except Refusal as refusal:
                owners.refuse(name, refusal)
            else:
                owners.codes[name] = row["patient"]
                claims[row.line].add(name)
        for row in {row.line: row for row in rows.values() if row["photo"]}.values():
            rivals = claims[row.line] | set(self._stored(row))
            if len(rivals) > 1:
                best = Names((name, name) for name in rivals).find(row["photo"])
                for name in claims[row.line]:
                    if best != [name]:
                        owners.refuse(name, _fits_several(row))
        every = [] if self._earlier else self._table.table.rows
        if missing := [row for row in every if row["photo"] and row.line not in claims]:
            note = Message(
                "{place}: no file has this name. Rows without a file: {count}.",
                place=missing[0].place("photo"),
                count=len(missing),
            )
            owners.notes.append(note)
        return owners

    def _stored(self, row: Row) -> list[str]:
        """The photos that took this row in an earlier batch."""
        if self._earlier is None:
            return []
        stored = _names_of(self._earlier.pk, row["patient"])
        return [name for name in stored if self._table.fits(name, row)]


@prepared
def _names_of(study: int, code: str) -> QuerySet[Photo, str]:
    photos = Photo.objects.filter(patient__study=study, patient__code=code)
    return photos.values_list("name", flat=True)


def choose_rule(by_folder: bool, pattern: str) -> Rule | None:
    if by_folder and pattern:
        raise Refusal("Match patients by folder or by pattern, not both.")
    return ByFolder() if by_folder else ByPattern(pattern) if pattern else None


def checked(owners: Owners) -> Owners:
    """Without the codes that no patient can have."""
    for name, code in list(owners.codes.items()):
        try:
            check_code(code)
        except Refusal as refusal:
            owners.refuse(name, refusal)
    return owners


def _part(pattern: str) -> str:
    """Each wildcard stops at the first fit of the text after it, so matching never backtracks."""
    start, *rest = _WILDCARD.split(pattern)
    steps = [
        ("(?P<code>[^/]+?)" if wildcard == PATIENT else "[^/]*?") + _literal(text)
        for wildcard, text in zip(rest[::2], rest[1::2], strict=True)
    ]
    return _literal(start) + "".join(f"(?>{step})" for step in steps[:-1]) + "".join(steps[-1:])


def _literal(text: str) -> str:
    return re.escape(text).replace(r"\?", "[^/]")


def _in_two_places(paths: Iterable[str]) -> Refusal:
    one, other, *_ = sorted(paths)
    return Refusal(
        'The folders "{one}" and "{other}" have the same name, and may be two people\'s. Say by a '
        'pattern which folder names the patient: "{inner}" or "{outer}".',
        one=one,
        other=other,
        inner=f"{PATIENT}/*",
        outer=f"{PATIENT}/*/*",
    )


def _fits_several(row: Row) -> Refusal:
    return Refusal(
        '{place}: "{name}" fits more than one file. Write each photo\'s whole path, in a row of '
        "its own.",
        place=row.place("photo"),
        name=row["photo"],
    )
