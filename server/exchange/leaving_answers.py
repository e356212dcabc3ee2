"""The answers in an export. Which they are is fixed at its start, and their content read later.

So its files, counts and fingerprint agree, although readers go on working while it runs.
"""

from array import array
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime

import msgspec
from django.db.models import BooleanField, Count, ExpressionWrapper, Max, Q, TextField, Value
from django.db.models.functions import Cast

from ml import answers
from ml.answers import Answer, Kind
from ml.messages import Message, titled
from server.labeling.models import CaseQuerySet, Label, Reading, Seat
from server.patients.models import Purpose
from server.studies.models import Question

CONSENSUS = ""
"""Stands in place of a reader's name for the final labels."""

_ASKED_ANYWAY = Q(seats__unconditional=True) | Q(sampled=True)
_OF_A_READING = ("revision", "created_at", "seconds", "imported", "proposal_id", "accepted")


@dataclass(frozen=True, slots=True)
class _Column:
    """The rows of one reader's answers to one question, by ascending photo, at 16 bytes each."""

    photos: "array[int]" = field(default_factory=lambda: array("q"))
    rows: "array[int]" = field(default_factory=lambda: array("q"))

    def put(self, photo: int, row: int | None) -> None:
        """It replaces the photo's earlier row."""
        if self.photos and self.photos[-1] == photo:
            del self.photos[-1], self.rows[-1]
        if row:
            self.photos.append(photo)
            self.rows.append(row)

    def get(self, photo: int) -> int | None:
        place = bisect_left(self.photos, photo)
        return self.rows[place] if photo in self.photos[place : place + 1] else None


class Latest:
    """The final label of each case, or with `readings` each reader's latest answer to it."""

    def __init__(
        self,
        cases: CaseQuerySet,
        questions: Iterable[Question],
        kinds: Collection[Kind],
        *,
        readings: bool,
    ) -> None:
        self._cases = cases.consented_to(Purpose.SHARE)
        self._kinds, self._of_readers = kinds, readings
        self._columns: dict[tuple[str, str], _Column] = defaultdict(_Column)
        self._not_held: Counter[str] = Counter()
        self._unassessed = self._incomplete = 0
        by_id = {question.pk: question for question in questions}
        for reader, photo, question_id, row, unassessed in self._found():
            question = by_id[question_id]
            if question.kind not in kinds:
                self._not_held[question.key] += 1
            else:
                left_out = unassessed and question.kind != Kind.CHOICE
                self._unassessed += left_out
                self._columns[reader, question.key].put(photo, None if left_out else row)
        self._columns = {whose: one for whose, one in sorted(self._columns.items()) if one.rows}
        self.readers = sorted({reader for reader, _ in self._columns}) if readings else [CONSENSUS]
        self.keys = {key for _, key in self._columns}

    def _found(self) -> Iterable[tuple[str, int, int, int, bool]]:
        if not self._of_readers:
            final = self._cases.exclude(label=None).annotate(by=Value(CONSENSUS), no=Value(False))
            labels = final.values_list("by", "photo_id", "question_id", "label_id", "no")
            return labels.order_by("photo_id").iterator()
        return (
            Reading.objects.current()
            .filter(seat__case__in=self._cases)
            .exclude(seat__kind=Seat.Kind.REPEAT)
            .order_by("seat__case__photo_id", "seat__round")
            .values_list(
                "seat__reader__username",
                "seat__case__photo_id",
                "seat__case__question_id",
                "pk",
                "cannot_assess",
            )
            .iterator()
        )

    def keep_complete(self) -> None:
        """Let go of a reader's answers on a photo unless they have one for each of `keys`."""
        for reader in self.readers:
            answered = self.photos_of(reader, self.keys)
            complete = answered.intersection(*(self.photos_of(reader, [k]) for k in self.keys))
            self._incomplete += len(answered) - len(complete)
            for key in self.keys:
                column, kept = self._columns.get((reader, key), _Column()), _Column()
                for photo in sorted(complete):
                    kept.put(photo, column.get(photo))
                self._columns[reader, key] = kept

    @property
    def count(self) -> int:
        return sum(len(column.rows) for column in self._columns.values())

    def photos(self) -> set[int]:
        return {photo for column in self._columns.values() for photo in column.photos}

    def photos_of(self, reader: str, keys: Iterable[str]) -> set[int]:
        columns = filter(None, (self._columns.get((reader, key)) for key in keys))
        return {photo for column in columns for photo in column.photos}

    def of(
        self, photos: Collection[int], reader: str, keys: Iterable[str]
    ) -> dict[int, dict[str, Answer]]:
        """By photo and key. A photo is missing where its patient was erased a moment ago."""
        columns = {key: column for key in keys if (column := self._columns.get((reader, key)))}
        rows = {
            photo: {key: row for key, column in columns.items() if (row := column.get(photo))}
            for photo in photos
        }
        wanted = [row for by_key in rows.values() for row in by_key.values()]
        table = Reading.objects if self._of_readers else Label.objects
        stored = dict(table.filter(pk__in=wanted).values_list("pk", "answer"))
        return {
            photo: {key: answers.from_json(stored[row]) for key, row in by_key.items()}
            for photo, by_key in rows.items()
            if all(row in stored for row in by_key.values())
        }

    def identity(self) -> Iterator[bytes]:
        """Differs whenever the answers do, since a row never changes."""
        for whose, column in self._columns.items():
            yield repr(whose).encode()
            yield msgspec.json.encode(column.rows.tolist())

    def notes(self) -> Iterator[Message]:
        if self._of_readers:
            yield Message(
                "These are each reader's latest answers. Rulings, labels that were imported as "
                "final, hidden repeats and earlier answers are not among them."
            )
        elif count := self._cases.filter(question__kind__in=self._kinds, label=None).count():
            yield Message(
                "Only final labels are exported. Cases that are pending, disputed, excluded "
                "or not assessable: {n}.",
                n=count,
            )
        for key, count in sorted(self._not_held.items()):
            yield Message(
                "This format cannot hold {key}. Answers left out: {n}.", key=titled(key), n=count
            )
        if self._unassessed:
            yield Message(
                'A mask or a box cannot say "cannot assess". Readings left out for that: {n}.',
                n=self._unassessed,
            )
        if self._incomplete:
            yield Message(
                "Photos left out because they lack the answer to one question, which this format "
                "would show as nothing there: {n}. Export one question at a time to get them.",
                n=self._incomplete,
            )


