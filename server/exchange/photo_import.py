"""Adding photos to a study. Each goes in whole, with its patient and consent, or not at all."""

import random
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import count

from django.db import transaction

from ml.dataset.manifest import Split
from ml.imaging.masks import looks_like_mask
from ml.messages import Message, Refusal
from server.audit.models import audit
from server.exchange.importer import Importer
from server.exchange.matching import OnePatient
from server.exchange.parallel import work_ahead
from server.exchange.patient_import import apply_facts, consent_note, define_attributes
from server.exchange.patient_table import Facts
from server.exchange.photo_plan import Origin, PhotoPlan
from server.exchange.results import Report, Result, Verdict
from server.exchange.sources import Source, unpacked
from server.labeling.cases import admit
from server.patients.models import Patient
from server.patients.patients import find_patient
from server.photos.duplicates import exact_copy, find_twins
from server.photos.flags import flag
from server.photos.models import LONGEST_DEVICE, Photo
from server.photos.names import without_suffix
from server.photos.pictures import Prepared, fingerprint, prepare
from server.photos.storing import Upload


@dataclass(frozen=True, slots=True)
class _Arrival:
    """`facts` is None where the photo is its own patient."""

    name: str
    facts: Facts | None


@dataclass(frozen=True, slots=True)
class _New:
    arrival: _Arrival
    content: bytes
    upload: Upload


def import_photos(
    importer: Importer, sources: Iterable[Source], origin: Origin, *, batch: bool = False
) -> Report:
    """A result for each file. With `batch`, these are only some of the import's files."""
    if len(origin.device) > LONGEST_DEVICE:
        raise Refusal("A device's name holds at most {most} characters.", most=LONGEST_DEVICE)
    with unpacked(sources) as found:
        plan = PhotoPlan(importer.study, found, origin, batch=batch)
        if plan.table:
            define_attributes(importer, plan.table)
        _Intake(importer, plan).take(plan.photos)
    report = plan.report.in_file_order()
    if any(result.flags for result in report.results):
        note = Message(
            "Some photos are flagged. Keep or exclude them under Flagged photos.",
            cli="glossa flags",
        )
        report.notes.append(note)
    return report


def add_photo(importer: Importer, patient: Patient, source: Source, device: str = "") -> Result:
    """Give a patient one photo, as from a tablet's camera. Their consent stays as it is."""
    origin = Origin(rule=OnePatient(patient.code), device=device)
    results = import_photos(importer, [source], origin, batch=True).results
    if len(results) != 1:
        raise Refusal("Give one photo. Folders and zips go through the upload.")
    return results[0]


class _Intake:
    def __init__(self, importer: Importer, plan: PhotoPlan) -> None:
        self.importer, self.study = importer, importer.study
        self.plan, self.origin, self.results = plan, plan.origin, plan.report.results
        self._under_way: deque[Upload] = deque()

    def take(self, files: list[Source]) -> None:
        if self.importer.blind:
            # Ids are given in turn, so the order of the files would tell which photo is which.
            files = random.sample(files, len(files))
        try:
            with closing(work_ahead(_write, self._new_among(files))) as written:
                for new, writing in written:
                    try:
                        self.results.append(self._store(new, writing.result()))
                    except Refusal as refusal:
                        self.plan.refuse(new.arrival.name, refusal)
                    self._under_way.popleft().close()
        finally:
            for upload in self._under_way:
                upload.close()

    def _new_among(self, files: list[Source]) -> Iterator[_New]:
        """Copies are found before decoding, so that an import resumes quickly."""
        for done, file in enumerate(files):
            step = Message("Photo {number} of {count}", number=done + 1, count=len(files))
            self.importer.progress.advance(done / len(files), step)
            try:
                stored = exact_copy(self.study, file.sha256) if file.sha256 else None
                content = b"" if stored else file.read()
                arrival = _Arrival(file.name, self.plan.facts(file.name))
                if stored := stored or exact_copy(self.study, fingerprint(content)):
                    self.results.append(self._skip(arrival, stored))
                else:
                    self._under_way.append(upload := Upload(self.study, file.name))
                    yield _New(arrival, content, upload)
            except Refusal as refusal:
                self.plan.refuse(file.name, refusal)

    def _store(self, new: _New, prepared: Prepared) -> Result:
        arrival = new.arrival
        with new.upload.finishing() as photo:
            if stored := exact_copy(self.study, prepared.sha256):
                return self._skip(arrival, stored)
            stem = without_suffix(arrival.name)
            facts = arrival.facts or self._own(self._unused_code(stem))
            twins = find_twins(self.study, prepared.signature) if prepared.signature else []
            by_name = arrival.facts is None or self.origin.rule is not None
            photo.patient, _ = apply_facts(
                self.importer,
                facts,
                external=self.origin.external,
                named_after_photo=by_name or facts.code in stem.split("/"),
                split=Split(twins[0].patient.split) if twins else None,
            )
            photo.device = self.origin.device or photo.device
            admit(photo, self.importer.user)
            flags = flag(photo, prepared, twins)
        note = _consent_note(photo.patient, facts)
        if self.plan.table and self.plan.table.has_consent and not (note or photo.patient.purposes):
            note = Message(
                "The table gives no consent for this patient, so nobody reads the photo."
            )
        if self.importer.blind:
            # Among several photos, a flag would tell which of them has this name.
            flags = flags if isinstance(self.origin.rule, OnePatient) else []
        elif photo.withheld:
            note = Message("Withheld until you decide: it resembles a photo in another split.")
        return Result(arrival.name, Verdict.ADDED, note, flags=flags)

    @transaction.atomic
    def _skip(self, arrival: _Arrival, stored: Photo) -> Result:
        """The photo stays. Its patient and device still get what the import says now."""
        facts = arrival.facts or self._own(stored.patient.code)
        if find_patient(self.study, facts.code) != stored.patient:
            raise Refusal(
                "The study has this very photo under another patient. Check whose it is; to "
                "change that, give it to the other patient on its page.",
                cli="glossa patient give",
            )
        patient, verdict = apply_facts(self.importer, facts, external=self.origin.external)
        if self.origin.device not in ("", stored.device):
            self.study.photos.filter(pk=stored.pk).update(device=self.origin.device)
            audit(self.study.pk, self.importer.user, "photo.change", photo=stored.pk, device=True)
            verdict = Verdict.UPDATED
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
        if not find_patient(self.study, stem):
            return stem
        numbered = self.study.patients.filter(code__startswith=f"{stem} (")
        taken = set(numbered.values_list("code", flat=True))
        codes = (f"{stem} ({number})" for number in count(2))
        return next(c for c in codes if c not in taken and not find_patient(self.study, c))


def _write(new: _New) -> Prepared:
    if looks_like_mask(new.content):
        raise Refusal("The picture has only two shades, like a mask. Import masks as labels.")
    prepared = prepare(new.content)
    new.upload.write(prepared)
    return prepared


def _consent_note(patient: Patient, facts: Facts) -> Message | None:
    return consent_note(patient, facts) if facts.consent else None
