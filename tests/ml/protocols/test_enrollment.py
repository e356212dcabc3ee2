import pytest

from ml.answers import Choice, Mask
from ml.dataset.manifest import Split
from ml.messages import Refusal
from ml.protocols.run import Request, Run
from tests.ml.protocols.studies import square, write_squares
from tests.ml.protocols.toys import TOY


def start(folder, entries, **use):
    return Run(write_squares(folder, entries), Request(TOY, use))


def with_few_purple(kept):
    every = [square(number) for number in range(96)]
    purple = [e for e in every if e.labels["color"] == Choice("purple") and e.split != Split.TEST]
    return [each for each in every if each not in purple[2 * kept :]]


def test_no_test_patient_is_in_any_fold(tmp_path):
    cohort = start(tmp_path, None).cohort
    tested = {f"p{patient}" for patient in range(3, 48, 4)}
    assert {each.sample.patient for each in cohort.test} == tested
    assert not tested & {each.sample.patient for each in cohort.development}


def test_patients_with_look_alike_photos_share_a_fold(tmp_path):
    entries = [square(number, group="twins" if number < 40 else "") for number in range(96)]
    cohort = start(tmp_path, entries).cohort
    twins = {index for index, each in enumerate(cohort.development) if each.sample.group}
    assert sorted(len(twins & set(fold.scored)) for fold in cohort.folds) == [0, 0, 30]


def test_a_class_with_fewer_patients_than_folds_is_refused_with_a_way_out(tmp_path):
    with pytest.raises(Refusal, match=r'"purple": 2. The folds need 3.*--use options=pale,red'):
        start(tmp_path, with_few_purple(2))
    run = start(tmp_path, with_few_purple(2), options="pale,red")
    (left_out,) = run.enrollment.left_out
    assert (str(left_out.reason), left_out.patients) == ('The option "purple" takes no part', 6)


def test_an_option_that_only_test_patients_show_is_left_out_and_said_so(tmp_path):
    run = start(tmp_path, with_few_purple(0))
    assert run.cohort.target.options == ("pale", "red")
    assert Choice("purple") not in [each.label for each in run.cohort.test]
    assert "purple" in str(run.enrollment.notes[0])


def test_each_photo_and_patient_left_out_is_counted_once(tmp_path):
    tiny = {"color": Choice("pale"), "mask": Mask(32, 24, (0, 3, 765))}
    lacking = [square(0, labels={}), square(1, labels=tiny), square(2, labels={})]
    run = start(tmp_path, [*lacking, *map(square, range(3, 96))])
    assert [(str(each.reason), each.patients, each.photos) for each in run.enrollment.left_out] == [
        ('No final label for "color"', 0, 2),
        ("The mask is empty or tiny", 1, 1),
    ]


def test_empty_masks_that_leave_a_class_short_are_named_and_the_class_is_not(tmp_path):
    emptied = {"color": Choice("purple"), "mask": Mask(32, 24, (768,))}
    entries = [square(n, labels=emptied) if n // 2 % 3 == 2 else square(n) for n in range(6, 96)]
    with pytest.raises(Refusal, match=r"30 photos cannot be used.*empty or tiny") as caught:
        start(tmp_path, [square(4), *entries])
    assert "purple" not in str(caught.value)


def test_a_study_with_no_labels_is_told_why_nothing_can_be_used(tmp_path):
    with pytest.raises(Refusal, match='with 9 photos: No final label for "color"'):
        start(tmp_path, [square(number, labels={}) for number in range(9)])


def test_too_few_test_patients_are_not_scored(tmp_path):
    run = start(tmp_path, map(square, range(32)))
    assert not run.cohort.test
    assert "there are 4" in str(run.enrollment.notes[0])
