import itertools

import pytest

from ml.answers import Mask
from ml.imaging.synthetic import draw_tongue
from tests.server.registry.conftest import command, shop  # noqa: F401

_seeds = itertools.count(10)


@pytest.fixture
def tongue(shop):  # noqa: F811
    """Adds a drawn tongue, by default with its mask as final. `photo.drawn` has the truth."""

    def add(*, masked=True, bare=False, light=None, seed=None, **options):
        drawn = draw_tongue(seed or next(_seeds), 240, 180, bare=bare)
        photo = shop.photo(pixels=light.on(drawn.pixels) if light else drawn.pixels, **options)
        photo.drawn = drawn
        if masked:
            shop.label(photo, "tongue", Mask.from_array(drawn.mask))
        return photo

    return add
