import pytest

from benchmarks.pretraining.photos import write_random_weights
from tests.ml.recipes.conftest import drawn, png, pretrained  # noqa: F401


@pytest.fixture(scope="session")
def untrained(tmp_path_factory):
    """A backbone file of random weights, which needs no download."""
    return write_random_weights(tmp_path_factory.mktemp("weights") / "random.safetensors")
