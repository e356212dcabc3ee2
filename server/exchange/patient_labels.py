"""The labels that a patient table gives. A row's answer holds for each photo of its patient."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from ml.answers import Answer
from ml.messages import Message, Refusal
from server.exchange.cells import is_blank
from server.exchange.claims import Claim, Size
from server.exchange.formats.table import parse_choice
from server.exchange.names import Names, export_id
from server.exchange.patient_table import PatientTable
from server.exchange.results import Result, Verdict
from server.exchange.tables import Row
from server.exchange.vocabulary import find_answer
from server.photos.models import Merger
from server.studies.models import Question, Study


@dataclass(frozen=True, slots=True)
class _Photo:
    id: int
    name: str
    export_id: str


@dataclass(frozen=True, slots=True)
class RowLabel:
    row: Row
    question: Question
    photo: _Photo
    answer: Answer

    def claim(self) -> Claim:
        row = self.row
        place = row.place(self.question.key)
        photo, reader = self.photo.export_id, row["reader"]
        return Claim(row.table.name, place, photo, self.question, self._given, row.line, reader)

    def _given(self, size: Size) -> Answer:
        return self.answer


def read_labels(
    study: Study, table: PatientTable, codes: Collection[str]
) -> tuple[list[RowLabel], list[Result]]:
    """The labels in the rows of these patients, and a refusal for each cell that gives none."""
    photos = _photos_by_code(study) if table.questions else {}
    given: dict[tuple[int, int, str], list[RowLabel]] = defaultdict(list)
    refused = []
    for row, question in _filled_cells(table, codes):
        try:
            with row.blame(question.key):
                answer = parse_choice(question, row[question.key])
                meant = _photos_of(row, photos.get(row["patient"], []))
            reader = row.text("reader").casefold() if "reader" in table.table.headers else ""
        except Refusal as refusal:
            refused.append(_refused(row, refusal.message))
            continue
        for photo in meant:
            given[photo.id, question.pk, reader].append(RowLabel(row, question, photo, answer))
    labels = []
    for first, *others in given.values():
        if other := next((label for label in others if label.answer != first.answer), None):
            refused.append(_refused(other.row, _contradiction(first, other)))
        else:
            labels.append(first)
    return labels, refused


def _filled_cells(table: PatientTable, codes: Collection[str]) -> Iterator[tuple[Row, Question]]:
    for row in table.table.rows:
        for question in table.questions if row["patient"] in codes else ():
            text = row[question.key]
            if text and (not is_blank(text) or find_answer(question.options, text)):
                yield row, question


def _photos_by_code(study: Study) -> dict[str, list[_Photo]]:
    photos = defaultdict(list)
    rows = study.photos.order_by("pk").values_list("patient__code", "pk", "name", "storage_id")
    for code, pk, name, storage_id in rows.iterator():
        photos[code].append(_Photo(pk, name, export_id(pk, storage_id)))
    merged = Merger.objects.filter(patient__study=study).values_list("former_code", "patient__code")
    return {**photos, **{former: photos.get(code, []) for former, code in merged}}


def _photos_of(row: Row, photos: list[_Photo]) -> list[_Photo]:
    if not photos:
        raise Refusal(
            "The patient {code} has no photo to carry this label. Import the photos, then this "
            "table again.",
            code=row["patient"],
        )
    if not row["photo"]:
        return photos
    found = Names((name, p) for p in photos for name in (p.name, p.export_id)).find(row["photo"])
    if len(found) != 1:
        raise Refusal(
            'The patient {code} has no photo named "{name}", or several. Write its whole path.',
            code=row["patient"],
            name=row["photo"],
        )
    return found


def _contradiction(first: RowLabel, other: RowLabel) -> Message:
    key = first.question.key
    return Message(
        '{place}: "{value}" here, but "{other}" in row {row}, for the same photo. Correct one, or '
        "name each row's photo or reader.",
        place=other.row.place(key),
        value=other.row[key],
        other=first.row[key],
        row=first.row.line,
    )


def _refused(row: Row, message: Message) -> Result:
    return Result(row.table.name, Verdict.REFUSED, message, row.line)
