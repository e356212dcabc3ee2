"""What of a study may leave it, for one person and in one format, and what stays behind."""

import hashlib
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice
from typing import Any

import msgspec
from django.db.models import OuterRef
from django.utils.crypto import salted_hmac

from ml.answers import Answer, Kind
from ml.dataset import provenance
from ml.dataset.manifest import Manifest, Split
from ml.imaging.decode import decode_photo
from ml.imaging.encode import encode_png
from ml.messages import Message, Refusal
from ml.progress import Progress, Silent
from server.datasets.provenance import names_of
from server.datasets.targets import as_target
from server.devices.corrections import corrections_of
from server.exchange.fitness import Fitness, Unfit
from server.exchange.leaving_answers import Entry, History, Latest
from server.exchange.names import export_id
from server.exchange.parallel import work_ahead
from server.labeling.blinding import has_hidden_case, hidden_from, visible
from server.labeling.models import Case
from server.patients.models import Purpose, consents
from server.photos.duplicates import patient_groups
from server.photos.models import Photo
from server.photos.pictures import Size, original, picture
from server.studies.models import Attribute, Member, Question, Role, Study

_NAME_COLUMN = "original_name"
_PHOTOS_PER_QUERY = 250
_SHARED_COLUMNS = (
    *("pk", "name", "storage_id", "width", "height", "device", "patient_id"),
    *("patient__code", "patient__split", "patient__site", "patient__attributes"),
)


@dataclass(frozen=True, slots=True)
class Scope:
    """What the person asks for. With a `question`, only the photos that have its answer leave.

    `identified` adds patient codes and file names, and `jpeg` gives up exact pixels for size.
    """

    readings: bool = False
    question: Question | None = None
    photos: bool = True
    identified: bool = False
    jpeg: bool = False


@dataclass(frozen=True, slots=True)
class Capacity:
    """What a format can hold. One that `needs_all` would show a missing answer as an empty one.

    One with `history` holds every reading, and the others only each reader's latest.
    """

    kinds: Collection[Kind] = tuple(Kind)
    photos: bool = True
    needs_all: bool = False
    history: bool = False


@dataclass(frozen=True, slots=True)
class Shared:
    """A photo as it leaves, with one reader's answers or the final ones, by question key."""

    number: int
    id: str
    width: int
    height: int
    patient: str
    patient_id: int
    device: str
    split: Split
    site: str
    attributes: Mapping[str, object]
    answers: Mapping[str, Answer]
    unfit: Unfit | None


@dataclass(frozen=True, slots=True)
class LeftOut:
    """A patient without consent to share. `code` is None for whoever may not see it."""

    id: int
    code: str | None


