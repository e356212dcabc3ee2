"""Datasets as large as the classical papers', from TonguExpert's photos. They serve for timing.

Their labels are synthetic. Colors follow the photos' redness, with noise. The diagnoses, sexes,
ages and BMIs are those of the fatty liver table, whose people are not the ones in the photos.
Everyone is a train patient, so the folds are as large as the paper's.
"""

from pathlib import Path

import numpy as np

from benchmarks.models.public_sets import MASK
from ml.answers import Choice, Kind, Mask
from ml.dataset.manifest import Manifest, Split, Target
from ml.dataset.samples import Sample
from ml.dataset.tables import read_table
from ml.dataset.write import Entry, write_dataset
from ml.features.color import to_lab
from ml.features.vectors import PERSONAL_FEATURES
from ml.imaging.masks import decode_mask

COLORS = {
    "color-kmeans": {"light_red": 100, "red": 100, "dark_red": 100},
    "lip-color": {"pale": 12, "red": 93, "deep_red": 90, "purple": 62},
}
NOISE = 0.3


def write_paper_size(data: Path, protocol: str, out: Path) -> Path:
    photos = sorted((data / "tonguexpert" / "photos").iterdir())

    def inside(photo: Path) -> np.ndarray:
        return decode_mask((data / "tonguexpert" / "masks" / f"{photo.stem}.png").read_bytes())

    if sizes := COLORS.get(protocol):
        options, photos = tuple(sizes), photos[: sum(sizes.values())]
        labs = (to_lab(Sample.from_file(each).pixels())[inside(each)] for each in photos)
        redness = np.array([np.mean(lab[:, 1] - lab[:, 0]) for lab in labs])
        redness += np.random.default_rng(0).normal(0, NOISE * redness.std(), len(photos))
        labels = np.repeat(options, list(sizes.values()))[redness.argsort().argsort()].tolist()
        people: list[dict[str, str]] = [{} for _ in labels]
    else:
        options, people = ("no", "yes"), list(read_table(data / "tables" / "fatty-liver.csv"))
        labels = [person["fatty_liver"] for person in people]

    entries = (
        Entry(
            photo.stem,
            photo.suffix,
            photo.read_bytes(),
            photo.stem,
            Split.TRAIN,
            attributes={name: person[name] for name in PERSONAL_FEATURES if name in person},
            labels={MASK.key: Mask.from_array(inside(photo)), "target": Choice(label)},
        )
        for photo, label, person in zip(photos, labels, people, strict=False)
    )
    questions = (MASK, Target("target", Kind.CHOICE, options, within=MASK.key))
    manifest = Manifest("synthetic", protocol, questions, PERSONAL_FEATURES, ("age", "bmi"))
    write_dataset(out, manifest, entries)
    return out
