"""Public photo sets as dataset folders. Each photo is its own patient."""

import tomllib
from collections import defaultdict
from pathlib import Path

import numpy as np

from ml.answers import Answer, Box, Boxes, Choice, Kind, Mask
from ml.dataset.manifest import Manifest, Split, Target
from ml.dataset.tables import read_table
from ml.dataset.write import BOX_COLUMNS, Entry, write_dataset
from ml.imaging.masks import decode_mask

SHARES = {Split.TRAIN: 13, Split.VALIDATION: 3, Split.TEST: 4}
MASK = Target("mask", Kind.MASK)


def write_public_set(
    source: Path, key: str, out: Path, seed: int, *, masks: bool = True, most: int | None = None
) -> Path:
    """The photos that have a label for `key`, split 65/15/20, with `most` training photos."""
    target, labels = _labels(source, key)
    photos = {path.stem: path for path in (source / "photos").iterdir()}
    names = np.random.default_rng(seed).permutation(sorted(labels or photos)).tolist()
    block = [split for split, share in SHARES.items() for _ in range(share)]
    splits = {name: block[index % len(block)] for index, name in enumerate(names)}
    if most is not None:
        for name in [name for name in names if splits[name] is Split.TRAIN][most:]:
            del splits[name]

    def entry(name: str) -> Entry:
        answers = {key: labels[name]} if labels else {}
        if masks:
            inside = decode_mask((source / "masks" / f"{name}.png").read_bytes())
            answers[MASK.key] = Mask.from_array(inside)
        photo = photos[name]
        return Entry(name, photo.suffix, photo.read_bytes(), name, splits[name], labels=answers)

    manifest = Manifest(source.name, f"{source.name}-{seed}", tuple(dict.fromkeys([MASK, target])))
    write_dataset(out, manifest, map(entry, splits))
    return out


def _labels(source: Path, key: str) -> tuple[Target, dict[str, Answer]]:
    if key == MASK.key:
        return MASK, {}
    question = tomllib.loads((source / "study.toml").read_text("utf-8"))["questions"][key]
    options, ordered = tuple(question.get("options", ())), question.get("ordered", False)
    target = Target(key, Kind(question["kind"]), options, ordered, MASK.key)
    if target.kind is Kind.CHOICE:
        rows = read_table(source / "labels.csv")
        return target, {row["photo"]: Choice(row[key]) for row in rows if row[key]}
    drawn: dict[str, list[Box]] = defaultdict(list)
    for row in read_table(source / "fissure-boxes.csv"):
        drawn[row["photo"]] += [Box(*(float(row[c]) for c in BOX_COLUMNS))] if row["x"] else []
    return target, {photo: Boxes(tuple(boxes)) for photo, boxes in drawn.items()}
