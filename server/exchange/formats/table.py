"""Choices, a column for each question, and boxes, a row for each box."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial

from ml.answers import Answer, Box, Boxes, CannotAssess, Choice, Kind
from ml.dataset.write import BOX_COLUMNS
from ml.messages import Refusal
from server.exchange import tables
from server.exchange.cells import fold, is_blank
from server.exchange.claims import Claim, Claims, Wanted
from server.exchange.results import Result, Verdict
from server.exchange.sources import Source, read_named
from server.exchange.tables import Row, Table, located, read_table
from server.exchange.vocabulary import find_option, unknown_option, unused_columns
from server.studies.definition import CANNOT_ASSESS
from server.studies.models import Question

_OWN_COLUMNS = ("photo", "question", "reader", "confidence")
_CANNOT_ASSESS = {CANNOT_ASSESS, "无法判断"}


def recognizes(files: list[Source]) -> bool:
    return all(file.suffix in tables.SUFFIXES for file in files)


def read(files: list[Source], wanted: Wanted) -> Claims:
    for file in files:
        try:
            table = read_table(file.name, read_named(file), ["photo"], may_be_empty=True)
            if table.rows:
                has_boxes = table.headers.keys() & {"x", "y"}
                yield from _boxes(table, wanted) if has_boxes else _choices(table, wanted)
        except Refusal as refusal:
            yield Result(file.name, Verdict.REFUSED, refusal.message)


def _choices(table: Table, wanted: Wanted) -> Claims:
    named = {column: wanted.named(column, Kind.CHOICE) for column in table.headers}
    columns = {column: question for column, question in named.items() if question}
    if not columns and "answer" not in table.headers:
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
                text = row[column]
                answered = text and (not is_blank(text) or find_option(question.options, text))
                if answered and wanted.includes(question):
                    answer = partial(row.parse, column, partial(_choice, question))
                    yield _claim(row, question, answer, column)
        except Refusal as refusal:
            yield Result(table.name, Verdict.REFUSED, refusal.message, row.line)


def _choice(question: Question, text: str) -> Answer:
    if key := find_option(question.options, text):
        return Choice(key)
    if fold(text) in _CANNOT_ASSESS:
        return CannotAssess()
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
        answer=answer,
        row=row.line,
        reader=row.text("reader") if "reader" in row.table.headers else "",
        confidence=lambda: row.number("confidence") if row["confidence"] else None,
    )
