"""A row of measurements for each photo that may leave, for statistics done elsewhere."""

import codecs
from collections.abc import Iterator
from functools import partial
from itertools import chain

from django.db.models import OuterRef

from ml.answers import Boxes, Choice, Kind
from ml.dataset.tables import encode_rows
from ml.dataset.workbook import Sheet, workbook_chunks
from ml.features.survey import Tongue
from ml.messages import Message, Refusal
from ml.progress import Progress, Silent
from ml.reports.document import NOT_A_DEVICE
from server.analysis.measuring import Measured, Measurer
from server.exchange.formats.package import patient_cells, patient_columns
from server.exchange.leaving_answers import CONSENSUS
from server.exchange.selection import Capacity, Scope, Selection, Shared
from server.labeling.blinding import has_hidden_case
from server.patients.models import Purpose
from server.patients.releases import Release, record_release
from server.registry.proposing import or_fault
from server.studies.models import Member, Study

SIGNIFICANT_DIGITS = 7
HIDDEN = Message("Not measured, because you may still read it.")


class FeatureTable:
    """Photos and patients go by the ids of the other exports, so that the tables can be joined.

    Each row is measured as it is sent, so only one photo is in memory. `written` counts the rows
    so far, and `unmeasured` those in which a tongue or lips could not be measured at all.
    """

    def __init__(
        self,
        study: Study,
        viewer: Member | None,
        *,
        identified: bool = False,
        progress: Progress | None = None,
    ) -> None:
        scope = Scope(photos=False, identified=identified)
        self.selection = Selection(study, viewer, scope, Capacity(photos=False))
        self.written = self.unmeasured = 0
        self._progress = progress or Silent()
        hidden = has_hidden_case(viewer, photo=OuterRef("pk"))
        self._hidden = set(study.photos.filter(hidden).values_list("pk", flat=True))
        self._photos = study.photos.consented_to(Purpose.SHARE).select_related("patient")
        self._devices: dict[str, str] = {"": ""}

    def chunks(self, format_name: str) -> Iterator[bytes]:
        """The file as `csv` or `xlsx`. It is on record, with its patients, before it leaves."""
        selection = self.selection
        if selection.lack_of_consent:
            raise selection.lack_of_consent
        measurer = Measurer(selection.study)
        if not measurer.columns:
            raise Refusal("The study has no mask question to measure within. Add one first.")
        record_release(
            selection.study.pk,
            selection.viewer.user if selection.viewer else None,
            Release.FEATURES,
            selection.patient_ids,
            format=format_name,
            identified=selection.scope.identified,
        )
        table = Sheet("features", self._header(measurer), self._rows(measurer))
        if format_name == "csv":
            return _csv_chunks(table)
        notes = [[str(note)] for note in (NOT_A_DEVICE, *selection.notes)]
        return workbook_chunks([table, Sheet("notes", ["note"], notes)])

    def _header(self, measurer: Measurer) -> list[str]:
        selection = self.selection
        own = [*patient_columns(selection), *selection.keys(Kind.CHOICE)]
        own += [f"{key}_count" for key in selection.keys(Kind.BOXES)]
        ours = ["camera", "corrected_by", *(f"{name}_from" for name in measurer.mask_names)]
        ours += [*measurer.columns, "why_missing"]
        # The study's own keys stay as they are in every other export.
        return [*own, *(f"{name}_" if name in own else name for name in ours)]

    def _rows(self, measurer: Measurer) -> Iterator[list[object]]:
        selection, count = self.selection, self.selection.photo_count
        columns = patient_columns(selection)
        photos = selection.answered(CONSENSUS, Kind.CHOICE, Kind.BOXES, others_too=True)
        with measurer:
            for done, shared in enumerate(photos):
                step = Message("Photo {number} of {count}", number=done + 1, count=count)
                self._progress.advance(done / count, step)
                # A table can take an hour, so consent is asked again for each row.
                if (photo := self._photos.filter(pk=shared.number).first()) is None:
                    continue
                measure = partial(measurer.measure, photo)
                outcome = HIDDEN if photo.pk in self._hidden else or_fault(measure)
                # A camera's make and model never leave, but its photos can be grouped.
                camera = self._devices.setdefault(photo.device, f"camera-{len(self._devices)}")
                labels = self._labels(shared)
                figures = self._figures(measurer, outcome)
                self.written += 1
                yield [*patient_cells(shared, columns), *labels, camera, *figures]

    def _labels(self, photo: Shared) -> Iterator[object]:
        for key in (*self.selection.keys(Kind.CHOICE), *self.selection.keys(Kind.BOXES)):
            match photo.answers.get(key):
                case Choice(option):
                    yield option
                case Boxes(boxes):
                    yield len(boxes)
                case _:
                    yield None

    def _figures(self, measurer: Measurer, outcome: Measured | Message) -> list[object]:
        if isinstance(outcome, Message):
            self.unmeasured += 1
            return [*[None] * (1 + len(measurer.mask_names) + len(measurer.columns)), str(outcome)]
        self.unmeasured += bool(outcome.faults)
        figures, why = outcome.columns(), list(outcome.faults)
        if outcome.tongue and None in figures.values():
            why.append(_absent_layer(outcome.tongue.organ))
        return [
            outcome.scene.corrected_by.value,
            *(outcome.origins.get(name) for name in measurer.mask_names),
            *(_rounded(figures.get(name)) for name in measurer.columns),
            " ".join(map(str, why)),
        ]


def _absent_layer(tongue: Tongue) -> Message:
    if tongue.layers.coated:
        return Message("A part of the tongue has too little body or coating to measure.")
    return Message("No coating was found.")


def _rounded(value: float | None) -> float | None:
    return None if value is None else float(f"{value:.{SIGNIFICANT_DIGITS}g}")


def _csv_chunks(table: Sheet) -> Iterator[bytes]:
    # Whether a later row holds Chinese is not yet known, so the byte order mark always goes first.
    yield codecs.BOM_UTF8
    for row in chain([table.header], table.rows):
        yield encode_rows([row])
