import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from ml.selection.order import Need, choose

NOTHING = np.zeros((0, 2))
CORNERS = np.array([[0, 0], [0, 9], [9, 0], [9, 9]], float)


def need(points, uncertainty=None, taken=NOTHING, photos=None):
    doubt = np.full(len(points), np.nan) if uncertainty is None else np.asarray(uncertainty, float)
    return Need(photos or list(range(len(points))), points, doubt, taken)


def first(count, *needs):
    return choose(needs, count, np.random.default_rng(0))


def test_first_batch_takes_one_of_each_look_however_common_one_of_them_is():
    look = np.repeat([0, 1, 2, 3], [70, 10, 10, 10])
    assert sorted(look[first(4, need(CORNERS[look]))]) == [0, 1, 2, 3]


def test_a_lone_outlier_waits_for_the_looks_that_many_photos_share():
    look = np.repeat([0, 1, 2], [1, 5, 5])
    assert look[first(3, need(CORNERS[look]))][-1] == 0


def test_looks_that_have_been_read_go_last():
    look = np.repeat([0, 1], [50, 3])
    assert look[first(1, need(CORNERS[look], taken=CORNERS[:1]))] == 1


def test_uncertain_photos_go_first_but_not_their_copies():
    look = np.array([0, 0, 0, 1, 2])
    chosen = first(3, need(CORNERS[look], [0.9, 0.9, 0.9, 0.2, 0.6]))
    assert look[chosen].tolist() == [0, 2, 1]


def test_questions_share_the_head_whatever_the_scale_of_their_uncertainty():
    apart = 9.0 * np.arange(80).reshape(40, 2)
    mask, color = np.linspace(0.02, 0.01, 40), np.linspace(0.1, 0.9, 40)
    assert sorted(first(8, need(apart, mask), need(apart, color))) == [0, 1, 2, 3, 36, 37, 38, 39]


def test_one_place_in_ten_goes_to_chance():
    apart = 9.0 * np.arange(4000).reshape(2000, 2)
    chosen = np.array(first(100, need(apart, np.linspace(1, 0, 2000))))
    assert np.median(chosen[9::10]) > 300
    assert np.delete(chosen, np.s_[9::10]).max() < 100


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.lists(st.sets(st.integers(0, 25), min_size=1), max_size=3), st.integers(0, 30))
def test_each_open_photo_is_chosen_at_most_once_until_all_are(open_for, count):
    needs = [need(np.zeros((len(photos), 2)), photos=sorted(photos)) for photos in open_for]
    chosen, everything = first(count, *needs), set().union(*open_for)
    assert len(chosen) == len(set(chosen) & everything) == min(count, len(everything))
