"""From a dataset folder to a scored model folder."""

import json
import platform
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from ml.answers import Kind
from ml.dataset.manifest import Split, Target
from ml.dataset.read import Dataset
from ml.dataset.samples import Example, Shelf, count_patients
from ml.messages import Message, Refusal, titled
from ml.progress import Progress, Silent, Stage
from ml.recipes.card import FEW_LABELS, FEWEST_PATIENTS_TO_SCORE, Card, Trace
from ml.recipes.contract import Budget, Task
from ml.recipes.model import Model, Observer
from ml.recipes.table import NEED_BOXES, choose_recipe, load_recipe

TRACED_PACKAGES = (
    "glossa",
    "imbalanced-learn",
    "numpy",
    "onnxruntime",
    "opencv-python-headless",
    "scikit-image",
    "scikit-learn",
    "scipy",
    "segmentation-models-pytorch",
    "timm",
    "torch",
    "torchvision",
)
FIT_SHARE = 0.92


def train(
    dataset: Path,
    key: str,
    out: Path,
    *,
    recipe: str | None = None,
    budget: Budget = Budget.STANDARD,
    seed: int = 0,
    device: str = "auto",
    within: Model | None = None,
    earlier: Path | None = None,
    backbone: Path | None = None,
    progress: Progress | None = None,
    observe: Observer | None = None,
    shelf: Shelf | None = None,
) -> Card:
    """Train a model for the question or attribute `key`, score it, and write it into `out`.

    The card is written last, so a folder that has one holds a whole model. `earlier` is a model to
    start from: the caller vouches that none of its patients has withdrawn or changed split.
    """
    from ml.nn.device import choose_device, describe_device

    progress = progress or Silent()
    progress.advance(0, Message("Reading the dataset"))
    source = Dataset(dataset, shelf)
    target = source.target(key)
    name = choose_recipe(target.kind, recipe)
    learned, validation = _training_and_validation(source, target, progress)
    if len(learned) < FEW_LABELS:
        progress.log(
            Message(
                "There are only {count} labels to learn from. Expect a weak model until there "
                "are {needed} or more.",
                count=len(learned),
                needed=FEW_LABELS,
            )
        )
    device = choose_device(device, progress)

    task = Task(
        target,
        bounded(learned, within),
        bounded(validation, within),
        budget,
        seed,
        device,
        Stage(progress, 0, FIT_SHARE),
        earlier if earlier and _can_continue(Card.read(earlier), target, name) else None,
        backbone,
        bounded(_boxes(source, bool(validation)), within) if name in NEED_BOXES else (),
    )
    fitted = load_recipe(target.kind, name).fit(task)
    out.mkdir(parents=True, exist_ok=True)
    fitted.save(out)

    # The scores are those of the files, as they are used from here on.
    progress.advance(FIT_SHARE, Message("Scoring the model"))
    settings = json.loads(json.dumps(fitted.settings))
    model = Model(target, fitted.load(out, target, settings, device), within)
    test = source.examples(target, Split.TEST)
    scored = count_patients(test) >= FEWEST_PATIENTS_TO_SCORE
    if not scored:
        progress.log(
            Message(
                "The model is not yet scored: that takes {needed} labeled test patients, "
                "and there are {count}.",
                needed=FEWEST_PATIENTS_TO_SCORE,
                count=count_patients(test),
            )
        )
    trace = Trace(
        source.manifest.fingerprint,
        name,
        budget.value,
        seed,
        settings.get("weights", ""),
        settings,
        versions(),
        describe_device(device),
    )
    card = Card(
        target,
        trace,
        len(learned),
        count_patients(learned),
        model.score(task.validation, observe) if validation else None,
        model.score(test, observe) if scored else None,
    )
    card.write(out)
    progress.advance(1, Message("Scoring the model"))
    return card


def _training_and_validation(
    source: Dataset, target: Target, progress: Progress
) -> tuple[list[Example], list[Example]]:
    learned = source.examples(target, Split.TRAIN)
    validation = source.examples(target, Split.VALIDATION)
    if not learned and not validation:
        raise Refusal(
            'No photo outside the test patients has a final label for "{key}". '
            "Label more photos, and check that their patients consent to training.",
            key=titled(target.key),
        )
    if learned and count_patients(validation) >= FEWEST_PATIENTS_TO_SCORE:
        return learned, validation
    progress.log(
        Message(
            "The model is provisional: it also trains on the validation patients, "
            "until {needed} of them are labeled.",
            needed=FEWEST_PATIENTS_TO_SCORE,
        )
    )
    return learned + validation, []


def _boxes(source: Dataset, validated: bool) -> list[Example]:
    question = next((each for each in source.manifest.questions if each.kind is Kind.BOXES), None)
    splits = [Split.TRAIN] if validated else [Split.TRAIN, Split.VALIDATION]
    return source.examples(question, *splits) if question else []


def bounded(examples: Sequence[Example], within: Model | None) -> Sequence[Example]:
    if within is None:
        return examples
    samples = within.bound([example.sample for example in examples])
    # A reader answered for this photo, so an empty mask is the mask model's mistake.
    return [
        Example(new, old.label) if new.within and new.within.area else old
        for new, old in zip(samples, examples, strict=True)
    ]


def _can_continue(card: Card, target: Target, recipe: str) -> bool:
    # A provisional model has seen the validation patients, who are to judge its successor.
    return not card.provisional and card.trace.recipe == recipe and card.target == target


@cache
def versions() -> dict[str, str]:
    found = {"python": platform.python_version()}
    for name in TRACED_PACKAGES:
        # Another build, such as one for a graphics card, may stand in under a name of its own.
        with suppress(PackageNotFoundError):
            found[name] = version(name)
    return found
