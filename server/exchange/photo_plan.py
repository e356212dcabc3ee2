"""Sorting an import's files by patient, from their names alone. A preview stops here."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from ml.imaging.pictures import check_bytes
from ml.messages import Message, Refusal
from server.exchange import tables
from server.exchange.batch_tables import batch_table
from server.exchange.formats.package import exported_photos
from server.exchange.importer import Importer
from server.exchange.mapping import Choices
from server.exchange.matching import ByTable, Owners, Rule, checked
from server.exchange.patient_table import Facts, PatientTable
from server.exchange.results import Report, Result, Verdict
from server.exchange.sources import Source, unpacked
from server.patients.consent import Statement
from server.patients.models import Purpose
from server.photos.models import Merger
from server.photos.names import without_suffix
from server.studies.models import Study

DOCUMENTS = (*tables.SUFFIXES, ".json", ".xml", ".toml", ".md", ".pdf", ".doc", ".docx")


@dataclass(frozen=True, slots=True)
class Origin:
    """Whose the photos are, and from where. A table's own consent columns outrank `consent`.

    With a `rule`, that finds the codes, and a table only adds what it says about them.
    """

    patients: Source | None = None
    external: str = ""
    consent: Statement | None = None
    rule: Rule | None = None
    choices: Choices = field(default_factory=Choices)
    # The name of the device, in place of the camera that each file names.
    device: str = ""


class PhotoPlan:
    """`photos` are the files to take in. `report` has the results of the others."""

    def __init__(self, study: Study, found: list[Source], origin: Origin, *, batch: bool) -> None:
        files, own_table = exported_photos(found)
        source = origin.patients or own_table
        self.origin = origin
        read = batch_table if batch else PatientTable
        self.table = read(study, source, origin.choices) if source else None
        self.report = Report()
        photos = []
        for file in files:
            if file.suffix in DOCUMENTS:
                note = Message("A document, not a photo.")
                self.report.results.append(Result(file.name, Verdict.SKIPPED, note))
            else:
                photos.append(file)
        if not (photos or batch):
            raise Refusal("There is no photo here. Give a photo, or a folder or zip of photos.")

        self._rule = origin.rule or (self.table and ByTable(self.table, study if batch else None))
        names = [file.name for file in photos if not file.refusal]
        owners = checked(self._rule.owners(names)) if self._rule else Owners()
        self._codes = owners.codes
        self.report.notes.extend([*self._notes(), *owners.notes])
        self.photos = []
        for file in photos:
            if refusal := file.refusal or owners.refusals.get(file.name):
                self.refuse(file.name, refusal)
            else:
                self.photos.append(file)

    def facts(self, name: str) -> Facts | None:
        """None where the photo is its own patient."""
        if self._rule is None:
            return None
        code, table = self._codes[name], self.table
        facts = table.facts(code) if table and code in table.rows else Facts(code)
        return facts if table and table.has_consent else replace(facts, consent=self.origin.consent)

    def refuse(self, name: str, refusal: Refusal) -> None:
        self.report.results.append(Result.refusal(name, refusal.message))

    def _notes(self) -> list[Message]:
        table, consent = self.table, self.origin.consent
        notes = [*table.notes, *table.labels_left_out()] if table else []
        if self._rule is None:
            notes.append(
                Message(
                    "Without a patient table, each photo is its own patient. If someone has "
                    "several photos, they can fall into both training and test, and scores will "
                    "look better than they are."
                )
            )
        if table and (absent := [c for c in self._codes.values() if c not in table.rows]):
            notes.append(
                Message(
                    "{file} has no row for some of these patients, such as {code}. They get "
                    "nothing from it.",
                    file=table.table.name,
                    code=min(absent),
                )
            )
        in_table = table is not None and table.has_consent
        if in_table and consent:
            notes.append(Message("The patient table states consent, so only the table counts."))
        elif not (in_table or consent):
            notes.append(
                Message(
                    "No consent came with these photos. Until it is recorded, nobody reads them "
                    "and no model learns from them. You can import them again with consent."
                )
            )
        elif consent and Purpose.LABEL not in consent.purposes:
            notes.append(Message("Without consent to labeling, nobody reads these photos."))
        return notes


@dataclass(frozen=True, slots=True)
class Placed:
    """A photo, and the code of the patient who would get it."""

    file: str
    patient: str
    known: bool


@dataclass(frozen=True, slots=True)
class PhotoPreview:
    """`results` are those of the files that would be passed over or refused unread."""

    photos: list[Placed]
    patients: int
    new_patients: int
    results: list[Result]
    notes: list[Message]


def preview_photos(importer: Importer, sources: Iterable[Source], origin: Origin) -> PhotoPreview:
    """Reads tables and the lists of zips, and no photo."""
    study = importer.study
    with unpacked(sources) as found:
        plan = PhotoPlan(study, found, origin, batch=False)
    merged = Merger.objects.filter(patient__study=study).values_list("former_code", flat=True)
    known = {*study.patients.values_list("code", flat=True), *merged}
    placed = []
    for file in sorted(plan.photos, key=lambda file: file.name):
        try:
            check_bytes(file.size)
            facts = plan.facts(file.name)
        except Refusal as refusal:
            plan.refuse(file.name, refusal)
        else:
            code = facts.code if facts else without_suffix(file.name)
            placed.append(Placed(file.name, code, bool(facts) and code in known))
    is_known = {photo.patient: photo.known for photo in placed}
    report = plan.report.in_file_order()
    new = sum(not one for one in is_known.values())
    return PhotoPreview(placed, len(is_known), new, report.results, report.notes)
