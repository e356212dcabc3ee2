"""A small study of drawn tongues."""

import io
from functools import cache

import pytest
from PIL import Image

from ml.answers import Choice, Kind, Mask
from ml.dataset.manifest import Manifest, Split, Target
from ml.dataset.write import Entry, write_dataset
from ml.imaging.synthetic import BODY_COLORS, draw_tongue
from ml.messages import Refusal
from ml.nn.weights import CONVNEXT, DINO, RESNET_18, weights_file

QUESTIONS = (
    Target("mask", Kind.MASK),
    Target("boxes", Kind.BOXES, within="mask"),
    Target("choice", Kind.CHOICE, tuple(BODY_COLORS), within="mask"),
)


@pytest.fixture(scope="session")
def pretrained():
    try:
        return [weights_file(name) for name in (CONVNEXT, DINO, RESNET_18)]
    except Refusal as refusal:
        pytest.skip(str(refusal))


@pytest.fixture(scope="session")
def png():
    def encode(pixels):
        file = io.BytesIO()
        Image.fromarray(pixels).save(file, "PNG")
        return file.getvalue()

    return encode


@pytest.fixture(scope="session")
def drawn(tmp_path_factory, png):
    """Write a dataset with a question named for each kind. `labels` replace the true ones."""
    tongue_of = cache(lambda seed: draw_tongue(seed, 200, 150))

    def write(train, validation=0, test=0, photos_each=1, **labels):
        def entry(number, split):
            tongue = tongue_of(number)
            true = {
                "mask": Mask.from_array(tongue.mask),
                "boxes": tongue.fissures,
                "choice": Choice(tongue.body_color),
            }
            patient = f"{split}-{number // photos_each}"
            return Entry(
                str(number), ".png", png(tongue.pixels), patient, split, labels=true | labels
            )

        splits = [Split.TRAIN] * train + [Split.VALIDATION] * validation + [Split.TEST] * test
        folder = tmp_path_factory.mktemp("dataset")
        entries = (entry(number, split) for number, split in enumerate(splits))
        write_dataset(folder, Manifest("drawn", folder.name, QUESTIONS), entries)
        return folder

    return write