class Selection:
    """The photos of patients who consent to sharing, with the answers that `viewer` may see.

    A viewer of None is the machine's owner. Only ids are held: photos and answers are fetched a few
    at a time, and consent is asked again each time, since an export can take an hour.
    """

    def __init__(
        self,
        study: Study,
        viewer: Member | None,
        scope: Scope,
        capacity: Capacity,
        progress: Progress | None = None,
    ) -> None:
        self.study, self.viewer, self.scope, self.capacity = study, viewer, scope, capacity
        self._progress = progress or Silent()
        self._shared = study.photos.consented_to(Purpose.SHARE).order_by("pk")
        self._cases = Case.objects.filter(study=study)
        self._asked = study.questions.select_related("within")
        if scope.question:
            self._asked = self._asked.filter(pk=scope.question.pk)
            self._cases = self._cases.filter(question=scope.question)
        self._visible = visible(self._cases, viewer)
        self._given = self._history if scope.readings and capacity.history else self._latest
        self.questions = [question for question in self._asked if question.kind in capacity.kinds]
        if capacity.needs_all:
            self._latest.keep_complete()
            self.questions = [one for one in self.questions if one.key in self._latest.keys]
        self._patient_of: dict[int, int] = dict(self._shared.values_list("pk", "patient_id"))
        self._consenting = set(self._patient_of.values())
        if scope.question or capacity.needs_all:
            answered = self._given.photos()
            self._patient_of = {k: v for k, v in self._patient_of.items() if k in answered}
        hidden = has_hidden_case(viewer, photo__patient=OuterRef("pk"))
        self._veiled = set(study.patients.filter(hidden).values_list("pk", flat=True))
        self.fitness = Fitness(study, self._patient_of.values(), self._veiled)
        self._withdrawn: set[int] = set()

    @cached_property
    def _latest(self) -> Latest:
        kinds = self.capacity.kinds
        return Latest(self._visible, self._asked, kinds, readings=self.scope.readings)

    @cached_property
    def _history(self) -> History:
        return History(self._visible)

    @property
    def readers(self) -> list[str]:
        return self._latest.readers

    @property
    def with_pictures(self) -> bool:
        return self.scope.photos and self.capacity.photos

    @property
    def picture_suffix(self) -> str:
        return ".jpg" if self.scope.jpeg else ".png"

    @property
    def photo_count(self) -> int:
        return len(self._patient_of)

    @property
    def patient_count(self) -> int:
        return len(self.patient_ids)

    @property
    def lack_of_consent(self) -> Refusal | None:
        """Set where nobody could be in it, whatever the format and the question."""
        if self._consenting:
            return None
        return Refusal(
            "There is nothing to export: no photo has a patient who consents to sharing. Patients "
            'left out: {n}. Record consent for the purpose "share" first.',
            n=len(self.left_out),
        )

    @property
    def label_count(self) -> int:
        return self._given.count

    @property
    def patient_ids(self) -> list[int]:
        return sorted(set(self._patient_of.values()))

    def keys(self, kind: Kind) -> list[str]:
        return [question.key for question in self.questions if question.kind == kind]

    @cached_property
    def left_out(self) -> list[LeftOut]:
        sees_codes = self.viewer is None or self.viewer.holds([Role.LEAD])
        refusing = self.study.patients.exclude(consents(Purpose.SHARE))
        patients = refusing.filter(photos__withheld=False).distinct().order_by("pk")
        return [
            LeftOut(pk, code if sees_codes and not (from_name and pk in self._veiled) else None)
            for pk, code, from_name in patients.values_list("pk", "code", "named_after_photo")
            if pk not in self._consenting
        ]

    @cached_property
    def hidden_count(self) -> int:
        """How many cases the viewer may still read, labeled or not: that is hidden too."""
        return self._cases.consented_to(Purpose.SHARE).filter(hidden_from(self.viewer)).count()

    @cached_property
    def notes(self) -> list[Message]:
        """What the export lacks, and who is not for training. They name nobody, so can travel."""
        return [*self._notes_on_access(), *self.fitness.notes(), *self._given.notes()]

    def _notes_on_access(self) -> Iterator[Message]:
        if count := len(self.left_out):
            yield Message("Patients left out, without consent to share: {n}.", n=count)
        if count := self.study.photos.filter(withheld=True).count():
            yield Message("Photos left out, as excluded or as undecided duplicates: {n}.", n=count)
        if self.hidden_count:
            yield Message(
                "Cases left out because you may still read them: {n}. So are the attributes, "
                "codes and file names of their patients.",
                n=self.hidden_count,
            )

    @cached_property
    def manifest(self) -> Manifest:
        attributes = list(self.study.attributes.all())
        digest = hashlib.sha256()
        for part in chain(self._identity(), self._given.identity()):
            digest.update(part)
        named = [_NAME_COLUMN] if self.scope.identified else []
        return Manifest(
            study=self.study.key,
            fingerprint=digest.hexdigest(),
            questions=tuple(map(as_target, self.questions)),
            attributes=(*(attribute.key for attribute in attributes), *named),
            numeric=tuple(a.key for a in attributes if a.type == Attribute.Type.NUMBER),
            notes={"synthetic": self.study.synthetic, "left_out": list(map(str, self.notes))},
            provenance=provenance.Provenance(tuple(self._flow()), names=names_of(self.study)),
        )

    @cached_property
    def groups(self) -> dict[int, int]:
        return patient_groups(self.study.pk)

    @cached_property
    def corrections(self) -> Mapping[str, tuple[float, ...]]:
        return corrections_of(self.study)

    def _identity(self) -> Iterator[bytes]:
        """All that a result can depend on but the answers, and nothing hidden from the viewer."""
        columns = "pk", "sha256", "device", "patient__split", "patient__site", "patient__attributes"
        for pk, sha256, device, split, *facts in self._shared.values_list(*columns).iterator():
            if patient := self._patient_of.get(pk):
                photo = pk, sha256, self.corrections.get(device), patient, split
                marks = self.groups.get(patient), self.fitness.unfit.get(patient)
                shown = None if patient in self._veiled else facts
                yield msgspec.json.encode([photo, marks, shown], order="sorted")

    def _flow(self) -> Iterator[provenance.LeftOut]:
        if count := len(self.left_out):
            photos = self.study.photos.filter(withheld=False).count() - self._shared.count()
            yield provenance.LeftOut(Message("Without consent to share"), count, photos)
        yield from self.fitness.left_out()

    @property
    def withdrawn(self) -> list[int]:
        """The numbers of the photos that lost their consent so far, while the export ran."""
        return sorted(self._withdrawn)

    def photos(self) -> Iterator[Shared]:
        """Every photo, without answers."""
        for batch in self._batches(self._patient_of):
            yield from batch.values()

    def answered(self, reader: str, *kinds: Kind, others_too: bool = False) -> Iterator[Shared]:
        """The photos for which a reader has answers of these kinds, and if asked the others."""
        keys = [key for kind in kinds for key in self.keys(kind)]
        answered = self._latest.photos_of(reader, keys)
        for batch in self._batches(pk for pk in self._patient_of if others_too or pk in answered):
            for pk, given in self._latest.of(batch, reader, keys).items():
                yield replace(batch[pk], answers=given)

    def histories(self) -> Iterator[tuple[Shared, list[Entry]]]:
        """Every photo, with all of its readings."""
        for batch in self._batches(self._patient_of):
            for pk, entries in self._history.of(batch).items():
                yield batch[pk], entries

    def pictures(self) -> Iterator[tuple[Shared, bytes]]:
        """The slow part of an export, so consent is asked once more as each is ready."""
        photos = (
            (batch[photo.pk], photo)
            for batch in self._batches(self._patient_of if self.with_pictures else ())
            for photo in Photo.objects.filter(pk__in=batch).order_by("pk")
        )
        encodings = work_ahead(lambda both: self._picture(both[1]), photos)
        for done, ((shared, photo), encoding) in enumerate(encodings):
            step = Message("Photo {number} of {count}", number=done + 1, count=self.photo_count)
            self._progress.advance(done / self.photo_count, step)
            encoding.exception()  # Waits, and lets the files of an erased photo be missing.
            if self._shared.filter(pk=photo.pk).exists():
                yield shared, encoding.result()
            else:
                self._withdrawn.add(photo.pk)

    def _batches(self, ids: Iterable[int]) -> Iterator[dict[int, Shared]]:
        """A photo that is left out once stays out, so that no label comes without its photo."""
        remaining = (pk for pk in ids if pk not in self._withdrawn)
        # By id alone: told the study too, SQLite would go through all of its photos.
        photos = Photo.objects.consented_to(Purpose.SHARE).order_by("pk")
        rows = photos.values_list(*_SHARED_COLUMNS, named=True)
        while some := list(islice(remaining, _PHOTOS_PER_QUERY)):
            # The export is on record with its patients: a photo that was given to another stays.
            batch = {
                row.pk: self._as_shared(row)
                for row in rows.filter(pk__in=some)
                if row.patient_id == self._patient_of[row.pk]
            }
            self._withdrawn.update({*some} - batch.keys())
            yield batch

    def _picture(self, photo: Photo) -> bytes:
        if self.scope.jpeg:
            return picture(photo, Size.FULL)
        return encode_png(decode_photo(original(photo)))

    def _as_shared(self, row: Any) -> Shared:
        veiled = row.patient_id in self._veiled
        named = self.scope.identified and not veiled
        return Shared(
            number=row.pk,
            id=export_id(row.pk, row.storage_id),
            width=row.width,
            height=row.height,
            patient=row.patient__code if named else pseudonym(self.study, row.patient_id),
            patient_id=row.patient_id,
            device=row.device,
            split=Split(row.patient__split),
            site="" if veiled else row.patient__site,
            attributes={
                **({} if veiled else row.patient__attributes),
                **({_NAME_COLUMN: row.name} if named else {}),
            },
            answers={},
            unfit=self.fitness.unfit.get(row.patient_id),
        )


def pseudonym(study: Study, patient_id: int) -> str:
    """The same in every export. The id itself would lead a reader from a photo to its patient."""
    digest = salted_hmac("export", str(patient_id), study.pseudonym_key, algorithm="sha256")
    return f"patient-{digest.hexdigest()[:12]}"
