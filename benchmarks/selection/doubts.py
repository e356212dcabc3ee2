"""How many spoiled labels reach the re-read list, and how many sound ones."""

from pathlib import Path

import click
import numpy as np

from benchmarks.selection.public_learners import load
from ml.answers import Choice, Mask
from ml.dataset.manifest import Target
from ml.dataset.samples import Label
from ml.selection.doubts import find_doubts
from ml.selection.stand_in import stand_in

SPOILED = 0.05


def spoil(target: Target, label: Label, labels: list[Label], rng: np.random.Generator) -> Label:
    """Another option, the mask a fifth of the photo to one side, or the boxes of another photo."""
    if isinstance(label, Choice):
        return Choice(str(rng.choice([each for each in target.options if each != label.option])))
    if isinstance(label, Mask):
        return Mask.from_array(np.roll(label.to_array(), label.width // 5, axis=1))
    others = [other for other in labels if other != label]
    return others[rng.integers(len(others))]


@click.command(help=__doc__)
@click.argument("source", type=click.Path(path_type=Path))
@click.argument("keys", nargs=-1, required=True)
@click.option("--features", type=click.Path(path_type=Path), required=True, help="A cache.")
@click.option("--seeds", default=5)
@click.option("--first-seed", default=0, help="The thresholds were chosen on seeds from 5000.")
def main(source: Path, keys: tuple[str, ...], features: Path, seeds: int, first_seed: int) -> None:
    for key in keys:
        given = load(source, key, features)
        count = len(given.labels)
        each = round(SPOILED * count)
        found = alarms = 0
        for seed in range(first_seed, first_seed + seeds):
            rng = np.random.default_rng(seed)
            labels, spoiled = list(given.labels), set(rng.permutation(count)[:each].tolist())
            for row in spoiled:
                labels[row] = spoil(given.target, labels[row], given.labels, rng)
            learner = stand_in(given.target, given.evidence, labels, given.patients)
            doubted = {doubt.row for doubt in find_doubts(learner, seed)}
            found += len(doubted & spoiled)
            alarms += len(doubted - spoiled)
        print(
            f"{key}, {count} patients, {seeds} seeds: listed {found} of {each * seeds} spoiled "
            f"labels, and {alarms} of {(count - each) * seeds} others"
        )


if __name__ == "__main__":
    main()
