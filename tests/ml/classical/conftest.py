import numpy as np
import pytest

from ml.classical.rows import Rows


@pytest.fixture(scope="session")
def blobs():
    """Rows whose first three columns tell the class, as far as `signal` lets them."""

    def draw(sizes, width=8, signal=1.5, seed=0):
        random = np.random.default_rng(seed)
        classes = random.permutation(np.repeat(range(len(sizes)), sizes))
        values = random.normal(size=(len(classes), width))
        values[:, :3] += signal * np.array([[1, 0, 0], [0, 1, 1], [-1, -1, 0], [0, 1, -1]])[classes]
        return Rows(values, classes, np.arange(len(classes)).astype(str), len(sizes))

    return draw
