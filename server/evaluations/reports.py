"""A finished run's report, put together for one reader, with the consent of this moment."""

import json
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import chain
from typing import Any

from django.core.files.storage import default_storage
from django.db.models import OuterRef
from django.utils import translation

from ml.dataset.tables import encode_table
from ml.messages import Message, Refusal
from ml.reports.document import NOT_A_DEVICE
from ml.reports.edition import Page, to_html
from server.audit.models import Thing
from server.audit.views import audit_view
from server.config.language import say
from server.datasets.moves import fold_cautions
from server.evaluations.blinding import check_unblinded
from server.evaluations.models import Picture, Report, Run
from server.evaluations.runs import questions_of
from server.labeling.blinding import has_hidden_case
from server.patients.models import Purpose
from server.patients.releases import Release, record_release
from server.photos.models import PhotoQuerySet
from server.studies.models import Member

PAGE = "page.json"


def gallery_places(page: Page) -> list[dict[str, str]]:
    """Where the pictures go, in the same order in every language."""
    parts = (part for section in page["sections"] for part in section["parts"])
    return [place for part in parts if part["kind"] == "gallery" for place in part["pictures"]]


def cautions(run: Run) -> list[Message]:
    """What has happened since the dataset was frozen, and bears on the results."""
    found = fold_cautions(run.dataset)
    if count := run.dataset.withdrawn_photos():
        withdrawn = Message(
            "Photos of this run whose patients have since withdrawn from training or were erased: "
            "{count}. It cannot be resumed or repeated.",
            count=count,
        )
        found.insert(0, withdrawn)
    return found


def report_of(run: Run, viewer: Member | None) -> Report:
    """In the active language."""
    check_unblinded(viewer, questions_of(run))
    if report := run.reports.filter(language=translation.get_language()).first():
        return report
    raise Refusal("Run {run} has not finished, so it has no report yet.", run=run.pk)


class Copy:
    """In the active language. The command line has no viewer."""

    def __init__(self, run: Run, viewer: Member | None) -> None:
        self._run, self._viewer, self._report = run, viewer, report_of(run, viewer)
        self._by = viewer.user if viewer else None

    @cached_property
    def data(self) -> dict[str, Any]:
        """report.json."""
        run = self._run
        return {
            "run": run.pk,
            "dataset": run.dataset_id,
            "mask_model": run.masked_by_id,
            **self._report.summary,
            "cautions": list(map(say, cautions(run))),
            "notice": say(NOT_A_DEVICE),
        }

    def page_on_screen(self) -> str:
        """With the pictures that the photos' own pages would show."""
        pictures = self._pictures(self._photos(Purpose.LABEL).consented_to(Purpose.TRAIN))
        if self._by:
            shown = {picture.photo_id for picture in pictures}
            audit_view(self._run.study_id, self._by, "photo.view", Thing.PHOTO, shown)
        return self._html(pictures)

    def page_to_keep(self) -> str:
        pictures = self._pictures(self._photos(Purpose.SHARE))
        self._release([picture.photo.patient_id for picture in pictures], "html")
        return self._html(pictures)

    def files(self) -> Iterator[tuple[str, bytes]]:
        """All of the report by path. Whatever can be refused is, before the first of them."""
        shared = self._photos(Purpose.SHARE)
        pictures = self._pictures(shared)
        predictions = self._run.predictions.filter(photo__in=shared).order_by("photo_id")
        patients = list(predictions.values_list("photo__patient", flat=True))
        self._release([*patients, *(picture.photo.patient_id for picture in pictures)], "zip")

        data = self.data | {"photos_not_shared": self._run.predictions.count() - len(patients)}
        columns = self._report.summary["prediction_columns"]
        lines = predictions.values_list("rows", flat=True).iterator(chunk_size=100)
        own = {
            "report.html": self._html(pictures).encode(),
            "report.json": json.dumps(data, indent=2, ensure_ascii=False).encode(),
            "predictions.csv": encode_table(columns, (row for rows in lines for row in rows)),
        }
        return chain(own.items(), self._stored_files())

    def _photos(self, purpose: Purpose) -> PhotoQuerySet:
        hidden = has_hidden_case(self._viewer, photo__patient=OuterRef("patient"))
        return self._run.study.photos.consented_to(purpose).exclude(hidden)

    def _pictures(self, photos: PhotoQuerySet) -> list[Picture]:
        return list(self._run.pictures.filter(photo__in=photos).select_related("photo"))

    def _release(self, patients: list[int], form: str) -> None:
        run = self._run
        record_release(run.study_id, self._by, Release.REPORT, patients, run=run.pk, format=form)

    def _html(self, pictures: list[Picture]) -> str:
        with self._archive() as archive:
            page = json.loads(archive.read(PAGE))
        places, jpegs = gallery_places(page), {}
        for picture in pictures:
            caption = picture.captions[self._report.language]
            places[picture.place].update(key=str(picture.place), caption=caption)
            jpegs[str(picture.place)] = bytes(picture.jpeg)
        page["lead"] += self.data["cautions"]
        return to_html(page, lambda _, key: jpegs.get(key))

    def _stored_files(self) -> Iterator[tuple[str, bytes]]:
        with self._archive() as archive:
            yield from ((name, archive.read(name)) for name in archive.namelist() if name != PAGE)

    @contextmanager
    def _archive(self) -> Iterator[zipfile.ZipFile]:
        if not default_storage.exists(self._report.stored):
            raise Refusal(
                "The report of run {run} is missing from storage. Restore it from a backup, or "
                "run it again.",
                run=self._run.pk,
            )
        with default_storage.open(self._report.stored) as file, zipfile.ZipFile(file) as archive:
            yield archive
