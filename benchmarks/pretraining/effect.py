"""Pretrain on a public set, and measure what that changes on patients whom nothing has seen.

For a choice: the default recipe's accuracy from the public weights and from the pretraining, and a
linear probe on random weights before and after pretraining. For "mask": the default recipe's Dice,
and the linear probe that the trial uses.
"""

import tempfile
from collections.abc import Sequence
from dataclasses import astuple, replace
from pathlib import Path
from typing import cast

import click
import numpy as np
from joblib import Memory
from sklearn.linear_model import RidgeClassifierCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.models.public_sets import MASK, write_public_set
from benchmarks.pretraining.photos import divide, write_random_weights
from ml.answers import Choice
from ml.dataset.manifest import Split
from ml.dataset.read import Dataset
from ml.dataset.samples import Description, Example, Prediction, Sample
from ml.evaluation.scores import Comparison
from ml.evaluation.scoring import compare
from ml.features.description import describe
from ml.nn.embedder import export_embedder
from ml.nn.runtime import Network
from ml.nn.weights import CONVNEXT, weights_file
from ml.pretraining.plan import LIMITS, plan_for
from ml.pretraining.probe import Crop, probe
from ml.pretraining.training import pretrain
from ml.recipes.color_and_texture import SIDE, ColorAndTexture
from ml.recipes.contract import Budget, Task
from ml.recipes.light_mask import LightMask

FOLDER = click.Path(path_type=Path)
FEW = (10, 50)
DRAWS = 20
MOST_MASKS, MASKS_TO_SCORE = 100, 150
RATE_FROM_RANDOM = 2e-3

Backbones = dict[str, Path | None]


@click.command(help=__doc__)
@click.argument("source", type=FOLDER)
@click.argument("keys", nargs=-1, required=True)
@click.option("--budget", type=click.Choice(Budget, case_sensitive=False), default="quick")
@click.option("--keep", type=FOLDER, required=True, help="Where work is kept for the next run.")
def main(source: Path, keys: tuple[str, ...], budget: Budget, keep: Path) -> None:
    seen, unseen = divide(source)
    backbones = pretrain_both(seen[: LIMITS[budget].photos], budget, keep)
    for key in keys:
        with tempfile.TemporaryDirectory() as scratch:
            task, test = labeled(
                write_public_set(source, key, Path(scratch), 0), key, unseen, budget
            )
            (masks if key == MASK.key else choices)(task, test, backbones, Memory(keep, verbose=0))


def labeled(folder: Path, key: str, unseen: set[str], budget: Budget) -> tuple[Task, list[Example]]:
    dataset = Dataset(folder)
    examples = dataset.examples(dataset.target(key), *Split)
    train = [each for each in examples if each.sample.photo not in unseen]
    test = [each for each in examples if each.sample.photo in unseen]
    if key == MASK.key:
        train, test = train[:MOST_MASKS], test[:MASKS_TO_SCORE]
    return Task(dataset.target(key), train, budget=budget), test


def pretrain_both(samples: Sequence[Sample], budget: Budget, keep: Path) -> Backbones:
    keep.mkdir(parents=True, exist_ok=True)
    files = {n: keep / f"{n}.safetensors" for n in ("pretrained", "random", "random-pretrained")}
    plan = plan_for(budget, len(samples))
    if not files["pretrained"].exists():
        pretrain(samples, plan, files["pretrained"])
    if not files["random-pretrained"].exists():
        faster = replace(plan, backbone_rate=RATE_FROM_RANDOM)
        start = write_random_weights(files["random"])
        pretrain(samples, faster, files["random-pretrained"], start=start)
    return {"public": None, "convnext": weights_file(CONVNEXT), **files}


def described(
    key: str, backbone: Path | None, task: Task, test: Sequence[Example]
) -> list[Description | None]:
    embedder = Network(export_embedder(SIDE[task.budget], backbone)[0])
    return [describe(each.sample, embedder, SIDE[task.budget]) for each in (*task.train, *test)]


def outlined(
    labels: int, backbone: Path | None, task: Task, test: Sequence[Example]
) -> list[Prediction]:
    recipe = LightMask.fit(replace(task, train=task.train[:labels], backbone=backbone))
    return recipe.predict([example.sample for example in test])


def choices(task: Task, test: Sequence[Example], backbones: Backbones, kept: Memory) -> None:
    """The recipe's public weights are DINOv2. "convnext" is what pretraining starts from."""
    once, count = kept.cache(described, ignore=["task", "test"]), len(task.train)
    features = {name: once(task.target.key, file, task, test) for name, file in backbones.items()}
    no_embedder = cast(Network, None)
    options = np.array([example.label_as(Choice).option for example in task.train])

    def by_recipe(name: str, chosen: Sequence[int]) -> list[Prediction]:
        few = replace(task, train=[task.train[index] for index in chosen])
        known = [features[name][index] for index in chosen]
        recipe = ColorAndTexture.from_descriptions(few, known, no_embedder, {})
        return [recipe.answer(description) for description in features[name][count:]]

    def by_probe(name: str) -> list[Prediction]:
        rows = np.array([np.append(d["rim"], d["surface"]) for d in features[name] if d])
        linear = make_pipeline(StandardScaler(), RidgeClassifierCV(np.logspace(-1, 4, 11)))
        answers = linear.fit(rows[:count], options).predict(rows[count:])
        return [Prediction(Choice(str(answer)), 1.0) for answer in answers]

    for labels in (*FEW, count):
        orders = (np.random.default_rng(seed).permutation(count) for seed in range(DRAWS))
        draws = [
            order[:labels].tolist() for order in orders if len(set(options[order[:labels]])) > 1
        ]
        draws = draws[: 1 if labels == count else DRAWS]
        answers = {
            name: [answer for chosen in draws for answer in by_recipe(name, chosen)]
            for name in ("public", "convnext", "pretrained")
        }
        for rival in ("public", "convnext"):
            found = compare(
                task.target, [*test] * len(draws), answers[rival], answers["pretrained"]
            )
            report(f"{task.target.key}, {labels} labels, {rival} -> pretrained", found)
    found = compare(task.target, test, by_probe("random"), by_probe("random-pretrained"))
    report(f"{task.target.key}, linear probe, random -> pretrained from random", found)


def masks(task: Task, test: Sequence[Example], backbones: Backbones, kept: Memory) -> None:
    crops, unseen = ([Crop.of(each) for each in examples] for examples in (task.train, test))
    cells = [crop.example for crop in unseen]
    for pair in (("random", "random-pretrained"), ("public", "pretrained")):
        before, after = (probe(backbones[name], crops, unseen) for name in pair)
        report(f"mask, linear probe, {' -> '.join(pair)}", compare(MASK, cells, before, after))
    once = kept.cache(outlined, ignore=["task", "test"])
    for labels in (*FEW, len(task.train)):
        before, after = (once(labels, backbones[n], task, test) for n in ("public", "pretrained"))
        report(f"mask, {labels} labels, public -> pretrained", compare(MASK, test, before, after))


def report(title: str, found: Comparison) -> None:
    figures = (found.first, found.second, found.difference)
    first, second, gain = ("{:.4f} ({:.4f} to {:.4f})".format(*astuple(f)) for f in figures)
    print(
        f"{title}: {found.metric} {first} -> {second}; gain {gain}; n={found.first.n}", flush=True
    )


if __name__ == "__main__":
    main()
