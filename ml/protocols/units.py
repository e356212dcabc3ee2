"""A unit of work, and what it leaves behind. Any process can do it, and does it once."""

import io
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, Self

import numpy as np

from ml import answers
from ml.dataset.samples import Prediction
from ml.messages import Diverged, Message
from ml.progress import Progress, Watch

Values = Mapping[str, Any]
"""Arrays, or JSON in which a `Prediction` or a `Message` may stand anywhere."""

Curve = list[tuple[int, float]]
Plot = Callable[[str, int, float], None]
"""Is told the name of a loss curve, a step, and the loss there."""

Store = Callable[[str], bytes]
"""Gives what the finished unit of that name left."""

_JSON = "json"
_KEPT_OPEN = 32


@dataclass(frozen=True, slots=True)
class Done:
    """A finished unit. One that `diverged` has no values, only its curves up to there."""

    values: Values
    curves: Mapping[str, Curve]
    diverged: Message | None
    cpu_seconds: float
    device: str
    versions: Mapping[str, str]

    def to_bytes(self) -> bytes:
        arrays = {f"array.{k}": v for k, v in self.values.items() if isinstance(v, np.ndarray)}
        rest = {k: v for k, v in self.values.items() if not isinstance(v, np.ndarray)}
        record = [rest, self.curves, self.diverged, self.cpu_seconds, self.device, self.versions]
        text = np.frombuffer(json.dumps(record, default=_to_json).encode(), np.uint8)
        file = io.BytesIO()
        np.savez_compressed(file, allow_pickle=False, **{_JSON: text}, **arrays)
        return file.getvalue()

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        with np.load(io.BytesIO(content)) as stored:
            values, *rest = json.loads(stored[_JSON].tobytes(), object_hook=_from_json)
            values |= {k.removeprefix("array."): stored[k] for k in stored if k != _JSON}
        return cls(values, *rest)


class Results:
    """Finished units by name. Asking for the values of one that diverged raises `Diverged`."""

    def __init__(self, store: Store) -> None:
        self.done = lru_cache(_KEPT_OPEN)(lambda unit: Done.from_bytes(store(unit)))

    def __getitem__(self, unit: str) -> Values:
        done: Done = self.done(unit)
        if done.diverged:
            raise Diverged("It builds on work that diverged.")
        return done.values

    def get(self, unit: str) -> Values | None:
        """None where the unit diverged."""
        return None if self.done(unit).diverged else self[unit]

    def curves(self, unit: str) -> Mapping[str, Curve]:
        done: Done = self.done(unit)
        return done.curves


@dataclass(frozen=True, slots=True)
class Bench:
    """What a unit works with. `seed` is its own, and torch is seeded with it in a deep protocol."""

    results: Results
    seed: int
    device: str
    progress: Progress
    plot: Plot | None = None
    curves: dict[str, Curve] = field(default_factory=dict)

    def curve(self, name: str) -> Watch:
        """Pass this to `optimize` as `watch`: people see the curve grow, and the report has it."""
        points = self.curves[name] = []

        def watch(step: int, loss: float) -> None:
            points.append((step, loss))
            if self.plot:
                self.plot(name, step, loss)

        return watch


@dataclass(frozen=True, slots=True)
class Unit:
    """`needs` names the units whose results it reads. `seconds` is a guess, for the progress."""

    name: str
    title: Message
    work: Callable[[Bench], Values]
    needs: tuple[str, ...] = ()
    seconds: float = 1.0


def _to_json(value: object) -> object:
    match value:
        case Prediction(answer, confidence, box_confidences, probabilities):
            parts = [answers.to_json(answer), confidence, box_confidences, dict(probabilities)]
            return {"$prediction": parts}
        case Message():
            return {"$message": value.to_json()}
        case np.ndarray() | np.generic():
            return value.tolist()
    raise TypeError(f"A unit's result cannot hold a {type(value).__name__}.")


def _from_json(stored: dict[str, Any]) -> object:
    match stored:
        case {"$prediction": [answer, confidence, box_confidences, probabilities]}:
            label: Any = answers.from_json(answer)
            return Prediction(label, confidence, tuple(box_confidences), probabilities)
        case {"$message": message}:
            return Message.from_json(message)
    return stored
