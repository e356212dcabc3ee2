"""Two runs on the photos that both held out, paired by patient."""

from collections import defaultdict
from dataclasses import dataclass
from statistics import fmean

from ml.answers import Kind
from ml.evaluation.scores import Comparison
from ml.messages import Message, Refusal
from server.config.language import say
from server.datasets.targets import find_subject, kind_of
from server.evaluations.models import Run
from server.evaluations.reports import report_of
from server.patients.models import Purpose
from server.photos.models import usable
from server.registry.comparing import Ratings, compare_means
from server.studies.models import Member

MEAN_RATING = {
    Kind.CHOICE: Message("Accuracy"),
    Kind.MASK: Message("Dice"),
    Kind.BOXES: Message("F1 of a photo's boxes"),
}


@dataclass(frozen=True, slots=True)
class Pairing:
    """One method in both runs, or each run's winner."""

    name: str
    comparison: Comparison


def compare(first: Run, second: Run, viewer: Member | None) -> list[Pairing]:
    """Each difference is the second run's score less the first's."""
    target = first.dataset.target
    if (first.study_id, target) != (second.study_id, second.dataset.target):
        raise Refusal(
            "Runs {first} and {second} have different targets, so their scores cannot be paired.",
            first=first.pk,
            second=second.pk,
        )
    ours, theirs = (report_of(run, viewer).summary for run in (first, second))
    rated = (
        _ratings(first, ours["prediction_columns"]),
        _ratings(second, theirs["prediction_columns"]),
    )
    pairs = [(arm["name"], arm["key"], arm["key"]) for arm in ours["arms"]]
    if ours["winner"] != theirs["winner"]:
        pairs.insert(0, (say(Message("Each run's winner")), ours["winner"], theirs["winner"]))
    metric = say(MEAN_RATING[kind_of(find_subject(first.study, target))])
    return [
        Pairing(name, comparison)
        for name, one, other in pairs
        if (comparison := compare_means(metric, rated[0].get(one, {}), rated[1].get(other, {})))
    ]


def _ratings(run: Run, columns: list[str]) -> dict[str, Ratings]:
    """By arm. Where folds were repeated, a photo gets the mean of its ratings."""
    arm, fold, rating = map(columns.index, ("arm", "fold", "rating"))
    found: dict[str, Ratings] = defaultdict(dict)
    lines = run.predictions.filter(usable(Purpose.TRAIN, "photo__"))
    for patient, photo, rows in lines.values_list("photo__patient", "photo", "rows").iterator(100):
        by_arm = defaultdict(list)
        for row in rows:
            if row[fold] != "test":
                by_arm[row[arm]].append(float(row[rating]))
        for key, values in by_arm.items():
            found[key][patient, photo] = fmean(values)
    return found
