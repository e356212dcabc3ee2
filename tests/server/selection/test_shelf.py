import numpy as np

from ml import answers
from ml.dataset.samples import Sample
from server.selection.models import Features
from server.selection.shelf import StoredShelf
from tests.server.clinic import rectangle
from tests.server.registry import toys

SHELF = StoredShelf("tongue")


def fetch(photo, value, maker="net", within=None, shelf=SHELF):
    sample = Sample(str(photo.pk), bytes, within=within and answers.from_json(within))
    return shelf.fetch(sample, maker, lambda: {"color": np.float32([value])})["color"][0]


def test_features_are_made_once_for_a_maker_and_a_mask(shop):
    photo = shop.unlabeled()
    assert [fetch(photo, 1), fetch(photo, 2)] == [1, 1]
    assert fetch(photo, 3, maker="other") == 3
    assert [fetch(photo, n, within=rectangle(1, 1, 9, 9)) for n in (4, 5)] == [4, 4]
    assert fetch(photo, 6, within=rectangle(1, 1, 9, 8)) == 6
    assert Features.objects.count() == 2


def test_features_of_another_release_are_made_again(shop):
    photo = shop.unlabeled()
    fetch(photo, 1)
    Features.objects.update(release="0.0.1")
    assert fetch(photo, 2) == 2


def test_a_better_mask_makes_features_lacking(shop):
    photo = shop.unlabeled()
    fetch(photo, 1)
    assert SHELF.lacking("net", [photo.pk], can_mask=False) == []
    assert SHELF.lacking("net", [photo.pk], can_mask=True) == [photo.pk]
    shop.label(photo, "tongue", answers.from_json(rectangle(1, 1, 9, 9)))
    assert SHELF.lacking("net", [photo.pk], can_mask=False) == [photo.pk]


def test_features_are_unused_once_consent_ends_and_go_with_their_photo(shop):
    photo = shop.unlabeled()
    fetch(photo, 1)
    shop.withdraw(photo)
    assert SHELF.load("net", [photo.pk]) == {}
    photo.delete()
    assert not Features.objects.exists()


def test_training_and_proposals_are_handed_the_shelf(shop, monkeypatch):
    shelves, bright = [], toys.bright
    monkeypatch.setattr(
        toys, "bright", lambda sample: shelves.append(sample.shelf) or bright(sample)
    )
    shop.stock("tongue", "fissures")
    shop.unlabeled()
    shop.train("fissures")
    trained = len(shelves)
    shop.work("propose")
    assert 0 < trained < len(shelves)
    assert set(shelves) == {SHELF}
