"""A question of a public photo set, with the features that its learner needs."""

import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from safetensors.numpy import load_file, save_file

from benchmarks.models.public_sets import write_public_set
from ml.answers import Kind
from ml.dataset.manifest import Split, Target
from ml.dataset.read import Dataset
from ml.dataset.samples import Description, Label, Sample
from ml.features.description import describe
from ml.nn.runtime import Network
from ml.recipes.color_and_texture import SIDE, stack
from ml.recipes.contract import Budget
from ml.selection import drawings
from ml.selection.learner import Evidence


@dataclass(frozen=True, slots=True)
class Labeled:
    target: Target
    evidence: Evidence
    labels: list[Label]
    patients: list[str]


def load(source: Path, key: str, features: Path) -> Labeled:
    """`features` is a folder that keeps them between runs."""
    with tempfile.TemporaryDirectory() as scratch:
        dataset = Dataset(write_public_set(source, key, Path(scratch), 0))
        target = dataset.target(key)
        examples = dataset.examples(target, *Split)
        folder = features / source.name / target.kind
        folder.mkdir(parents=True, exist_ok=True)
        for example in examples:
            if not (path := folder / example.sample.photo).exists():
                save_file(_describe(example.sample, target.kind), path)
    return Labeled(
        target,
        stack([load_file(folder / example.sample.photo) for example in examples]),
        [example.label for example in examples],
        [example.sample.patient for example in examples],
    )


def _describe(sample: Sample, kind: Kind) -> Description:
    if kind is Kind.CHOICE:
        side = SIDE[Budget.STANDARD]
        description = describe(sample, _embedder(side), side)
    else:
        description = drawings.describe_patches(sample, _embedder(drawings.SIDE))
    assert description, f"The mask of {sample.photo} is empty."
    return description


@cache
def _embedder(side: int) -> Network:
    from ml.nn.embedder import export_embedder

    return Network(export_embedder(side, None)[0])
