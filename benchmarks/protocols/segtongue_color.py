"""Train the paper's method for a question, and fail unless it learns.

SegTongue must reach the paper's Dice on the test patients. The center-loss classifier must beat
the majority class with the whole of its interval.
"""

import tempfile
from collections import Counter
from pathlib import Path

import click

from benchmarks.models.held_out import FOLDER, train_and_tell
from benchmarks.models.public_sets import MASK, write_public_set
from ml.dataset.manifest import Split, Target
from ml.dataset.read import Dataset
from ml.recipes.contract import Budget

PAPER_DICE = 0.9712


@click.command(help=__doc__)
@click.argument("source", type=FOLDER)
@click.argument("key", default=MASK.key)
@click.option("--budget", type=click.Choice(Budget, case_sensitive=False), default="standard")
@click.option("--seed", default=0, help="Draws the split, and seeds the training.")
@click.option("--keep", type=FOLDER, help="Where to leave the model.")
@click.option("--device", default="cpu")
def main(source: Path, key: str, budget: Budget, seed: int, keep: Path | None, device: str) -> None:
    recipe = "segtongue" if key == MASK.key else "center-loss"
    with tempfile.TemporaryDirectory() as scratch:
        dataset = write_public_set(source, key, Path(scratch, "dataset"), seed)
        print(f"{source.name} {key}")
        out = keep or Path(scratch, "model")
        card = train_and_tell(dataset, key, out, recipe, budget, seed, device)
        if card.test is None:
            raise click.ClickException("There are too few test patients to score.")
        if key == MASK.key:
            reached, target = card.test.headline.value, PAPER_DICE
        else:
            reached, target = card.test.headline.low, majority(Dataset(dataset), card.target)
    print(f"  {reached:.4f} against {target:.4f}")
    if reached <= target:
        raise click.ClickException("The target is missed.")


def majority(dataset: Dataset, target: Target) -> float:
    """The share of the commonest option among the test photos: the best that one answer scores."""
    labels = Counter(example.label for example in dataset.examples(target, Split.TEST))
    return max(labels.values()) / labels.total()


if __name__ == "__main__":
    main()
