"""Choices, a column for each question, and boxes, a row for each box."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from operator import attrgetter

from ml.answers import Answer, Box, Boxes, CannotAssess, Choice, Kind
from ml.dataset.tables import table_chunks
from ml.dataset.workbook import Sheet, workbook_chunks
from ml.dataset.write import BOX_COLUMNS
from ml.messages import Refusal
from server.exchange import tables
from server.exchange.cells import fold, is_blank
from server.exchange.claims import Claim, Claims, Wanted
from server.exchange.formats.package import (
    Files,
    description_files,
    is_description,
    patient_cells,
    patient_columns,
    patient_sheet,
)
from server.exchange.headers import column_key
from server.exchange.results import Result, Verdict
from server.exchange.selection import Selection, Shared
from server.exchange.sources import Source, read_named
from server.exchange.tables import Row, Table, located, read_tables
from server.exchange.vocabulary import find_answer, find_option, unknown_option, unused_columns
from server.studies.definition import CANNOT_ASSESS
from server.studies.models import Question

_OWN_COLUMNS = ("photo", "question", "reader", "confidence")
_box_cells = attrgetter(*BOX_COLUMNS)


def recognizes(files: list[Source]) -> bool:
    return bool(files) and all(file.suffix in tables.SUFFIXES for file in files)


def read(files: list[Source], wanted: Wanted) -> Claims:
    for file in files:
        if len(files) > 1 and is_description(file):
            continue
        try:
            sheets = list(read_tables(file.name, read_named(file), ["photo"]))
            # A workbook may keep its patients on a sheet of their own.
            labeled = any(_has_labels(table, wanted) for table in sheets)
            for table in (table for table in sheets if table.rows):
                if labeled and not _has_labels(table, wanted):
                    yield from unused_columns(table, _OWN_COLUMNS)
                else:
                    yield from (_boxes if _has_boxes(table) else _choices)(table, wanted)
        except Refusal as refusal:
            yield Result(file.name, Verdict.REFUSED, refusal.message)


def _has_boxes(table: Table) -> bool:
    return bool(table.headers.keys() & {"x", "y"})


def _choice_columns(table: Table, wanted: Wanted) -> dict[str, Question]:
    named = {column: wanted.named(name, Kind.CHOICE) for column, name in table.headers.items()}
    return {column: question for column, question in named.items() if question}


def _has_labels(table: Table, wanted: Wanted) -> bool:
    return _has_boxes(table) or "answer" in table.headers or bool(_choice_columns(table, wanted))


def _choices(table: Table, wanted: Wanted) -> Claims:
    columns = _choice_columns(table, wanted)
    if not _has_labels(table, wanted):
        raise Refusal(
            "{file}: no column is named after a question. Name them {keys}, or for boxes x, y, "
            "width, height.",
            file=table.name,
            keys=wanted.keys(Kind.CHOICE),
        )
    yield from unused_columns(table, [*_OWN_COLUMNS, *(columns or ["answer"])])
    for row in table.rows:
        try:
            asked = columns or {"answer": _question(row, wanted, Kind.CHOICE)}
            for column, question in asked.items():
                text = wanted.renamed(row[column])
                answered = text and (not is_blank(text) or find_option(question.options, text))
                if answered and wanted.includes(question):
                    yield _claim(row, question, partial(_cell, row, column, question, text), column)
        except Refusal as refusal:
            yield Result(table.name, Verdict.REFUSED, refusal.message, row.line)


def _cell(row: Row, column: str, question: Question, text: str) -> Answer:
    with row.blame(column):
        return parse_choice(question, text)


def parse_choice(question: Question, text: str) -> Answer:
    if key := find_answer(question.options, text):
        return CannotAssess() if key == CANNOT_ASSESS else Choice(key)
    raise unknown_option(question.options, text)


def _boxes(table: Table, wanted: Wanted) -> Claims:
    if missing := [column for column in BOX_COLUMNS if column not in table.headers]:
        raise Refusal(
            "{file}: a table of boxes also needs these columns, in pixels: {columns}.",
            file=table.name,
            columns=", ".join(missing),
        )
    if wanted.only and wanted.only.kind != Kind.BOXES:
        return
    if "question" not in table.headers:
        try:
            wanted.sole(Kind.BOXES)
        except Refusal as refusal:
            raise located(table.name, refusal.message) from refusal
    yield from unused_columns(table, [*_OWN_COLUMNS, *BOX_COLUMNS])
    groups: dict[tuple[str, str, str], list[Row]] = defaultdict(list)
    for row in table.rows:
        groups[row["photo"], fold(row["question"]), fold(row["reader"])].append(row)
    for rows in groups.values():
        try:
            question = _question(rows[0], wanted, Kind.BOXES)
            if wanted.includes(question):
                yield _claim(rows[0], question, partial(_boxes_of, rows))
        except Refusal as refusal:
            yield Result(table.name, Verdict.REFUSED, refusal.message, rows[0].line)


def _boxes_of(rows: list[Row]) -> Boxes:
    """A photo's boxes go in together or not at all: some of them would be a wrong answer."""
    if not any(row[column] for row in rows for column in BOX_COLUMNS):
        return Boxes(())
    boxes = (Box(*map(row.number, BOX_COLUMNS)) for row in rows)
    return Boxes(tuple(dict.fromkeys(boxes)))


