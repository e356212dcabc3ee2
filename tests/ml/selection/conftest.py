import numpy as np
import pytest

from ml.answers import Kind
from ml.dataset.manifest import Target
from ml.selection.choices import ChoiceLearner


@pytest.fixture
def two_colors():
    """A learner whose photos are red where their first number is above zero."""

    def make(count, photos_each=1, margin=0.0, swapped=()):
        rng = np.random.default_rng(0)
        color = rng.normal(size=(count, 2))
        red = color[:, 0] > 0
        color[:, 0] += np.where(red, margin, -margin)
        red[list(swapped)] ^= True
        return ChoiceLearner(
            Target("color", Kind.CHOICE, ("pale", "red", "purple")),
            {"color": color, "overall": rng.normal(size=(count, 2))},
            np.where(red, "red", "pale").tolist(),
            [str(row // photos_each) for row in range(count)],
        )

    return make
