"""What importing a patient table would do. Nothing here writes."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from ml.answers import Choice
from ml.messages import Message, Refusal
from server.exchange.importer import Importer
from server.exchange.mapping import Choices, Column
from server.exchange.patient_labels import RowLabel, read_labels
from server.exchange.patient_table import Facts, PatientTable
from server.exchange.sources import Source
from server.labeling.blinding import visible
from server.photos.models import Merger


@dataclass(slots=True)
class TablePreview:
    columns: list[Column]
    # While there is one, nothing can be imported, and nothing below is worked out.
    obstacles: list[Message]
    notes: list[Message]
    new_patients: int = 0
    known_patients: int = 0
    labels: int = 0
    # Cells that match nothing, and rows that contradict each other. Each is refused alone.
    problems: list[Message] = field(default_factory=list)
    # Where the table contradicts the study, and would replace what that holds.
    changes: list[Message] = field(default_factory=list)


def preview_table(importer: Importer, source: Source, choices: Choices) -> TablePreview:
    study = importer.study
    table = PatientTable(study, source, choices)
    mapped = table.mapped
    preview = TablePreview(mapped.columns, mapped.obstacles, mapped.notes)
    if preview.obstacles:
        return preview
    merged = Merger.objects.filter(patient__study=study)
    stored = {
        code: {**attributes, "site": site}
        for rows in (
            merged.values_list("former_code", "patient__attributes", "patient__site"),
            study.patients.values_list("code", "attributes", "site"),
        )
        for code, attributes, site in rows.iterator()
    }
    sound = set()
    for code in table.rows:
        try:
            facts = table.facts(code)
        except Refusal as refusal:
            preview.problems.append(refusal.message)
            continue
        sound.add(code)
        # Whether a value differs would tell a reader what the study holds.
        if code in stored and not importer.blind:
            preview.changes += _changed_facts(table, facts, stored[code])
    preview.known_patients = len(sound & stored.keys())
    preview.new_patients = len(sound) - preview.known_patients
    labels, refused = read_labels(study, table, sound)
    preview.labels = len(labels)
    preview.problems += [result.message for result in refused if result.message]
    preview.changes += _changed_labels(importer, labels)
    photos = Counter((label.row.line, label.question.pk) for label in labels)
    if rows := len({line for (line, _), count in photos.items() if count > 1}):
        note = Message(
            "Rows whose patient has several photos, each of which gets the row's labels: {count}. "
            'To label only one, name it in a column "photo".',
            count=rows,
        )
        preview.notes.append(note)
    return preview


def _changed_facts(
    table: PatientTable, facts: Facts, stored: dict[str, object]
) -> Iterator[Message]:
    for key, value in {**facts.attributes, "site": facts.site}.items():
        if value != "" and stored.get(key, "") not in ("", value):
            yield _change(table.rows[facts.code][0].place(key), value, stored[key])


def _changed_labels(importer: Importer, labels: list[RowLabel]) -> Iterator[Message]:
    cases = visible(importer.study.cases.all(), importer.member)
    final = cases.filter(question__in={label.question for label in labels}, label__isnull=False)
    rows = final.values_list("photo", "question", "label__choice").iterator()
    stored = {(photo, question): choice for photo, question, choice in rows}
    for label in labels:
        old = stored.get((label.photo.id, label.question.pk))
        if old and label.answer != Choice(old):
            key = label.question.key
            yield _change(label.row.place(key), label.row[key], old)


def _change(place: Message, new: object, old: object) -> Message:
    return Message(
        '{place}: the table says "{new}", and the study has "{old}".',
        place=place,
        new=str(new),
        old=str(old),
    )
