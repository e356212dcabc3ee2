"""Whether a default recipe is better off with a pretrained backbone or with the public weights."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ml.answers import Kind, chosen
from ml.dataset.manifest import Split, Target
from ml.dataset.read import Dataset
from ml.dataset.samples import Example, count_patients
from ml.evaluation.scores import Comparison
from ml.evaluation.scoring import compare
from ml.messages import Message
from ml.progress import Progress, Silent
from ml.recipes.card import FEWEST_PATIENTS_TO_SCORE
from ml.recipes.color_and_texture import ColorAndTexture
from ml.recipes.contract import Budget, Task
from ml.recipes.model import Model
from ml.recipes.training import bounded

MOST_TO_LEARN_FROM = 100
"""Photos, and for a choice photos of each option."""
MOST_TO_JUDGE_BY = 200


def try_backbone(
    dataset: Dataset,
    key: str,
    backbone: Path,
    *,
    budget: Budget = Budget.STANDARD,
    within: Model | None = None,
    progress: Progress | None = None,
) -> Comparison | None:
    """The public weights, then the backbone, on validation patients. None if those are too few."""
    target = dataset.target(key)
    train = _sample(dataset.examples(target, Split.TRAIN))
    validation = _thinned(dataset.examples(target, Split.VALIDATION), MOST_TO_JUDGE_BY)
    if not train or count_patients(validation) < FEWEST_PATIENTS_TO_SCORE:
        return None
    quiet = _Waiting(progress or Silent())
    task = Task(target, bounded(train, within), bounded(validation, within), budget, progress=quiet)
    return (_by_recipe if target.kind is Kind.CHOICE else _by_probe)(task, backbone)


def _by_recipe(task: Task, backbone: Path) -> Comparison:
    """The recipe for choices keeps its backbone frozen, so it is a cheap trial of itself."""
    samples = [example.sample for example in task.validation]
    public, pretrained = (
        ColorAndTexture.fit(replace(task, backbone=file)).predict(samples)
        for file in (None, backbone)
    )
    return compare(task.target, task.validation, public, pretrained)


def _by_probe(task: Task, backbone: Path) -> Comparison:
    from ml.pretraining.probe import Crop, probe

    train, validation = (
        [Crop.of(example) for _, example in task.reading(examples, share=1)]
        for examples in (task.train, task.validation)
    )
    public, pretrained = (probe(file, train, validation) for file in (None, backbone))
    cells = [crop.example for crop in validation]
    return compare(Target(task.target.key, Kind.MASK), cells, public, pretrained)


def _sample(examples: Sequence[Example]) -> list[Example]:
    by_option: dict[str, list[Example]] = defaultdict(list)
    for example in examples:
        by_option[chosen(example.label)].append(example)
    return [each for group in by_option.values() for each in _thinned(group, MOST_TO_LEARN_FROM)]


def _thinned(examples: Sequence[Example], most: int) -> list[Example]:
    count = min(most, len(examples))
    return [examples[index * len(examples) // count] for index in range(count)]


class _Waiting:
    """Keeps a job alive and cancelable. What the trial's fits would log, the real one logs."""

    def __init__(self, whole: Progress) -> None:
        self._whole = whole

    def advance(self, done: float, step: Message) -> None:
        self._whole.advance(0, Message("Trying the pretrained weights against the public ones"))

    def log(self, line: Message) -> None:
        pass
