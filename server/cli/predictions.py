"""`glossa predict` and `glossa score`."""

from pathlib import Path

import click

from ml.messages import Message, Refusal
from ml.reports.document import NOT_A_DEVICE
from server.cli.command import Command, Outcome
from server.cli.models import as_data, as_table
from server.cli.progress import progress_bar
from server.cli.waiting import wait_for
from server.datasets.moves import score_cautions
from server.datasets.targets import find_subject
from server.exchange.outside_results import score_outside
from server.exchange.predicting import predict_files, write_predictions
from server.exchange.sources import Source, source_of_path, sources_under
from server.registry.live import require_live
from server.registry.models import Scoring
from server.registry.overview import cautions
from server.registry.scoring import request_scoring
from server.studies.studies import find_study

DOUBTFUL = 0.5
NAMES_SHOWN = 10
EXISTING = click.Path(exists=True, path_type=Path, resolve_path=True)


@click.command(cls=Command)
@click.argument("key", metavar="STUDY")
@click.argument("target", metavar="QUESTION")
@click.argument("folder", type=EXISTING)
@click.option(
    "--out",
    required=True,
    type=click.Path(file_okay=False, path_type=Path, resolve_path=True),
    help="The folder for the masks, predictions.csv or boxes.csv.",
)
@click.option(
    "--patients",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A table of attributes, for recipes that use them.",
)
def predict(key: str, target: str, folder: Path, out: Path, patients: Path | None) -> Outcome:
    """Run the live model on a folder, a zip or a file of photos. Glossa stores nothing of them."""
    model = require_live(find_subject(find_study(key), target))
    table = source_of_path(patients) if patients else None
    with progress_bar() as progress:
        results = predict_files(model, _inputs(folder, out), table, progress)
        confidences, refused = write_predictions(out, model.card.target.kind, results)
    text = [result.fault for result in refused if result.fault]
    text.append(
        Message(
            "Model {model} answered for {count} photos, in {out}. Files refused: {refused}.",
            model=model.pk,
            count=len(confidences),
            out=str(out),
            refused=len(refused),
        )
    )
    if doubtful := [photo for photo, confidence in confidences.items() if confidence < DOUBTFUL]:
        text.append(
            Message(
                "Answers with low confidence, to check by eye: {count}, such as {names}.",
                count=len(doubtful),
                names=", ".join(doubtful[:NAMES_SHOWN]),
            )
        )
    notes = cautions(model, None)
    data = {
        "model": model.pk,
        "out": out,
        "photos": len(confidences),
        "confidence": confidences,
        "refused": [{"file": result.photo, "message": result.fault} for result in refused],
        "cautions": notes,
        "notice": NOT_A_DEVICE,
    }
    return Outcome(data, [*text, *notes, NOT_A_DEVICE], refused=bool(refused))


def _inputs(path: Path, out: Path) -> list[Source]:
    """The results of an earlier run are no photos, and no photo may be overwritten by its mask."""
    folder = path if path.is_dir() else path.parent
    if out == folder and path.suffix.lower() != ".zip":
        raise Refusal("{out} holds the photos. Choose another folder for --out.", out=str(out))
    sources = sources_under(path)
    if path.is_dir() and out.is_relative_to(path):
        inside = f"{out.relative_to(path).as_posix()}/"
        return [source for source in sources if not source.name.startswith(inside)]
    return sources


@click.command(cls=Command)
@click.argument("key", metavar="STUDY")
@click.argument("target", metavar="QUESTION")
@click.option("--site", default="", help="Only the test patients of this site.")
@click.option(
    "--predictions",
    type=EXISTING,
    help="Score these in place of the live model. Lay them out as `glossa predict` does.",
)
def score(key: str, target: str, site: str, predictions: Path | None) -> Outcome:
    """Score the live model, or results from outside, on the test patients. Nothing is refitted."""
    subject = find_subject(find_study(key), target)
    if predictions:
        scoring = score_outside(subject, site, sources_under(predictions), None)
        what = Message("The predictions in {path}", path=str(predictions))
    else:
        job = wait_for(request_scoring(subject, site, None))
        scoring = Scoring.objects.get(pk=job.result["scoring"])
        what = Message("Model {model}", model=job.params["model"])
    notes = score_cautions(scoring.dataset, scoring.site)
    data = {
        "model": scoring.model_id,
        "target": target,
        "site": site or None,
        "photos": scoring.photos,
        "primary": scoring.primary,
        "test": as_data(scoring.metrics),
        "dataset": scoring.dataset_id,
        "fingerprint": scoring.dataset.fingerprint,
        "cautions": notes,
        "notice": NOT_A_DEVICE,
    }
    scored = Message(
        "{what}, on {photos} test photos of dataset {fingerprint}:",
        what=what,
        photos=scoring.photos,
        fingerprint=scoring.dataset.fingerprint[:12],
    )
    table = as_table({site or "test": scoring.metrics})
    return Outcome(data, [scored, table, *notes, NOT_A_DEVICE])