def _question(row: Row, wanted: Wanted, kind: Kind) -> Question:
    with row.blame("question" if "question" in row.table.headers else None):
        if not row["question"]:
            return wanted.sole(kind)
        if question := wanted.named(row["question"], kind):
            return question
        raise Refusal(
            '"{value}" is not a question of the kind "{kind}". Write one of: {keys}.',
            value=row["question"],
            kind=kind.value,
            keys=wanted.keys(kind),
        )


def _claim(
    row: Row, question: Question, answer: Callable[[], Answer], column: str | None = None
) -> Claim:
    return Claim(
        file=row.table.name,
        place=row.place(column),
        photo=row.text("photo"),
        question=question,
        answer=lambda _: answer(),
        row=row.line,
        reader=row.text("reader") if "reader" in row.table.headers else "",
        confidence=lambda: row.number("confidence") if row["confidence"] else None,
    )


def write_csv(selection: Selection) -> Files:
    yield from csv_files(_sheets_for_analysis(selection))
    yield from description_files(selection)


def write_xlsx(selection: Selection) -> Files:
    manifest = selection.manifest
    about = [["study", manifest.study], ["fingerprint", manifest.fingerprint]]
    about += [["left out", str(note)] for note in selection.notes]
    last = [patient_sheet(selection), Sheet("about", ["item", "value"], about)]
    yield "labels.xlsx", workbook_chunks([*_sheets_for_analysis(selection), *last])


def csv_files(sheets: Iterable[Sheet]) -> Files:
    return ((f"{sheet.name}.csv", table_chunks(sheet.header, sheet.rows)) for sheet in sheets)


def _sheets_for_analysis(selection: Selection) -> Iterator[Sheet]:
    """Each row ends in its patient's columns, so that a statistics program needs no join."""
    facts = [column for column in patient_columns(selection) if column != "photo"]
    if selection.keys(Kind.CHOICE):
        yield choice_sheet(selection, facts)
    if selection.keys(Kind.BOXES):
        yield box_sheet(selection, facts)


def choice_sheet(selection: Selection, facts: Sequence[str] = ()) -> Sheet:
    keys = selection.keys(Kind.CHOICE)

    def rows(photo: Shared) -> Iterator[Sequence[object]]:
        yield [option_key(photo.answers[key]) if key in photo.answers else None for key in keys]

    return _sheet(selection, "labels", Kind.CHOICE, keys, rows, facts)


def box_sheet(selection: Selection, facts: Sequence[str] = ()) -> Sheet:
    def rows(photo: Shared) -> Iterator[Sequence[object]]:
        for key, answer in photo.answers.items():
            assert isinstance(answer, Boxes)
            for cells in [*map(_box_cells, answer.boxes)] or [(None,) * len(BOX_COLUMNS)]:
                yield [key, *cells]

    return _sheet(selection, "boxes", Kind.BOXES, ["question", *BOX_COLUMNS], rows, facts)


def option_key(answer: Answer) -> str:
    return answer.option if isinstance(answer, Choice) else CANNOT_ASSESS


def _sheet(
    selection: Selection,
    name: str,
    kind: Kind,
    columns: Sequence[str],
    rows_of: Callable[[Shared], Iterable[Sequence[object]]],
    facts: Sequence[str],
) -> Sheet:
    signed = ["reader"] if selection.scope.readings else []
    rows = (
        [photo.id, *([reader] if signed else []), *cells, *patient_cells(photo, facts)]
        for reader in selection.readers
        for photo in selection.answered(reader, kind)
        for cells in rows_of(photo)
    )
    # An import must not take a patient's height for that of a box.
    taken = {*_OWN_COLUMNS, *map(column_key, columns)}
    headers = (f"patient_{fact}" if column_key(fact) in taken else fact for fact in facts)
    return Sheet(name, ["photo", *signed, *columns, *headers], rows)
