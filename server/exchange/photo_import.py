"""Adding photos to a study. Each goes in whole, with its patient and consent, or not at all."""

import random
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import count

from django.db import transaction

from ml.imaging.masks import looks_like_mask
from ml.messages import Message, Refusal
from server.exchange import tables
from server.exchange.formats.folder import exported_photos
from server.exchange.importer import Importer
from server.exchange.names import Names, without_suffix
from server.exchange.parallel import work_ahead
from server.exchange.patient_import import apply_facts, consent_note
from server.exchange.patient_table import Facts, PatientTable
from server.exchange.results import Report, Result, Verdict
from server.exchange.sources import Source, unpacked
from server.labeling.cases import admit
from server.patients.consent import Statement
from server.patients.models import Patient
from server.photos.models import Photo
from server.photos.pictures import Prepared, fingerprint, prepare
from server.photos.storing import storing

DOCUMENTS = (*tables.SUFFIXES, ".json", ".xml", ".toml", ".md", ".pdf", ".doc", ".docx")


@dataclass(frozen=True, slots=True)
class Origin:
    """Whose the photos are. A table's own consent columns outrank `consent`."""

    patients: Source | None = None
    external: str = ""
    consent: Statement | None = None


@dataclass(frozen=True, slots=True)
class _Arrival:
    """`facts` is None where the photo is its own patient."""

    name: str
    content: bytes
    facts: Facts | None


def import_photos(
    importer: Importer, sources: Iterable[Source], origin: Origin, *, batch: bool = False
) -> Report:
    """A result for each file. With `batch`, these are only some of the import's files."""
    with unpacked(sources) as found:
        files, own_table = exported_photos(found)
        intake = _Intake(importer, replace(origin, patients=origin.patients or own_table))
        photos = [file for file in files if file.suffix not in DOCUMENTS]
        if not (photos or batch):
            raise Refusal("There is no photo here. Give a photo, or a folder or zip of photos.")
        intake.report.results.extend(
            Result(file.name, Verdict.SKIPPED, Message("A document, not a photo."))
            for file in files
            if file.suffix in DOCUMENTS
        )
        intake.take(photos, batch)
    return intake.report.in_file_order()


