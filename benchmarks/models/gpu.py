"""Check the GPU path on drawn tongues: does it learn, and how fast beside a plain loop?

Then check each of the papers' networks, with random weights.
"""

import io
import os
import tempfile
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import click
import torch
from PIL import Image
from torch import Tensor
from torch.nn import functional
from torch.utils.data import DataLoader, Dataset, RandomSampler
from torchvision import tv_tensors
from torchvision.transforms import v2

from benchmarks.models.paper_networks import check_all
from ml.answers import Kind, Mask
from ml.dataset.manifest import Manifest, Split, Target
from ml.dataset.read import Dataset as DatasetFolder
from ml.dataset.samples import Example
from ml.dataset.write import Entry, write_dataset
from ml.imaging.synthetic import draw_tongue
from ml.nn.device import choose_device, describe_device
from ml.nn.loop import optimize
from ml.nn.schedule import Schedule
from ml.nn.segmenter import MaskLessons, Segmenter, mask_loss
from ml.progress import Silent
from ml.recipes.contract import Budget
from ml.recipes.training import train

SIDE = 224
TARGETS = (Target("mask", Kind.MASK), Target("boxes", Kind.BOXES, within="mask"))
LEAST_SCORE = {"mask": 0.98, "boxes": 0.9}


@click.command(help=__doc__)
@click.option("--device", default="cuda:0")
@click.option("--steps", default=300)
@click.option("--batch", default=32)
@click.option("--photos", default=200)
@click.option("--learning/--no-learning", default=True, help="Also train and score both recipes.")
@click.option("--defaults/--no-defaults", default=True, help="These need pretrained weights.")
@click.option("--paper-steps", default=40, help="For each of the papers' networks; 0 skips them.")
def main(
    device: str,
    steps: int,
    batch: int,
    photos: int,
    learning: bool,
    defaults: bool,
    paper_steps: int,
) -> None:
    device = choose_device(device, Silent())
    print(describe_device(device))
    if defaults:
        check_defaults(device, steps, batch, photos, learning)
    if paper_steps and (failed := check_all(device, paper_steps)):
        raise click.ClickException(f"Wrong on {device}, or not learning: {'; '.join(failed)}.")


def check_defaults(device: str, steps: int, batch: int, photos: int, learning: bool) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "dataset")
        write_dataset(folder, Manifest("drawn", "drawn", TARGETS), map(drawn, range(photos)))
        examples = DatasetFolder(folder).examples(TARGETS[0], Split.TRAIN)
        speeds = []
        for loop in (plain_loop, glossa_loop):
            loop(examples[:batch], 3, batch, device)
            start = time.perf_counter()
            loop(examples, steps, batch, device)
            speeds.append(steps * batch / (time.perf_counter() - start))
            print(f"{loop.__name__}: {speeds[-1]:.0f} photos per second")
        print(f"{speeds[1] / speeds[0]:.1f} times as fast")

        for key, least in LEAST_SCORE.items() if learning else ():
            card = train(folder, key, Path(scratch, key), budget=Budget.QUICK, device=device)
            print(key, card.test and card.test.headline)
            if not card.test or card.test.headline.value < least:
                raise click.ClickException(f"The {key} model should score at least {least}.")


def drawn(seed: int) -> Entry:
    tongue, file = draw_tongue(seed, 768, 576), io.BytesIO()
    Image.fromarray(tongue.pixels).save(file, "JPEG", quality=92)
    labels = {"mask": Mask.from_array(tongue.mask), "boxes": tongue.fissures}
    split = Split.TRAIN if seed % 5 else Split.TEST
    return Entry(str(seed), ".jpg", file.getvalue(), str(seed), split, labels=labels)


def glossa_loop(examples: Sequence[Example], steps: int, batch: int, device: str) -> None:
    # Both looks are at full size, so that the two loops do the same arithmetic.
    lessons = MaskLessons(len(examples), SIDE, SIDE, 1.25, True, device)
    for index, example in enumerate(examples):
        lessons.add(index, example)
    network = Segmenter().to(device)
    optimize(network, partial(lessons.loss, network), Schedule(steps, batch, 2e-3, 5e-4), Silent())


class Files(Dataset[tuple[Tensor, Tensor]]):
    def __init__(self, examples: Sequence[Example]) -> None:
        self.examples = examples
        self.augment = v2.Compose(
            [
                v2.RandomResizedCrop(SIDE, scale=(0.4, 1)),
                v2.RandomRotation(12),
                v2.RandomHorizontalFlip(),
                v2.ColorJitter(0.4, 0.3, 0.4),
            ]
        )

    def __len__(self) -> int:
        return len(self.examples)

    def __getitem__(self, index: int) -> tuple[Tensor, Tensor]:
        example = self.examples[index]
        photo = torch.from_numpy(example.sample.pixels()).permute(2, 0, 1)
        mask = tv_tensors.Mask(example.label_as(Mask).to_array()[None], dtype=torch.uint8)
        photo, mask = self.augment(tv_tensors.Image(photo), mask)
        return photo / 255, mask.float()


def plain_loop(examples: Sequence[Example], steps: int, batch: int, device: str) -> None:
    network = Segmenter().to(device)
    optimizer = torch.optim.AdamW(network.parameters(), 5e-4)
    files = Files(examples)
    sampler = RandomSampler(files, num_samples=steps * batch)
    workers = min(8, os.cpu_count() or 1)
    for photos, masks in DataLoader(files, batch, sampler=sampler, num_workers=workers):
        loss = mask_loss(network(photos.to(device)), functional.avg_pool2d(masks.to(device), 2))
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
    loss.item()


if __name__ == "__main__":
    main()
