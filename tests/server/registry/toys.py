"""Recipes that train at once, for photos of one bright rectangle on a dark ground."""

import json
import os
import time
from pathlib import Path

import numpy as np

from ml.answers import Box, Boxes, Choice, Mask
from ml.dataset.samples import Prediction
from ml.messages import Message
from ml.recipes.contract import Recipe

COLORS = {"pale": (230, 200, 200), "red": (220, 60, 60), "purple": (150, 80, 190)}
# A test may put a function here, to act in the middle of training. It gets the task.
meanwhile = []


def bright(sample):
    return sample.pixels()[..., 0] > 100


class Toy(Recipe):
    def __init__(self, settings):
        self.settings = settings

    @classmethod
    def fit(cls, task):
        for act in meanwhile:
            act(task)
        task.progress.advance(0.5, Message("Halfway"))
        started = {"continued_from": "earlier"} if task.earlier else {}
        return cls({"weights": "none", "photos": len(task.train), **started, **cls.learn(task)})

    @classmethod
    def learn(cls, task):
        return {}

    def predict(self, samples):
        return [self.answer(sample) for sample in samples]

    def save(self, folder):
        (folder / "network.onnx").write_bytes(b"the same in every version")
        (folder / "settings.json").write_text(json.dumps(self.settings))

    @classmethod
    def load(cls, folder, target, settings, device):
        return cls(json.loads((folder / "settings.json").read_text()))


class Threshold(Toy):
    def answer(self, sample):
        return Prediction(Mask.from_array(bright(sample)), 0.9)


class Reddish(Toy):
    """For a red tongue on any ground."""

    def answer(self, sample):
        pixels = sample.pixels().astype(int)
        return Prediction(Mask.from_array(pixels[..., 0] - pixels[..., 1] > 80), 0.9)


class LeftHalf(Toy):
    """Finds half of each rectangle, which is a Dice of 2/3."""

    def answer(self, sample):
        inside = bright(sample)
        columns = np.flatnonzero(inside.any(axis=0))
        inside[:, columns[len(columns) // 2] :] = False
        return Prediction(Mask.from_array(inside), 0.9)


class Stalling(Threshold):
    """Says in which process it trains, and then waits to be let go."""

    @classmethod
    def learn(cls, task):
        signals = Path(os.environ["GLOSSA_DATA"])
        (signals / f"{os.getpid()}.paused").touch()
        while not (signals / "go").exists():
            time.sleep(0.02)
        return {}


class Bounds(Toy):
    def answer(self, sample):
        ys, xs = np.nonzero(bright(sample))
        if not len(xs):
            return Prediction(Boxes(()), 0.9)
        box = Box(*map(float, (xs.min(), ys.min(), np.ptp(xs) + 1, np.ptp(ys) + 1)))
        return Prediction(Boxes((box,)), 0.9, (0.8,))


class Nearest(Toy):
    @classmethod
    def learn(cls, task):
        return {"colors": {e.label.option: cls.color(e.sample).tolist() for e in task.train}}

    @staticmethod
    def color(sample):
        return sample.pixels()[bright(sample)].mean(axis=0)

    def answer(self, sample):
        colors, seen = self.settings["colors"], self.color(sample)
        best = min(colors, key=lambda option: np.abs(colors[option] - seen).sum())
        return Prediction(Choice(best), 0.75, probabilities={best: 0.75})


class AlwaysRed(Toy):
    def answer(self, sample):
        return Prediction(Choice("red"), 0.95, probabilities={"red": 0.95, "pale": 0.05})


RECIPES = {
    "mask": {"threshold": "Threshold", "left-half": "LeftHalf", "stalling": "Stalling"},
    "boxes": {"bounds": "Bounds"},
    "choice": {"nearest": "Nearest", "always-red": "AlwaysRed"},
}
