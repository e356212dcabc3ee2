"""Use a trained model on any number of photos."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Self

from ml.answers import Mask
from ml.dataset.manifest import Target
from ml.dataset.samples import Example, Prediction, Sample
from ml.evaluation.scores import Scores
from ml.evaluation.scoring import score
from ml.recipes.card import Card
from ml.recipes.contract import Recipe
from ml.recipes.table import load_recipe

BATCH = 8

Observer = Callable[[Example, Prediction], None]
"""Is shown each prediction as it is scored."""


@dataclass(frozen=True, slots=True)
class Model:
    """`within` is the mask model that stands in wherever a sample has no `within` mask."""

    target: Target
    recipe: Recipe
    within: "Model | None" = None

    @classmethod
    def load(cls, folder: Path, *, within: "Model | None" = None, device: str = "cpu") -> Self:
        card = Card.read(folder)
        recipe = load_recipe(card.target.kind, card.trace.recipe)
        return cls(
            card.target, recipe.load(folder, card.target, card.trace.settings, device), within
        )

    def predict(self, samples: Iterable[Sample]) -> Iterator[Prediction]:
        """Yield a prediction per sample, in order, with one batch in memory at a time."""
        waiting = iter(samples)
        while batch := list(islice(waiting, BATCH)):
            yield from self.recipe.predict(self.within.bound(batch) if self.within else batch)

    def score(self, examples: Sequence[Example], observe: Observer | None = None) -> Scores:
        def predictions() -> Iterator[Prediction]:
            answers = self.predict(example.sample for example in examples)
            for example, prediction in zip(examples, answers, strict=True):
                if observe:
                    observe(example, prediction)
                yield prediction

        return score(self.target, examples, predictions())

    def bound(self, samples: Sequence[Sample]) -> list[Sample]:
        """Give this model's mask to each sample that has none."""
        found = self.predict(sample for sample in samples if sample.within is None)
        masks = (each.answer for each in found if isinstance(each.answer, Mask))
        return [replace(sample, within=sample.within or next(masks)) for sample in samples]
