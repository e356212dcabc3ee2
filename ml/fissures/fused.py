"""Training the paper's whole method in one go: detector, G, L, and the trees that join them."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from ml.answers import Box
from ml.classical.rows import Answers, Floats, Rows
from ml.evaluation.metrics import class_numbers
from ml.fissures.extractors import Family, Lessons, Scope
from ml.fissures.finder import Finder
from ml.fissures.fusion import Head, Merit, best_of, search
from ml.fissures.regimes import CLASSIFIERS, DETECTORS
from ml.fissures.suppression import fissured_region
from ml.fissures.tongues import read_tongues
from ml.fissures.trees import Trees
from ml.nn.export import to_onnx
from ml.progress import Stage
from ml.recipes.contract import Task

READING = 0.05


@dataclass(frozen=True, slots=True)
class Fused:
    """`networks` are the detector, G and L, as ONNX."""

    networks: tuple[bytes, ...]
    trees: Trees
    settings: dict[str, Any]


@dataclass(frozen=True, slots=True)
class _Chosen:
    """A TongueNet, with its features of the training photos and then the validation photos."""

    onnx: bytes
    features: Floats
    settings: dict[str, Any]


def train_fused(task: Task, options: Sequence[str]) -> Fused:
    """Every label of the task is one of `options`, and some training photo shows each."""

    def stage(start: float, end: float) -> Stage:
        return Stage(task.progress, start, end)

    finder = Finder.train(task.boxes, DETECTORS[task.budget], task.seed, task.device, stage(0, 0.6))
    samples = [example.sample for example in (*task.train, *task.validation)]
    regions = [fissured_region(each) for each in finder.detect(samples, stage(0.6, 0.65))]
    whole = _best_tonguenet(replace(task, progress=stage(0.65, 0.82)), options, Scope.GLOBAL, None)
    local = _best_tonguenet(replace(task, progress=stage(0.82, 1)), options, Scope.LOCAL, regions)
    learned, checked = np.split(np.hstack([whole.features, local.features]), [len(task.train)])
    regime = CLASSIFIERS[task.budget]
    trees, tried = search(
        Head.GBDT,
        Rows.of_examples(learned, task.train, options),
        Rows.of_examples(checked, task.validation, options),
        regime.joined,
        task.seed,
    )
    assert isinstance(trees, Trees)
    settings = {
        "weights": finder.settings["weights"],
        "detector": finder.settings,
        "side": regime.side,
        "global": whole.settings,
        "local": local.settings,
        "trees": tried[best_of([merit for _, merit in tried])][0],
    }
    return Fused((finder.to_onnx(), whole.onnx, local.onnx), trees, settings)


def _best_tonguenet(
    task: Task, options: Sequence[str], scope: Scope, regions: Sequence[Box | None] | None
) -> _Chosen:
    regime, examples = CLASSIFIERS[task.budget], [*task.train, *task.validation]
    samples, reading = [each.sample for each in examples], Stage(task.progress, 0, READING)
    pictures, _ = read_tongues(samples, regime.side, task.device, reading, regions)
    classes, count = class_numbers(options, [each.label for each in examples]), len(task.train)
    lessons, course = Lessons(scope, pictures, classes[:count], len(options)), regime.tonguenet
    grid = course.grid if task.validation else course.grid[:1]
    marks = np.linspace(READING, 1, len(grid) + 1).tolist()
    trained = [
        lessons.train(Family.TONGUENET, course, cell, task.seed, Stage(task.progress, start, end))
        for cell, start, end in zip(grid, marks, marks[1:], strict=False)
    ]
    answers = (Answers.most_probable(each.probabilities[count:]) for each in trained)
    best = best_of([Merit.of(each, classes[count:]) for each in answers])
    onnx = to_onnx(trained[best].network, regime.side, ["logits", "features"])
    settings = asdict(course.schedule(grid[best], count)) | {"dropout": grid[best].dropout}
    return _Chosen(onnx, trained[best].features, settings)
