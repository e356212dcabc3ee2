"""From the pages of another tool's files to claims: the part that all such formats share."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from ml.answers import Answer, Kind
from ml.messages import Message, Refusal
from server.exchange.claims import Claim, Claims, Size, Wanted
from server.exchange.formats.masks import is_picture
from server.exchange.formats.package import is_description, of_another_kind
from server.exchange.formats.table import parse_choice
from server.exchange.label_names import LabelNames
from server.exchange.marks import Canvas, Mark, Page
from server.exchange.results import Result
from server.exchange.sources import Source
from server.exchange.tables import located
from server.studies.models import Question


@dataclass(frozen=True, slots=True)
class Offered:
    """The labels that the tool offered, whether anyone used them or not."""

    labels: Sequence[str]


Found = Iterator[Page | Offered | Result]


def read_pages(
    files: list[Source], wanted: Wanted, suffix: str, parse: Callable[[Source], Found]
) -> Claims:
    """A file goes in whole or not at all. The photos that lie beside it are passed over."""
    pages: list[Page] = []
    offered: set[str] = set()
    for file in files:
        if is_picture(file) or is_description(file):
            continue
        if file.suffix != suffix:
            yield of_another_kind(file, suffix)
            continue
        try:
            for found in list(parse(file)):
                match found:
                    case Page():
                        pages.append(found)
                    case Offered(labels):
                        offered.update(labels)
                    case Result():
                        yield found
        except Refusal as refusal:
            yield Result.refusal(file.name, refusal.message)
    if pages:
        yield from _claims(pages, offered, wanted)


def _claims(pages: list[Page], offered: Iterable[str], wanted: Wanted) -> Claims:
    names = LabelNames(wanted, (mark for page in pages for mark in page.marks), offered)
    yield from names.remarks(pages[0].file)
    box_questions = names.box_questions()
    enclosed = emptied = 0
    for page in pages:
        answers: dict[Question, list[Mark]] = defaultdict(list)
        for mark in page.marks:
            if (question := names.question(mark)) and wanted.includes(question):
                answers[question].append(mark)
                enclosed += question.kind == Kind.BOXES and (mark.encloses or not mark.box)
        for question in _found_empty(page, names, box_questions):
            emptied += page.empty is None and question not in answers
            answers.setdefault(question, [])
        for question, marks in answers.items():
            yield _claim(page, question, marks, wanted)
    if enclosed:
        yield Message(
            "Turned boxes, regions and lines that became the upright box around them: {n}.",
            n=enclosed,
        )
    if emptied:
        yield Message("Answers without a box, taken as read with nothing found: {n}.", n=emptied)


def _found_empty(page: Page, names: LabelNames, box_questions: list[Question]) -> list[Question]:
    if page.empty is not None:
        named = list(map(names.drawn_question, page.empty))
        return [question for question in box_questions if question in named]
    # A box with an unknown label may be the answer under a misspelled name.
    doubtful = any(mark.kind is Kind.BOXES and names.is_unknown(mark) for mark in page.marks)
    return [] if doubtful else box_questions


def _claim(page: Page, question: Question, marks: list[Mark], wanted: Wanted) -> Claim:
    place = Message("{file}, photo {photo}", file=page.file, photo=page.photo)
    if page.reader:
        place = Message("{place}, by {reader}", place=place, reader=page.reader)
    stated = [mark.confidence for mark in marks if mark.confidence is not None]
    return Claim(
        file=page.file,
        place=place,
        photo=page.photo,
        question=question,
        answer=partial(_answer, page, place, question, marks, wanted),
        reader=page.reader,
        confidence=lambda: min(stated, default=None),
        other_name=page.other_name,
        drawn_on=page.size if marks and question.kind != Kind.CHOICE else None,
    )


def _answer(
    page: Page, place: Message, question: Question, marks: list[Mark], wanted: Wanted, photo: Size
) -> Answer:
    try:
        if question.kind == Kind.MASK:
            return Canvas(page, photo).mask(marks)
        if question.kind == Kind.BOXES:
            return Canvas(page, photo).boxes(marks)
        choice, *others = {parse_choice(question, wanted.renamed(mark.label)) for mark in marks}
        if others:
            raise Refusal(
                "{key} takes one option, and these are ticked: {options}. Keep one.",
                key=question.key,
                options=", ".join(mark.label for mark in marks),
            )
        return choice
    except Refusal as refusal:
        raise located(place, refusal.message) from refusal
