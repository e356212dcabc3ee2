"""A model in words: its card, for a page of its own."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ml.estimate import Estimate
from ml.evaluation.scores import Scores
from ml.messages import Message, titled
from server.datasets.census import Census
from server.datasets.provenance import left_out
from server.datasets.targets import is_blind
from server.registry.models import Model
from server.registry.overview import cautions, subject_of
from server.registry.printing import Rows, printable
from server.studies.models import Member

METRICS = {
    "dice": Message("Dice"),
    "iou": Message("IoU"),
    "ap50": Message("Average precision at IoU 0.5"),
    "empty_accuracy": Message("No box where there is none"),
    "precision": Message("Precision"),
    "recall": Message("Recall"),
    "accuracy": Message("Accuracy"),
    "balanced_accuracy": Message("Balanced accuracy"),
    "calibration_error": Message("Calibration error"),
}
SPLITS = {
    "train": Message("Train patients"),
    "validation": Message("Validation patients"),
    "test": Message("Test patients"),
}


@dataclass(frozen=True, slots=True)
class Ancestor:
    """`role` is "start" for the model that training went on from, and "mask" for a mask model."""

    role: str
    model: Model


def lineage(model: Model) -> list[Ancestor]:
    """Its mask model, then its parent, that one's parent, and so on."""
    found = [Ancestor("mask", model.masked_by)] if model.masked_by else []
    older: Model | None = model
    while older := older and older.parent:
        found.append(Ancestor("start", older))
    return found


def settings_for(model: Model, viewer: Member | None) -> Mapping[str, Any] | None:
    """A recipe's settings may count the labels, which in a small study tells what they are."""
    return None if is_blind(viewer, subject_of(model)) else model.card.trace.settings


def in_words(figure: Estimate) -> Message:
    return Message(
        "{value} (95% interval {low} to {high}; patients: {n})",
        value=f"{figure.value:.3f}",
        low=f"{figure.low:.3f}",
        high=f"{figure.high:.3f}",
        n=figure.n,
    )


def model_card(model: Model, viewer: Member | None) -> str:
    """One HTML file that prints well. It holds no picture and nothing about any one patient."""
    sections: list[tuple[Message, Rows]] = [
        (SPLITS["test"], _scores(model.card.test, Message("Not yet scored"))),
        (SPLITS["validation"], _scores(model.card.validation, Message("Provisional"))),
        (Message("Data"), _data(model, viewer)),
        (Message("Trace"), _trace(model, viewer)),
    ]
    title = Message(
        "{study}: {target}, version {version}",
        study=model.study.title,
        target=titled(model.target),
        version=model.version,
    )
    use = Message(
        "It was trained on one study's photos, to propose answers that a person checks. On "
        "another camera, light or population it may do much worse: score it there first."
    )
    return printable(title, [use, *cautions(model, viewer)], sections)


def _scores(scores: Scores | None, absent: Message) -> Rows:
    if scores is None:
        return [(absent, "")]
    return [(METRICS[name], in_words(figure)) for name, figure in scores.metrics.items()]


def _data(model: Model, viewer: Member | None) -> Rows:
    census = Census.from_json(model.dataset.census)
    rows: Rows = [
        (Message("Patients enrolled"), str(census.flow.enrolled)),
        *((why, str(patients)) for why, patients in left_out(model.dataset, viewer)),
        (Message("Patients used"), str(census.flow.used)),
    ]
    for share in census.splits:
        size = Message(
            "Patients: {patients}, photos: {photos}", patients=share.patients, photos=share.photos
        )
        rows.append((SPLITS[share.split], size))
    return rows


def _trace(model: Model, viewer: Member | None) -> Rows:
    trace, choice = model.card.trace, model.choice_of_weights
    settings = settings_for(model, viewer) or {}
    ancestors = [f"{each.model.target} v{each.model.version}" for each in lineage(model)]
    return [
        (Message("Trained on"), f"{model.created_at:%Y-%m-%d}"),
        (Message("Dataset fingerprint"), trace.fingerprint),
        (Message("Recipe"), trace.recipe),
        (Message("Budget"), trace.budget),
        (Message("Seed"), str(trace.seed)),
        (Message("Pretrained weights"), trace.weights or "-"),
        (Message("Choice of weights"), Message.from_json(choice) if choice else "-"),
        (Message("Descends from"), ", ".join(ancestors) or "-"),
        (Message("Settings"), ", ".join(f"{k}={v}" for k, v in settings.items()) or "-"),
        (Message("Software"), ", ".join(f"{k} {v}" for k, v in trace.versions.items())),
        (Message("Device"), trace.device),
    ]
