"""One fixed division of a public set, so that every backbone is judged on photos it never saw."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import timm
import torch
from safetensors.torch import save_file

from ml.dataset.samples import Sample
from ml.nn.weights import CONVNEXT

UNSEEN_SHARE = 0.4


def divide(source: Path) -> tuple[Sequence[Sample], set[str]]:
    """The photos to learn from, in random order, and the names of the others."""
    paths = sorted((source / "photos").iterdir())
    samples = [Sample.from_file(paths[i]) for i in np.random.default_rng(0).permutation(len(paths))]
    unseen = round(UNSEEN_SHARE * len(samples))
    return samples[unseen:], {sample.photo for sample in samples[:unseen]}


def write_random_weights(path: Path) -> Path:
    torch.manual_seed(0)
    save_file(timm.create_model(CONVNEXT.removeprefix("timm/"), num_classes=0).state_dict(), path)
    return path