class _Intake:
    def __init__(self, importer: Importer, origin: Origin) -> None:
        self.importer, self.study, self.origin = importer, importer.study, origin
        self.table = PatientTable(self.study, origin.patients) if origin.patients else None
        self.report = Report(notes=self._notes())
        self._rows: dict[str, tables.Row] = {}

    def take(self, files: list[Source], batch: bool) -> None:
        if self.table:
            files = self._match(self.table, files, batch)
        if self.importer.blind:
            # Ids are given in turn, so the order of the files would tell which photo is which.
            files = random.sample(files, len(files))
        for arrival, preparing in work_ahead(_prepare, self._new_among(files)):
            try:
                self.report.results.append(self._store(arrival, preparing.result()))
            except Refusal as refusal:
                self._refuse(arrival.name, refusal)

    def _match(self, table: PatientTable, files: list[Source], batch: bool) -> list[Source]:
        """Find each file's row. Two files that only end in a row's name may be two people's."""
        claims: dict[int, list[str]] = defaultdict(list)
        for file in files:
            try:
                row = self._rows[file.name] = table.row_of_photo(file.name)
            except Refusal as refusal:
                self._refuse(file.name, refusal)
            else:
                claims[row.line].append(file.name)
        for file in files:
            if (mine := self._rows.get(file.name)) and mine["photo"]:
                names = {*claims[mine.line], *(self._earlier(table, mine) if batch else ())}
                best = Names((name, name) for name in names).find(mine["photo"])
                if len(names) > 1 and best != [file.name]:
                    del self._rows[file.name]
                    self._refuse(file.name, _fits_several(mine))
        missing = [row for row in table.table.rows if row["photo"] and row.line not in claims]
        if missing and not batch:
            note = Message(
                "{place}: no file has this name. Rows without a file: {count}.",
                place=missing[0].place("photo"),
                count=len(missing),
            )
            self.report.notes.append(note)
        return [file for file in files if file.name in self._rows]

    def _earlier(self, table: PatientTable, row: tables.Row) -> list[str]:
        """The photos that took this row in an earlier batch."""
        stored = self.study.photos.filter(patient__code=row["patient"])
        return [name for name in stored.values_list("name", flat=True) if table.fits(name, row)]

    def _new_among(self, files: list[Source]) -> Iterator[_Arrival]:
        """Copies are found before decoding, so that an import resumes quickly."""
        for done, file in enumerate(files):
            step = Message("Photo {number} of {count}", number=done + 1, count=len(files))
            self.importer.progress.advance(done / len(files), step)
            try:
                arrival = _Arrival(file.name, file.read(), self._facts(file.name))
                if stored := self._stored(fingerprint(arrival.content)):
                    self.report.results.append(self._skip(arrival, stored))
                else:
                    yield arrival
            except Refusal as refusal:
                self._refuse(file.name, refusal)

    def _facts(self, name: str) -> Facts | None:
        if self.table is None:
            return None
        facts = self.table.facts(self._rows[name]["patient"])
        return facts if self.table.has_consent else replace(facts, consent=self.origin.consent)

    def _stored(self, sha256: str) -> Photo | None:
        return self.study.photos.select_related("patient").filter(sha256=sha256).first()

    def _store(self, arrival: _Arrival, prepared: Prepared) -> Result:
        with storing(self.study, arrival.name, prepared) as photo:
            if stored := self._stored(prepared.sha256):
                return self._skip(arrival, stored)
            stem = without_suffix(arrival.name)
            facts = arrival.facts or self._own(self._unused_code(stem))
            from_name = arrival.facts is None or facts.code in stem.split("/")
            photo.patient, _ = apply_facts(
                self.importer, facts, external=self.origin.external, named_after_photo=from_name
            )
            admit(photo, self.importer.user)
        return Result(arrival.name, Verdict.ADDED, _consent_note(photo.patient, facts))

    @transaction.atomic
    def _skip(self, arrival: _Arrival, stored: Photo) -> Result:
        """The photo stays as it is. Its patient still gets the consent and attributes given now."""
        facts = arrival.facts or self._own(stored.patient.code)
        if facts.code != stored.patient.code:
            raise Refusal(
                "The study has this very photo under another patient. Check the patient table."
            )
        patient, verdict = apply_facts(self.importer, facts, external=self.origin.external)
        if note := _consent_note(patient, facts):
            return Result(arrival.name, Verdict.SKIPPED, note)
        if self.importer.blind:
            return Result(arrival.name, Verdict.SKIPPED)
        if stored.name != arrival.name:
            note = Message("An exact copy of {name}.", name=stored.name)
        verdict = Verdict.UPDATED if verdict is Verdict.UPDATED else Verdict.SKIPPED
        return Result(arrival.name, verdict, note)

    def _own(self, code: str) -> Facts:
        return Facts(code, consent=self.origin.consent)

    def _unused_code(self, stem: str) -> str:
        """Cameras reuse names, so an equal name is no sign of the same patient."""
        codes = self.study.patients.values_list("code", flat=True)
        if not codes.filter(code=stem).exists():
            return stem
        taken = set(codes.filter(code__startswith=f"{stem} ("))
        return next(code for number in count(2) if (code := f"{stem} ({number})") not in taken)

    def _refuse(self, name: str, refusal: Refusal) -> None:
        self.report.results.append(Result.refusal(name, refusal.message))

    def _notes(self) -> list[Message]:
        notes = list(self.table.notes) if self.table else []
        if self.table is None:
            notes.append(
                Message(
                    "Without a patient table, each photo is its own patient. If someone has "
                    "several photos, they can fall into both training and test, and scores will "
                    "look better than they are."
                )
            )
        in_table = self.table is not None and self.table.has_consent
        if in_table and self.origin.consent:
            notes.append(Message("The patient table states consent, so only the table counts."))
        elif not (in_table or self.origin.consent):
            notes.append(
                Message(
                    "No consent came with these photos. Until it is recorded, nobody reads them "
                    "and no model learns from them. You can import them again with consent."
                )
            )
        return notes


def _prepare(arrival: _Arrival) -> Prepared:
    if looks_like_mask(arrival.content):
        raise Refusal("The picture has only two shades, like a mask. Import masks as labels.")
    return prepare(arrival.content)


def _consent_note(patient: Patient, facts: Facts) -> Message | None:
    return consent_note(patient, facts) if facts.consent else None


def _fits_several(row: tables.Row) -> Refusal:
    return Refusal(
        '{place}: "{name}" fits more than one file. Write each photo\'s whole path, in a row of '
        "its own.",
        place=row.place("photo"),
        name=row["photo"],
    )
