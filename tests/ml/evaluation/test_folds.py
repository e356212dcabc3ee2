from collections import Counter

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from ml.evaluation.folds import Folding, split_patients

photos = st.lists(st.tuples(st.integers(0, 30), st.sampled_from("abc")), min_size=1, max_size=80)


@settings(derandomize=True, max_examples=60)
@given(photos, st.integers(2, 10), st.integers(0, 5))
def test_every_photo_is_scored_once_and_never_beside_its_patient(rows, count, seed):
    patients, classes = map(np.array, zip(*rows, strict=True))
    folds = split_patients(patients, classes, Folding(count), seed)
    assert sorted(np.concatenate([fold.scored for fold in folds])) == list(range(len(rows)))
    for fold in folds:
        assert len(fold.train) + len(fold.scored) == len(rows)
        assert not set(patients[fold.train]) & set(patients[fold.scored])


def test_a_class_with_as_many_patients_as_folds_is_in_every_fold():
    classes = np.array(["rare"] * 5 + ["common"] * 43)
    for fold in split_patients(np.arange(48), classes, Folding(5, repeats=4), seed=1):
        assert Counter(classes[fold.scored])["rare"] == 1


def test_no_fold_lacks_a_class_to_learn_though_its_patients_also_show_a_rarer_one():
    patients = np.array([*range(6), 0, 0, 0, 1, 1, 1, 6, 6, *range(7, 21)])
    classes = np.array(list("a" * 6 + "b" * 8 + "c" * 14))
    for fold in split_patients(patients, classes, Folding(3, repeats=60), seed=8):
        assert set(classes[fold.train]) == set("abc")


def test_one_split_holds_out_its_share_of_each_class():
    classes = np.array(["a"] * 20 + ["b"] * 80)
    (fold,) = split_patients(np.arange(100), classes, Folding(share=0.3), seed=0)
    assert Counter(classes[fold.scored]) == {"a": 6, "b": 24}


def test_repeats_and_seeds_deal_anew_and_one_seed_deals_alike():
    def scored(seed):
        folds = split_patients(np.arange(40), np.zeros(40), Folding(2, repeats=2), seed)
        return [fold.scored.tolist() for fold in folds]

    assert scored(0) == scored(0) != scored(1)
    assert scored(0)[0] not in scored(0)[1:]
