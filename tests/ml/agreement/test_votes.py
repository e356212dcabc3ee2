import numpy as np
import pytest

from ml.agreement.ratings import Ratings
from ml.agreement.votes import dawid_skene, majority


def accuracy(raters, name, method):
    ratings, truth = Ratings.from_rows(raters(name)), dict(raters(f"{name}-truth"))
    answers = np.array(ratings.options)[method(ratings).argmax(axis=1)]
    return np.mean(answers == [truth[item] for item in ratings.items])


def test_majority_gives_the_published_accuracy_on_bluebirds(raters):
    assert accuracy(raters, "bluebird", majority) == pytest.approx(0.759, abs=5e-4)


@pytest.mark.parametrize(("name", "crowd_kit"), [("bluebird", 0.889), ("rte", 0.927)])
def test_dawid_skene_is_as_accurate_as_crowd_kit(raters, name, crowd_kit):
    assert accuracy(raters, name, lambda r: dawid_skene(r).probabilities) >= crowd_kit - 0.005


def test_dawid_skene_recovers_known_error_rates_from_repeated_readings():
    random = np.random.default_rng(0)
    rates = {"x": [[0.9, 0.1], [0.3, 0.7]], "y": [[0.6, 0.4], [0.05, 0.95]]}
    rows = [
        (str(item), reader, "ab"[int(random.random() < rates[reader][true][1])])
        for item, true in enumerate(random.choice(2, 5000, p=[0.7, 0.3]))
        for reader in "xxxy"
    ]
    fit = dawid_skene(Ratings.from_rows(rows))
    assert fit.prevalence == pytest.approx([0.7, 0.3], abs=0.03)
    assert fit.error_rates == pytest.approx(np.array(list(rates.values())), abs=0.03)


def read_until_two_agree(seed, photos=30, options=5):
    """Three readers, right 70% to 90% of the time and else one option off. Gives the truth too."""
    random = np.random.default_rng(seed)
    rows, truth = [], random.choice(options, photos)
    for item, true in enumerate(truth):
        neighbors = [option for option in range(options) if abs(option - true) == 1]
        said = []
        for reader in random.permutation(3):
            is_right = random.random() < (0.9, 0.8, 0.7)[reader]
            said.append(true if is_right else random.choice(neighbors))
            rows.append((str(item), str(reader), str(said[-1])))
            if len(set(said)) < len(said):
                break
    return Ratings.from_rows(rows, list(map(str, range(options)))), truth


def test_in_a_small_study_dawid_skene_sides_with_unanimous_readers():
    for seed in range(20):
        ratings, _ = read_until_two_agree(seed)
        unanimous = majority(ratings) == 1
        assert dawid_skene(ratings).probabilities[unanimous].min() > 0.5


def test_in_small_studies_dawid_skene_is_right_as_often_as_the_majority():
    fitted = voted = 0
    for ratings, truth in map(read_until_two_agree, range(40)):
        fitted += np.sum(dawid_skene(ratings).probabilities.argmax(axis=1) == truth)
        voted += np.sum(majority(ratings).argmax(axis=1) == truth)
    assert fitted >= voted


def test_a_reader_has_one_vote_however_often_they_read():
    ratings = Ratings.from_rows(map(tuple, ["1xa", "1xa", "1xa", "1yb", "1zb"]))
    assert majority(ratings)[0] == pytest.approx([1 / 3, 2 / 3])
