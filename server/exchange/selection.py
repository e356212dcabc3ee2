"""What of a study may leave it, for one person and in one format, and what stays behind."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from django.db.models import OuterRef, Q, Value
from django.utils.crypto import salted_hmac

from ml import answers
from ml.answers import Answer, Kind
from ml.dataset import provenance
from ml.dataset.manifest import Manifest, Split
from ml.imaging.decode import decode_photo
from ml.imaging.encode import encode_png
from ml.messages import Message, Refusal
from ml.progress import Progress, Silent
from server.datasets.provenance import names_of
from server.datasets.targets import as_target
from server.exchange.fitness import Fitness, Unfit
from server.exchange.names import export_id
from server.exchange.parallel import work_ahead
from server.labeling.blinding import has_hidden_case, hidden_from, visible
from server.labeling.models import Case, Label, Reading, Seat
from server.patients.models import Purpose
from server.photos.models import Photo
from server.photos.pictures import Size, original, picture
from server.studies.models import Attribute, Member, Question, Role, Study

CONSENSUS = ""
"""Stands in place of a reader's name for the final labels."""

_NAME_COLUMN = "original_name"
_PHOTOS_PER_QUERY = 50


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
    """What a format can hold. One that `needs_all` would show a missing answer as an empty one."""

    kinds: Collection[Kind] = tuple(Kind)
    photos: bool = True
    needs_all: bool = False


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
        self._cases = Case.objects.filter(study=study).consented_to(Purpose.SHARE)
        asked = study.questions.select_related("within")
        if scope.question:
            asked = asked.filter(pk=scope.question.pk)
            self._cases = self._cases.filter(question=scope.question)
        self.questions = [question for question in asked if question.kind in capacity.kinds]
        self._not_held: Counter[str] = Counter()
        self._unassessed = self._incomplete = 0
        # For each reader and photo, the row of the answer to each question.
        self._rows: dict[str, dict[int, dict[str, int]]] = defaultdict(dict)
        self._find_answers({question.pk: question for question in asked})
        if capacity.needs_all:
            self._keep_complete()
        self._patient_of: dict[int, int] = dict(self._shared.values_list("pk", "patient_id"))
        self._consenting = set(self._patient_of.values())
        if scope.question or capacity.needs_all:
            answered = set[int]().union(*self._rows.values())
            self._patient_of = {k: v for k, v in self._patient_of.items() if k in answered}
        hidden = has_hidden_case(viewer, photo__patient=OuterRef("pk"))
        self._veiled = set(study.patients.filter(hidden).values_list("pk", flat=True))
        self.fitness = Fitness(study, self._patient_of.values(), self._veiled)
        self._withdrawn: set[int] = set()

    def _find_answers(self, questions: Mapping[int, Question]) -> None:
        cases = visible(self._cases, self.viewer)
        found: Iterable[tuple[str, int, int, int, bool]]
        if self.scope.readings:
            readings = Reading.objects.current().filter(seat__case__in=cases)
            found = (
                readings.exclude(seat__kind=Seat.Kind.REPEAT)
                .annotate(unassessed=Q(answer__has_key="cannot_assess"))
                .order_by("seat__round")
                .values_list(
                    "seat__reader__username",
                    "seat__case__photo_id",
                    "seat__case__question_id",
                    "pk",
                    "unassessed",
                )
                .iterator()
            )
        else:
            final = cases.exclude(label=None).annotate(by=Value(CONSENSUS), no=Value(False))
            found = final.values_list("by", "photo_id", "question_id", "label_id", "no").iterator()
        for reader, photo_id, question_id, row, unassessed in found:
            question = questions[question_id]
            if question.kind not in self.capacity.kinds:
                self._not_held[question.key] += 1
            elif unassessed and question.kind != Kind.CHOICE:
                self._rows.get(reader, {}).get(photo_id, {}).pop(question.key, None)
                self._unassessed += 1
            else:
                self._rows[reader].setdefault(photo_id, {})[question.key] = row

    def _keep_complete(self) -> None:
        used = {key for photos in self._rows.values() for keys in photos.values() for key in keys}
        self.questions = [question for question in self.questions if question.key in used]
        for reader, photos in self._rows.items():
            self._rows[reader] = {pk: rows for pk, rows in photos.items() if rows.keys() == used}
            self._incomplete += len(photos) - len(self._rows[reader])

    @property
    def readers(self) -> list[str]:
        return sorted(self._rows) if self.scope.readings else [CONSENSUS]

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
        return sum(len(rows) for photos in self._rows.values() for rows in photos.values())

    @property
    def patient_ids(self) -> list[int]:
        return sorted(set(self._patient_of.values()))

    def keys(self, kind: Kind) -> list[str]:
        return [question.key for question in self.questions if question.kind == kind]

    @cached_property
    def left_out(self) -> list[LeftOut]:
        sees_codes = self.viewer is None or self.viewer.holds([Role.LEAD])
        patients = self.study.patients.filter(photos__withheld=False).distinct().order_by("pk")
        return [
            LeftOut(pk, code if sees_codes and not (from_name and pk in self._veiled) else None)
            for pk, code, from_name in patients.values_list("pk", "code", "named_after_photo")
            if pk not in self._consenting
        ]

    @cached_property
    def hidden_count(self) -> int:
        """How many cases the viewer may still read, labeled or not: that is hidden too."""
        return self._cases.filter(hidden_from(self.viewer)).count()

    @cached_property
    def notes(self) -> list[Message]:
        """What the export lacks, and who is not for training. They name nobody, so can travel."""
        return [*self._notes_on_access(), *self.fitness.notes(), *self._notes_on_answers()]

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

    def _notes_on_answers(self) -> Iterator[Message]:
        cases = visible(self._cases, self.viewer).filter(question__in=self.questions)
        if not self.scope.readings and (count := cases.filter(label=None).count()):
            yield Message(
                "Only final labels are exported. Cases that are pending, disputed, excluded "
                "or not assessable: {n}.",
                n=count,
            )
        if self.scope.readings:
            yield Message(
                "These are each reader's latest answers. Rulings, labels that were imported as "
                "final, hidden repeats and earlier answers are not among them."
            )
        for key, count in sorted(self._not_held.items()):
            yield Message("This format cannot hold {key}. Answers left out: {n}.", key=key, n=count)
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

    @cached_property
    def manifest(self) -> Manifest:
        attributes = list(self.study.attributes.all())
        digest = hashlib.sha256()
        for pk, *facts in self._shared.values_list("pk", "sha256", "patient__split").iterator():
            if pk in self._patient_of:
                rows = [sorted(self._rows[reader].get(pk, {}).items()) for reader in self.readers]
                digest.update(repr((pk, facts, self.readers, rows)).encode())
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
            yield from (self._as_shared(photo, {}) for photo in batch)

    def answered(self, reader: str, *kinds: Kind, others_too: bool = False) -> Iterator[Shared]:
        """The photos for which a reader has answers of these kinds, and if asked the others."""
        keys = [key for kind in kinds for key in self.keys(kind)]
        given = self._rows[reader]
        ids = (pk for pk in self._patient_of if others_too or given.get(pk, {}).keys() & keys)
        table = Reading.objects if self.scope.readings else Label.objects
        for batch in self._batches(ids):
            rows = {
                photo.pk: {key: row for key in keys if (row := given.get(photo.pk, {}).get(key))}
                for photo in batch
            }
            wanted = [row for by_key in rows.values() for row in by_key.values()]
            stored = dict(table.filter(pk__in=wanted).values_list("pk", "answer"))
            for photo in batch:
                # A row is missing where its patient was erased a moment ago.
                if all(row in stored for row in rows[photo.pk].values()):
                    found = {k: answers.from_json(stored[row]) for k, row in rows[photo.pk].items()}
                    yield self._as_shared(photo, found)

    def pictures(self) -> Iterator[tuple[Shared, bytes]]:
        """The slow part of an export, so consent is asked once more as each is ready."""
        batches = self._batches(self._patient_of if self.with_pictures else ())
        photos = (photo for batch in batches for photo in batch)
        for done, (photo, encoding) in enumerate(work_ahead(self._picture, photos)):
            step = Message("Photo {number} of {count}", number=done + 1, count=self.photo_count)
            self._progress.advance(done / self.photo_count, step)
            encoding.exception()  # Waits, and lets the files of an erased photo be missing.
            if self._shared.filter(pk=photo.pk).exists():
                yield self._as_shared(photo, {}), encoding.result()
            else:
                self._withdrawn.add(photo.pk)

    def _batches(self, ids: Iterable[int]) -> Iterator[list[Photo]]:
        """A photo that is left out once stays out, so that no label comes without its photo."""
        remaining = (pk for pk in ids if pk not in self._withdrawn)
        while some := list(islice(remaining, _PHOTOS_PER_QUERY)):
            found = self._shared.filter(pk__in=some).select_related("patient")
            # The export is on record with its patients: a photo that was given to another stays.
            batch = [photo for photo in found if photo.patient_id == self._patient_of[photo.pk]]
            self._withdrawn.update({*some} - {photo.pk for photo in batch})
            yield batch

    def _picture(self, photo: Photo) -> bytes:
        if self.scope.jpeg:
            return picture(photo, Size.FULL)
        return encode_png(decode_photo(original(photo)))

    def _as_shared(self, photo: Photo, given: Mapping[str, Answer]) -> Shared:
        patient = photo.patient
        veiled = patient.pk in self._veiled
        named = self.scope.identified and not veiled
        return Shared(
            number=photo.pk,
            id=export_id(photo.pk, photo.storage_id),
            width=photo.width,
            height=photo.height,
            patient=patient.code if named else pseudonym(self.study, patient.pk),
            patient_id=patient.pk,
            device=photo.device,
            split=Split(patient.split),
            site="" if veiled else patient.site,
            attributes={
                **({} if veiled else patient.attributes),
                **({_NAME_COLUMN: photo.name} if named else {}),
            },
            answers=given,
            unfit=self.fitness.unfit.get(patient.pk),
        )


def pseudonym(study: Study, patient_id: int) -> str:
    """The same in every export. The id itself would lead a reader from a photo to its patient."""
    digest = salted_hmac("export", str(patient_id), study.pseudonym_key, algorithm="sha256")
    return f"patient-{digest.hexdigest()[:12]}"
