"""Time the classical protocols at their papers' sizes, in CPU seconds.

DATA holds tonguexpert/ and tables/. Set OMP_NUM_THREADS=1.
"""

import tempfile
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import click
import cv2
import numpy as np

from benchmarks.models.held_out import FOLDER, PeakMemory
from benchmarks.models.public_sets import write_public_set
from benchmarks.protocols import plain
from benchmarks.protocols.paper_sizes import write_paper_size
from ml.answers import Mask
from ml.classical.genetic_svm import GeneticSvm, Inputs, Search
from ml.classical.personal import Personal
from ml.classical.two_stage import Reds
from ml.dataset.manifest import Split
from ml.dataset.read import Dataset
from ml.dataset.samples import Sample
from ml.imaging.encode import encode_jpeg
from ml.progress import Silent
from ml.protocols.color_kmeans.methods import Evidence, first_stages
from ml.protocols.evaluation import evaluate
from ml.protocols.lip_color.methods import compare
from ml.protocols.measured import Measured
from ml.protocols.run import Request, Run
from ml.protocols.table import find_protocol
from ml.recipes.contract import Budget
from ml.recipes.model import Model
from ml.recipes.training import train

GENERATIONS = 5
PHOTO = (1280, 1024)
SPEEDUP, SECONDS_PER_PHOTO = 2, 0.2

Way = Callable[[], Mapping[Any, Any]]


def color_ways(measured: Measured) -> tuple[str, Way, Way]:
    fold, reds = measured.folds[0], Reds(red=1, light_red=0, count=3)
    rows = {each: reds.joined(measured.rows(each)) for each in Evidence}
    jobs = [(e, own.take(fold.train), own.values[fold.scored], 0) for e, own in rows.items()]
    return (
        "one fold of 10",
        lambda: {m: s.answers.classes for job in jobs for m, s in first_stages(*job).items()},
        lambda: {m: classes for job in jobs for m, classes in plain.first_stages(*job).items()},
    )


def diabetes_ways(measured: Measured) -> tuple[str, Way, Way]:
    fold, rows, search = measured.folds[0], measured.rows("tongue"), Search(generations=GENERATIONS)
    personal = Personal.found_in(example.sample.attributes for example in measured.examples)
    rows = rows.described_by(np.hstack([personal.rows(measured.examples), rows.values]))
    learned, held = rows.take(fold.train), rows.values[fold.scored]

    def ours() -> dict[int, Any]:
        found = GeneticSvm.fit(learned, Inputs.REDUCED, search)
        return dict(enumerate([found.evolution.mean, found.svm.answer(held).classes]))

    return (
        f"the first {GENERATIONS} of 100 generations of one search",
        ours,
        lambda: dict(enumerate(plain.genetic_svm(learned, held, Inputs.REDUCED, search, 0))),
    )


def lip_ways(measured: Measured) -> tuple[str, Way, Way]:
    fold, rows = measured.folds[0], measured.rows("lips")
    job = rows.take(fold.train), rows.values[fold.scored], 0
    return (
        "one fold of 500",
        lambda: {method: each.classes for method, each in compare(*job).answers.items()},
        lambda: plain.compare_on_lips(*job),
    )


WAYS = {"color-kmeans": color_ways, "diabetes": diabetes_ways, "lip-color": lip_ways}
protocol_argument = click.argument("protocol", type=click.Choice(list(WAYS)))


@click.group(help=__doc__)
@click.argument("data", type=FOLDER)
@click.pass_context
def main(context: click.Context, data: Path) -> None:
    context.obj = data, Path(context.with_resource(tempfile.TemporaryDirectory()))


@main.command()
@protocol_argument
@click.pass_obj
def ratio(folders: tuple[Path, Path], protocol: str) -> None:
    """Fail unless Glossa answers as plain scikit-learn does, and twice as fast."""
    data, scratch = folders
    run = Run(
        write_paper_size(data, protocol, scratch), Request(find_protocol(protocol), {}, Budget.FULL)
    )
    batches = [
        run.perform(unit, {}.__getitem__, "cpu", Silent()).values
        for unit in run.procedure.units()
        if not unit.needs
    ]
    share, *ways = WAYS[protocol](Measured.of(run.cohort, batches))
    (ours, fast), (theirs, slow) = map(_timed, ways)
    differing = [key for key in theirs if not np.array_equal(ours[key], theirs[key])]
    print(f"{protocol}, {share}: {fast:.2f} against {slow:.2f} CPU s, {slow / fast:.1f} times")
    print(f"results that differ: {len(differing)} of {len(theirs)}", *differing)
    raise SystemExit(bool(differing) or slow < SPEEDUP * fast)


@main.command()
@protocol_argument
@click.option("--out", type=FOLDER, help="Where to leave the report.")
@click.pass_obj
def whole(folders: tuple[Path, Path], protocol: str, out: Path | None) -> None:
    """Run the full budget, with the default recipe's row and the report."""
    data, scratch = folders
    dataset, memory = write_paper_size(data, protocol, scratch / "dataset"), PeakMemory()
    _, seconds = _timed(
        lambda: evaluate(dataset, protocol, out or scratch, budget=Budget.FULL, progress=memory)
    )
    print(f"{protocol}: {seconds:.0f} CPU s, {memory.most / 1e9:.2f} GB")


@main.command()
@click.pass_obj
def answer(folders: tuple[Path, Path]) -> None:
    """Fail unless each recipe goes from a 1280×1024 JPEG to its answer in 0.2 CPU s."""
    data, scratch = folders
    dataset = Dataset(write_public_set(data / "tonguexpert", "body_color", scratch / "dataset", 0))
    examples = dataset.examples(dataset.target("body_color"), Split.TEST)
    samples = [_enlarged(example.sample) for example in examples[:20]]
    slowest = 0.0
    for recipe in ("two-stage-color", "genetic-svm", "lip-svm"):
        card = train(dataset.folder, "body_color", scratch / recipe, recipe=recipe, device="cpu")
        answers = Model.load(scratch / recipe).predict(samples)
        each = _timed(lambda answers=answers: list(answers))[1] / len(samples)
        slowest = max(slowest, each)
        print(f"{recipe}: {each:.3f} CPU s a photo; test {card.test and card.test.headline}")
    raise SystemExit(slowest > SECONDS_PER_PHOTO)


def _enlarged(sample: Sample) -> Sample:
    assert sample.within
    jpeg = encode_jpeg(cv2.resize(sample.pixels(), PHOTO), max(PHOTO), quality=92)
    inside = cv2.resize(sample.within.to_array().view(np.uint8), PHOTO) > 0
    return Sample(sample.photo, lambda: jpeg, within=Mask.from_array(inside))


def _timed(work: Callable[[], Any]) -> tuple[Any, float]:
    start = time.process_time()
    return work(), time.process_time() - start


if __name__ == "__main__":
    main()
