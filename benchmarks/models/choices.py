"""Repeated five-fold cross-validation of the default recipe for choices."""

import tempfile
from dataclasses import replace
from pathlib import Path

import click
import numpy as np
from sklearn.model_selection import StratifiedKFold

from benchmarks.models.public_sets import write_public_set
from ml.answers import Choice
from ml.dataset.manifest import Split
from ml.dataset.read import Dataset
from ml.evaluation.scoring import score
from ml.features.description import describe
from ml.nn.embedder import export_embedder
from ml.nn.runtime import Network
from ml.recipes.color_and_texture import SIDE, ColorAndTexture
from ml.recipes.contract import Budget, Task


@click.command(help=__doc__)
@click.argument("source", type=click.Path(path_type=Path))
@click.argument("keys", nargs=-1, required=True)
@click.option("--budget", type=click.Choice(Budget, case_sensitive=False), default="standard")
@click.option("--repeats", default=5)
@click.option("--masks/--no-masks", default=True, help="Whether the photos come with masks.")
def main(source: Path, keys: tuple[str, ...], budget: Budget, repeats: int, masks: bool) -> None:
    onnx, weights = export_embedder(SIDE[budget], None)
    embedder, settings = Network(onnx), {"weights": weights, "side": SIDE[budget]}
    for key in keys:
        with tempfile.TemporaryDirectory() as scratch:
            dataset = Dataset(write_public_set(source, key, Path(scratch), 0, masks=masks))
            task = Task(dataset.target(key), dataset.examples(dataset.target(key), *Split))
            # The features are frozen, so computing them once tells no fold about another.
            features = [describe(each.sample, embedder, SIDE[budget]) for each in task.train]

        options = [example.label_as(Choice).option for example in task.train]
        repeated = []
        for repeat in range(repeats):
            predictions = {}
            folds = StratifiedKFold(5, shuffle=True, random_state=repeat)
            for seen, unseen in folds.split(options, options):
                fold = replace(task, train=[task.train[index] for index in seen])
                known = [features[index] for index in seen]
                recipe = ColorAndTexture.from_descriptions(fold, known, embedder, settings)
                predictions |= {index: recipe.answer(features[index]) for index in unseen}
            in_order = (predictions[index] for index in range(len(options)))
            repeated.append(score(task.target, task.train, in_order).metrics)

        print(f"{key}, {budget}, {len(options)} patients; means of {repeats} repeats")
        for name in repeated[0]:
            figures = [(each[name].value, each[name].low, each[name].high) for each in repeated]
            print("  {} {:.3f} ({:.3f} to {:.3f})".format(name, *np.mean(figures, axis=0)))


if __name__ == "__main__":
    main()
