"""Storing a run's report in every language, with each photo's part apart from the rest."""

import json
import zipfile
from collections import defaultdict
from dataclasses import dataclass

from django.conf import settings
from django.utils import translation

from ml.dataset.tables import read_table
from ml.protocols import report
from ml.protocols.outcome import Outcome
from ml.reports.comparisons import metric_name
from ml.reports.edition import Edition
from server.evaluations.models import Picture, Predictions, Report, Run
from server.evaluations.reports import PAGE, gallery_places
from workers.context import JobContext

BATCH = 200


@dataclass(frozen=True, slots=True)
class Publication:
    """Unsaved rows."""

    reports: list[Report]
    pictures: list[Picture]
    predictions: list[Predictions]

    def save(self) -> None:
        Report.objects.bulk_create(self.reports)
        Picture.objects.bulk_create(self.pictures, BATCH)
        Predictions.objects.bulk_create(self.predictions, BATCH)


def prepare(job: JobContext, run: Run, outcome: Outcome) -> Publication:
    composed = report.compose(outcome)
    pictures = [
        Picture(run=run, photo_id=int(each.photo), place=place, captions={}, jpeg=each.jpeg)
        for place, each in enumerate(composed.pictures)
    ]
    columns, predictions = _predictions(job, run, outcome)
    reports = []
    for language, _ in settings.LANGUAGES:
        with translation.override(language):
            edition = report.edition(outcome, composed, translation.gettext, language)
            for picture, place in zip(pictures, gallery_places(edition.page), strict=True):
                picture.captions[language] = place["caption"]
                place.update(photo="", key="", caption="")
            reports.append(_store(job, run, outcome, edition, columns))
    return Publication(reports, pictures, predictions)


def _store(
    job: JobContext, run: Run, outcome: Outcome, edition: Edition, columns: list[str]
) -> Report:
    files = dict(report.files(outcome, edition))
    target, names = outcome.cohort.target.key, outcome.cohort.manifest.provenance
    summary = json.loads(files.pop("report.json")) | {
        "metric_names": {
            key: edition.say(metric_name(key, target, names)) for key in outcome.metrics
        },
        "prediction_columns": columns,
    }
    path = job.scratch / f"{edition.language}.zip"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in {PAGE: json.dumps(edition.page).encode(), **files}.items():
            archive.writestr(name, content)
    return Report(
        run=run, language=edition.language, summary=summary, stored=job.store(path, run.folder)
    )


def _predictions(
    job: JobContext, run: Run, outcome: Outcome
) -> tuple[list[str], list[Predictions]]:
    """The columns of predictions.csv, and its lines by photo."""
    (path := job.scratch / "predictions.csv").write_bytes(outcome.predictions())
    by_photo = defaultdict(list)
    for row in read_table(path):
        by_photo[int(row["photo"])].append(list(row.values()))
    lines = [Predictions(run=run, photo_id=photo, rows=rows) for photo, rows in by_photo.items()]
    return list(next(read_table(path), {})), lines
