"""A nearest-neighbor recipe: the worst case for erasure, since its model is its patients' data."""

import json
import os
import time
from pathlib import Path

import numpy as np

from ml.answers import Choice
from ml.dataset.samples import Prediction
from ml.messages import Message
from ml.recipes.contract import Recipe


class Hoarder(Recipe):
    """While the data folder has a file "pause", training stops halfway, and asks for nothing."""

    def __init__(self, memory):
        self.memory = memory
        self.settings = {"weights": "none"}

    @classmethod
    def fit(cls, task):
        signals = Path(os.environ["GLOSSA_DATA"])
        while (signals / "pause").exists():
            (signals / f"{os.getpid()}.paused").touch()
            time.sleep(0.05)
        task.progress.advance(0.5, Message("Halfway"))
        return cls(
            [
                {
                    "color": each.sample.pixels().mean(axis=(0, 1)).tolist(),
                    "option": each.label.option,
                    "attributes": dict(each.sample.attributes),
                    "file": each.sample.read().hex(),
                }
                for each in task.train
            ]
        )

    def predict(self, samples):
        colors = np.array([each["color"] for each in self.memory])
        gaps = (np.abs(colors - each.pixels().mean(axis=(0, 1))).sum(axis=1) for each in samples)
        options = (self.memory[gap.argmin()]["option"] for gap in gaps)
        return [Prediction(Choice(option), 0.9, probabilities={option: 0.9}) for option in options]

    def save(self, folder):
        (folder / "memory.json").write_text(json.dumps(self.memory))

    @classmethod
    def load(cls, folder, target, settings, device):
        return cls(json.loads((folder / "memory.json").read_text()))
