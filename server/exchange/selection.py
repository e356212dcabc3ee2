"""What of a study may leave it, for one person, and what stays behind."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from django.db.models import Count, OuterRef
from django.utils.crypto import salted_hmac

from ml import answers
from ml.dataset.manifest import Manifest, Split
from ml.dataset.write import Entry
from ml.imaging.decode import decode_photo
from ml.imaging.encode import encode_png
from ml.messages import Message
from ml.progress import Progress, Silent
from server.datasets.targets import as_target
from server.exchange.names import export_id
from server.exchange.parallel import work_ahead
from server.labeling.blinding import has_hidden_case, hidden_from, visible
from server.labeling.models import Case, Label, Status
from server.patients.models import Purpose
from server.photos.models import Photo
from server.photos.pictures import Size, original, picture
from server.studies.models import Attribute, Member, Role, Study

_NAME_COLUMN = "original_name"
_PHOTOS_PER_QUERY = 200


@dataclass(frozen=True, slots=True)
class LeftOut:
    """A patient without consent to share. `code` is None for whoever may not see it."""

    id: int
    code: str | None


class Selection:
    """The photos of patients who consent to sharing, with the final labels that `viewer` may see.

    A viewer of None is the machine's owner. `identified` adds patient codes and file names, and
    `jpeg` gives up exact pixels for smaller files.
    """

    def __init__(
        self,
        study: Study,
        viewer: Member | None,
        *,
        identified: bool = False,
        jpeg: bool = False,
        progress: Progress | None = None,
    ) -> None:
        self.study, self.viewer, self.identified, self.jpeg = study, viewer, identified, jpeg
        self._progress = progress or Silent()
        shared = study.photos.consented_to(Purpose.SHARE).order_by("pk")
        self._patient_of: dict[int, int] = dict(shared.values_list("pk", "patient_id"))
        self._shared = shared
        self._cases = Case.objects.filter(study=study).consented_to(Purpose.SHARE)
        self._labels: dict[int, list[int]] = defaultdict(list)
        final = visible(self._cases, viewer).filter(label__isnull=False).order_by("question_id")
        for photo_id, label_id in final.values_list("photo_id", "label_id"):
            self._labels[photo_id].append(label_id)
        hidden = has_hidden_case(viewer, photo__patient=OuterRef("pk"))
        self._veiled = set(study.patients.filter(hidden).values_list("pk", flat=True))
        self._withdrawn: list[str] = []

    @property
    def photo_count(self) -> int:
        return len(self._patient_of)

    @property
    def patient_count(self) -> int:
        return len(self.patient_ids)

    @property
    def label_count(self) -> int:
        return sum(map(len, self._labels.values()))

    @property
    def patient_ids(self) -> list[int]:
        return sorted(set(self._patient_of.values()))

    @cached_property
    def left_out(self) -> list[LeftOut]:
        sees_codes = self.viewer is None or self.viewer.holds([Role.LEAD])
        included = set(self._patient_of.values())
        patients = self.study.patients.filter(photos__isnull=False).distinct().order_by("pk")
        return [
            LeftOut(pk, code if sees_codes and not (from_name and pk in self._veiled) else None)
            for pk, code, from_name in patients.values_list("pk", "code", "named_after_photo")
            if pk not in included
        ]

    @cached_property
    def hidden_count(self) -> int:
        """How many cases the viewer may still read, labeled or not: that is hidden too."""
        return self._cases.filter(hidden_from(self.viewer)).count()

    @cached_property
    def notes(self) -> list[Message]:
        """All that the export does not hold. It names nobody, so that it can travel with it."""
        notes = []
        if self.left_out:
            count = len(self.left_out)
            notes.append(Message("Patients left out, without consent to share: {n}.", n=count))
        if self.hidden_count:
            notes.append(
                Message(
                    "Cases left out because you may still read them: {n}. So are the attributes, "
                    "codes and file names of their patients.",
                    n=self.hidden_count,
                )
            )
        by_status = visible(self._cases, self.viewer).values_list("status").annotate(Count("pk"))
        unsettled = sum(count for status, count in by_status if status != Status.FINAL)
        if unsettled:
            notes.append(
                Message(
                    "Only final labels are exported. Cases that are pending, disputed, excluded "
                    "or not assessable: {n}.",
                    n=unsettled,
                )
            )
        return notes

    @cached_property
    def manifest(self) -> Manifest:
        attributes = list(self.study.attributes.all())
        questions = tuple(map(as_target, self.study.questions.select_related("within")))
        digest = hashlib.sha256()
        for pk, *facts in self._shared.values_list("pk", "sha256", "patient__split").iterator():
            digest.update(repr((pk, facts, self._labels.get(pk))).encode())
        return Manifest(
            study=self.study.key,
            fingerprint=digest.hexdigest(),
            questions=questions,
            attributes=(*(a.key for a in attributes), *([_NAME_COLUMN] if self.identified else [])),
            numeric=tuple(a.key for a in attributes if a.type == Attribute.Type.NUMBER),
            notes={
                "synthetic": self.study.synthetic,
                "left_out": [str(note) for note in self.notes],
                # The manifest is written last, when this list is complete.
                "photos_withdrawn_while_exporting": self._withdrawn,
            },
        )

    def entries(self) -> Iterator[Entry]:
        """Consent is asked again for each photo as it leaves: an export can take an hour."""
        for done, (photo, encoding) in enumerate(work_ahead(self._picture, self._photos())):
            step = Message("Photo {number} of {count}", number=done + 1, count=self.photo_count)
            self._progress.advance(done / self.photo_count, step)
            encoding.exception()  # Waits, and lets the files of an erased photo be missing.
            if self._shared.filter(pk=photo.pk).exists():
                yield self._entry(photo, encoding.result())
            else:
                self._withdrawn.append(export_id(photo.pk, photo.storage_id))

    def _photos(self) -> Iterator[Photo]:
        ids = list(self._patient_of)
        for start in range(0, len(ids), _PHOTOS_PER_QUERY):
            chunk = Photo.objects.filter(pk__in=ids[start : start + _PHOTOS_PER_QUERY])
            yield from chunk.select_related("patient").order_by("pk")

    def _picture(self, photo: Photo) -> bytes:
        return picture(photo, Size.FULL) if self.jpeg else encode_png(decode_photo(original(photo)))

    def _entry(self, photo: Photo, content: bytes) -> Entry:
        patient = photo.patient
        veiled = patient.pk in self._veiled
        named = self.identified and not veiled
        labels = Label.objects.filter(pk__in=self._labels.get(photo.pk, ()))
        return Entry(
            photo=export_id(photo.pk, photo.storage_id),
            suffix=".jpg" if self.jpeg else ".png",
            content=content,
            patient=patient.code if named else _pseudonym(patient.pk),
            split=Split(patient.split),
            site="" if veiled else patient.site,
            attributes={
                **({} if veiled else patient.attributes),
                **({_NAME_COLUMN: photo.name} if named else {}),
            },
            labels={
                key: answers.from_json(answer)
                for key, answer in labels.values_list("case__question__key", "answer")
            },
        )


def _pseudonym(patient_id: int) -> str:
    """The same in every export. The id itself would lead a reader from a photo to its patient."""
    digest = salted_hmac("export", str(patient_id), algorithm="sha256")
    return f"patient-{digest.hexdigest()[:12]}"
