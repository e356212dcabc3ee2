"""CPU time per photo, on one thread, beside the networks of the papers."""

import os
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import click
import torch
from torchvision.models.detection import ssd300_vgg16
from torchvision.models.segmentation import deeplabv3_resnet101

from ml.answers import Kind
from ml.dataset.samples import Sample
from ml.recipes.model import Model

# Their weights do not change what they cost, so these are left random.
RIVALS = {
    Kind.MASK: ("DeepLabV3, ResNet-101, 512×384", deeplabv3_resnet101, (384, 512)),
    Kind.BOXES: ("SSD300", ssd300_vgg16, (300, 300)),
}


@click.command(help=__doc__)
@click.argument("model_folder", type=click.Path(path_type=Path))
@click.argument("photos", type=click.Path(path_type=Path))
def main(model_folder: Path, photos: Path) -> None:
    os.environ["OMP_NUM_THREADS"] = "1"
    torch.set_num_threads(1)
    model = Model.load(model_folder)
    samples = [Sample.from_file(path) for path in sorted(photos.iterdir())[:50]]
    decoding = milliseconds([sample.pixels for sample in samples])
    ours = milliseconds([partial(model.recipe.predict, [sample]) for sample in samples]) - decoding

    name, build, size = RIVALS[model.target.kind]
    rival = build(weights_backbone=None, num_classes=2).eval()
    with torch.inference_mode():
        theirs = milliseconds([partial(rival, torch.rand(1, 3, *size))] * 3)
    print(f"decoding {decoding:.1f} ms; from pixels to the answer {ours:.1f} ms")
    print(f"{name}, the network alone: {theirs:.0f} ms, or {theirs / ours:.0f} times as long")


def milliseconds(calls: Sequence[Callable[[], object]]) -> float:
    calls[0]()
    start = time.process_time()
    for call in calls:
        call()
    return (time.process_time() - start) / len(calls) * 1000


if __name__ == "__main__":
    main()
