"""Train a default recipe as `glossa retrain` does, and score it on the test patients."""

import tempfile
import time
from pathlib import Path

import click
import psutil

from benchmarks.models.public_sets import MASK, write_public_set
from ml.dataset.manifest import Split
from ml.dataset.read import Dataset
from ml.evaluation.scores import Scores
from ml.recipes.card import Card
from ml.recipes.contract import Budget
from ml.recipes.model import Model
from ml.recipes.training import train

FOLDER = click.Path(path_type=Path)


@click.command(help=__doc__)
@click.argument("source", type=FOLDER)
@click.argument("key", default=MASK.key)
@click.option("--budget", type=click.Choice(Budget, case_sensitive=False), default="standard")
@click.option("--labels", type=int, help="Train on only so many photos.")
@click.option("--seed", default=0, help="Draws the split, and seeds the training.")
@click.option("--masks/--no-masks", default=True, help="Whether the photos come with masks.")
@click.option("--elsewhere", type=FOLDER, help="Another set, all of whose masks are scored too.")
@click.option("--keep", type=FOLDER, help="Where to leave the model.")
@click.option("--device", default="cpu")
def main(
    source: Path,
    key: str,
    budget: Budget,
    labels: int | None,
    seed: int,
    masks: bool,
    elsewhere: Path | None,
    keep: Path | None,
    device: str,
) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        dataset = write_public_set(source, key, Path(scratch, "a"), seed, masks=masks, most=labels)
        out = keep or Path(scratch, "model")
        print(f"{source.name} {key}")
        card = train_and_tell(dataset, key, out, None, budget, seed, device)
        if elsewhere:
            other = Dataset(write_public_set(elsewhere, key, Path(scratch, "b"), seed))
            report(elsewhere.name, Model.load(out).score(other.examples(card.target, *Split)))


def train_and_tell(
    dataset: Path, key: str, out: Path, recipe: str | None, budget: Budget, seed: int, device: str
) -> Card:
    memory, start = PeakMemory(), time.process_time()
    card = train(
        dataset, key, out, recipe=recipe, budget=budget, seed=seed, device=device, progress=memory
    )
    print(f"{card.trace.recipe}, {budget}, seed {seed}: {card.photos} training photos")
    print(f"  {time.process_time() - start:.0f} CPU s, {memory.most / 1e9:.1f} GB")
    print(f"  {card.trace.device}; {dict(card.trace.settings)}")
    report("validation", card.validation)
    report("test", card.test)
    return card


class PeakMemory:
    """Progress that notes the process's size at every report."""

    most = 0

    def advance(self, done: float, step: object) -> None:
        self.most = max(self.most, psutil.Process().memory_info().rss)

    def log(self, line: object) -> None:
        print(line)


def report(title: str, scores: Scores | None) -> None:
    if scores:
        print(f"  {title}, {scores.headline.n} patients; worst {min(scores.by_photo.values()):.3f}")
        for name, each in scores.metrics.items():
            print(f"    {name} {each.value:.4f} ({each.low:.4f} to {each.high:.4f})")


if __name__ == "__main__":
    main()