class Entry(msgspec.Struct, frozen=True, gc=False):
    """A reading as it leaves. `answer` is the stored JSON, which is passed on unread."""

    question: str
    reader: str
    kind: str
    round: int
    seat: int | None
    unconditional: bool
    revision: int
    created_at: datetime
    seconds: float | None
    imported: bool
    proposal_shown: bool
    proposal_accepted: bool
    answer: msgspec.Raw


class History:
    """Every reading of the cases: corrections, earlier rounds and hidden checks too."""

    def __init__(self, cases: CaseQuerySet) -> None:
        self._cases = cases
        self._consenting = cases.consented_to(Purpose.SHARE)
        # Readings are only ever added, so the last id fixes them.
        found = self._consenting.aggregate(
            count=Count("seats__readings"), last=Max("seats__readings", default=0)
        )
        self.count: int = found["count"]
        self._last: int = found["last"]

    def photos(self) -> set[int]:
        read = self._consenting.filter(seats__readings__lte=self._last)
        return set(read.values_list("photo_id", flat=True).distinct())

    def of(self, photos: Collection[int]) -> dict[int, list[Entry]]:
        """By photo, oldest first. The caller has just asked for their consent."""
        rows = self._cases.filter(photo__in=photos, seats__readings__lte=self._last).values_list(
            *("seats__readings", "photo_id", "question__key"),
            *(f"seats__{name}" for name in ("reader__username", "kind", "round", "number")),
            ExpressionWrapper(_ASKED_ANYWAY, BooleanField()),
            *(f"seats__readings__{name}" for name in _OF_A_READING),
            Cast("seats__readings__answer", TextField()),
        )
        entries: dict[int, list[Entry]] = {photo: [] for photo in photos}
        # A database would move all the masks about to sort them.
        for _, photo, *facts, proposal, accepted, answer in sorted(rows):
            facts += bool(proposal), accepted, msgspec.Raw(answer)
            entries[photo].append(Entry(*facts))
        return entries

    def identity(self) -> Iterator[bytes]:
        yield repr((self.count, self._last)).encode()

    def notes(self) -> Iterator[Message]:
        yield Message(
            "These are all readings, with corrections, earlier rounds and hidden checks. Rulings "
            "and labels that were imported as final are not among them."
        )
