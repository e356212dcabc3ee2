"""Read a dataset folder as samples and examples."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

from ml.answers import Box, Boxes, Choice, Kind, Mask
from ml.dataset.manifest import Manifest, Split, Target
from ml.dataset.samples import Example, Label, Sample, Shelf
from ml.dataset.tables import read_table
from ml.dataset.write import BOX_COLUMNS
from ml.messages import Refusal

MOST_ATTRIBUTE_VALUES = 20


class Dataset:
    def __init__(self, folder: Path, shelf: Shelf | None = None) -> None:
        if not (folder / "manifest.json").is_file():
            raise Refusal(
                "{folder} is not a dataset: it has no manifest.json. "
                "Make one with: glossa export STUDY --format folder",
                folder=str(folder),
            )
        self.folder = folder
        self._shelf = shelf
        self.manifest = Manifest.from_json(json.loads((folder / "manifest.json").read_bytes()))
        self._questions = {question.key: question for question in self.manifest.questions}
        rows = read_table(folder / "patients.csv")
        # An export marks those who do not consent to training, or are not eligible.
        self._rows = {row["photo"]: row for row in rows if not row.get("not_for_training")}
        self._files = {path.stem: path for path in folder.glob("photos/*")}
        extras = folder / "photos.json"
        self._extras = json.loads(extras.read_bytes()) if extras.is_file() else {}

    def target(self, key: str) -> Target:
        """The question of that key, or else the patient attribute, as a choice."""
        if key in self._questions:
            return self._questions[key]
        if key not in self.manifest.attributes:
            raise Refusal(
                'The dataset has no question or attribute "{key}". Choose one of: {keys}.',
                key=key,
                keys=", ".join([*self._questions, *self.manifest.attributes]),
            )
        options = self.values(key)
        if len(options) > MOST_ATTRIBUTE_VALUES:
            raise Refusal(
                'The attribute "{key}" has {count} different values, and a model chooses among '
                "{most} at most. Group the values in a new attribute, and train on that.",
                key=key,
                count=len(options),
                most=MOST_ATTRIBUTE_VALUES,
            )
        masks = (name for name, question in self._questions.items() if question.kind is Kind.MASK)
        return Target(key, Kind.CHOICE, tuple(options), within=next(masks, None))

    def values(self, attribute: str) -> list[str]:
        return sorted({row[attribute] for row in self._rows.values()} - {""})

    def samples(self, *splits: Split, within: str | None = None) -> list[Sample]:
        """Every photo of those splits, labeled or not."""
        return [self._sample(photo, within) for photo in self._photos(splits)]

    def examples(self, target: Target, *splits: Split, site: str | None = None) -> list[Example]:
        """The photos of those splits that have a label for the target."""
        label_of = self.labels(target)
        return [
            Example(self._sample(photo, target.within, hidden=target.key), label)
            for photo in self._photos(splits)
            if site in (None, self._rows[photo]["site"]) and (label := label_of(photo)) is not None
        ]

    def _photos(self, splits: tuple[Split, ...]) -> Iterator[str]:
        return (photo for photo, row in self._rows.items() if row["split"] in splits)

    def _sample(self, photo: str, within: str | None, hidden: str = "") -> Sample:
        if photo not in self._files:
            raise Refusal(
                "patients.csv lists the photo {photo}, which is not in photos/. "
                "Export the dataset again.",
                photo=photo,
            )
        row = self._rows[photo]
        attributes: dict[str, str | float] = {
            name: float(row[name]) if name in self.manifest.numeric else row[name]
            for name in self.manifest.attributes
            if row[name] and name != hidden
        }
        mask = self._mask(within, photo) if within else None
        extra = self._extras.get(photo, {})
        return Sample(
            photo,
            self._files[photo].read_bytes,
            row["patient"],
            mask,
            attributes,
            self._shelf,
            row["site"],
            tuple(extra.get("correction") or ()) or None,
            extra.get("group", ""),
        )

    def labels(self, target: Target) -> Callable[[str], Label | None]:
        """Looks up a photo's label by its id."""
        match target.kind:
            case Kind.MASK:
                return partial(self._mask, target.key)
            case Kind.BOXES:
                return self._boxes(target.key).get
            case Kind.CHOICE:
                return self._choices(target.key).get

    def _mask(self, key: str, photo: str) -> Mask | None:
        """A final mask is taken as it is, even where an import would doubt it for inverted."""
        from PIL import Image

        if not (path := self.folder / "masks" / key / f"{photo}.png").is_file():
            return None
        with Image.open(path) as picture:
            return Mask.from_array(np.asarray(picture.convert("L")) > 0)

    def _boxes(self, key: str) -> dict[str, Boxes]:
        drawn: dict[str, list[Box]] = defaultdict(list)
        for row in read_table(self.folder / "boxes.csv"):
            if row["question"] == key:
                boxes = drawn[row["photo"]]
                if row["x"]:
                    boxes.append(Box(*(float(row[column]) for column in BOX_COLUMNS)))
        return {photo: Boxes(tuple(boxes)) for photo, boxes in drawn.items()}

    def _choices(self, key: str) -> dict[str, Choice]:
        asked = key in self._questions
        rows = read_table(self.folder / "labels.csv") if asked else self._rows.values()
        return {row["photo"]: Choice(row[key]) for row in rows if row.get(key)}
