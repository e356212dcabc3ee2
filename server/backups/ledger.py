"""The file beside the backups that says whom they must not bring back. It holds ids and dates.

It is written from the database, and keeps what it knew before: after a restore, the database
has never heard of some of the patients that older or newer backups hold.
"""

import hashlib
from collections import defaultdict
from contextlib import suppress
from datetime import date, datetime
from pathlib import Path

import msgspec
from django.db.models import Max
from django.utils import timezone
from filelock import FileLock

from ml.messages import Refusal
from server.audit.models import Mention, Thing
from server.backups.history import FORM_REMOVED, ledgers_behind, narrowings
from server.backups.models import LedgerFolder
from server.config.counters import read_counters
from server.config.drafts import drafted
from server.labeling.models import Case
from server.patients.models import ConsentForm, Patient, Purpose
from server.photos.models import Merger, Photo
from server.studies.models import Study
from server.withdrawal.models import Erasure

LEDGER = "glossa-ledger.json"
FORMAT = 1
SECONDS_TO_WAIT = 5
_COUNTED = [table._meta.db_table for table in (Patient, Photo, Case, ConsentForm, Erasure)]


class Entry(msgspec.Struct, frozen=True):
    """A patient who was erased, or all that they consent to since the time `at`."""

    patient: int
    enrolled_at: datetime
    # The patients who were merged into this one.
    former: list[int]
    photos: list[int]
    at: datetime
    erased: bool
    # The last day of each consent that holds.
    until: dict[str, date]


class Section(msgspec.Struct, frozen=True):
    """One study's part of a ledger."""

    written_at: datetime
    # A restore starts past these, so that no id here comes to mean another patient or photo.
    counters: dict[str, int]
    entries: list[Entry]
    removed_forms: list[int]

    def joined(self, later: "Section") -> "Section":
        """An erasure stands for ever. Otherwise the latest word on a patient does."""
        ranked = sorted([*self.entries, *later.entries], key=lambda e: (e.erased, e.at))
        standing = {(entry.patient, entry.enrolled_at): entry for entry in ranked}
        # An erasure that a restore has repeated knows only the photos of that backup.
        standing |= {(e.patient, e.enrolled_at): e for e in self.entries if e.erased}
        counters = sorted([*self.counters.items(), *later.counters.items()])
        return Section(
            max(self.written_at, later.written_at),
            dict(counters),
            sorted(standing.values(), key=lambda entry: entry.patient),
            sorted({*self.removed_forms, *later.removed_forms}),
        )


Ledger = dict[str, Section]
"""By `mark_of` the study, so that several installations can share a folder."""


class _File(msgspec.Struct):
    format: int
    sha256: str
    studies: msgspec.Raw


class DamagedLedger(Refusal):
    pass


def mark_of(study: Study) -> str:
    return f"{study.pk}@{study.created_at.isoformat()}"


def join(earlier: Ledger, later: Ledger) -> Ledger:
    both = {mark: earlier[mark].joined(later[mark]) for mark in earlier.keys() & later.keys()}
    return earlier | later | both


def read_ledger(folder: Path) -> Ledger:
    """Empty where there is none."""
    path = folder / LEDGER
    if not path.exists():
        return {}
    with suppress(msgspec.DecodeError, UnicodeError):
        file = msgspec.json.decode(path.read_bytes(), type=_File)
        if file.format > FORMAT:
            raise Refusal("A newer release of Glossa wrote the ledger {file}.", file=str(path))
        if hashlib.sha256(file.studies).hexdigest() == file.sha256:
            return msgspec.json.decode(file.studies, type=Ledger)
    raise DamagedLedger("The ledger {file} is damaged.", file=str(path))


def write_ledger(folder: Path) -> None:
    """Make or update the folder's ledger, and keep it up from now on."""
    path = folder / LEDGER
    with FileLock(folder / ".glossa-ledger.lock", timeout=SECONDS_TO_WAIT):
        try:
            known = read_ledger(folder)
        except DamagedLedger:
            path.replace(path.with_suffix(".damaged"))
            known = {}
        row, _ = LedgerFolder.objects.get_or_create(path=str(folder))
        # Counted first: an act that comes in between is then written twice, and not never.
        row.noted = narrowings().count()
        sections = {mark_of(study): _section(study) for study in Study.objects.all()}
        studies = msgspec.json.encode(join(known, sections))
        file = _File(FORMAT, hashlib.sha256(studies).hexdigest(), msgspec.Raw(studies))
        with drafted(path, ".glossa-ledger.part") as draft:
            draft.write_bytes(msgspec.json.encode(file))
        row.save()


def update_ledgers() -> None:
    """A folder that is out of reach stays behind, and the quick worker tries again at each beat."""
    for folder in map(Path, ledgers_behind()):
        with suppress(OSError, Refusal):
            # Where a disk is not mounted, its folder may well be there, and empty.
            if (folder / LEDGER).exists():
                write_ledger(folder)


def forget_folder(folder: Path) -> None:
    if not LedgerFolder.objects.filter(path=str(folder)).delete()[0]:
        raise Refusal(
            "Glossa keeps no ledger in {folder}. It keeps one in: {known}.",
            folder=str(folder),
            known=", ".join(LedgerFolder.objects.values_list("path", flat=True)) or "-",
        )


def _section(study: Study) -> Section:
    events = narrowings().filter(study_id=study.pk)
    named = Mention.objects.filter(event__in=events, thing=Thing.PATIENT).values("number")
    patients = study.patients.filter(pk__in=named)
    photos, former = defaultdict(list), defaultdict(list)
    for patient_id, pk in Photo.objects.filter(patient__in=patients).values_list("patient", "pk"):
        photos[patient_id].append(pk)
    for merger in Merger.objects.filter(patient__in=patients):
        former[merger.patient_id].append(merger.former_id)
    entries = [
        Entry(
            patient.pk,
            patient.created_at,
            former[patient.pk],
            photos[patient.pk],
            at=patient.last_word or patient.created_at,  # type: ignore[attr-defined]
            erased=False,
            until={p.value: day for p in Purpose if (day := getattr(patient, f"{p}_until"))},
        )
        for patient in patients.annotate(last_word=Max("consent_events__created_at"))
    ]
    entries += [
        Entry(e.patient_id, e.enrolled_at, e.former_ids, e.photo_ids, e.created_at, True, {})
        for e in study.erasures.all()
    ]
    forms = [event.subject["form"] for event in events.filter(action=FORM_REMOVED)]
    return Section(timezone.now(), read_counters(_COUNTED), entries, forms)
