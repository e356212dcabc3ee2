import csv
import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ml.answers import Box, Boxes, CannotAssess, Choice, Kind, Mask
from ml.dataset.manifest import Manifest, Split, Target
from ml.dataset.read import Dataset
from ml.dataset.tables import encode_table, read_table
from ml.dataset.write import Entry, dataset_files, write_dataset
from ml.messages import Refusal

TONGUE = Target("tongue", Kind.MASK)
FISSURES = Target("fissures", Kind.BOXES, within="tongue")
COLOR = Target("color", Kind.CHOICE, ("pale", "红"), ordered=True, within="tongue")
MANIFEST = Manifest("pilot", "f1", (TONGUE, FISSURES, COLOR), ("urine", "change"), ("change",))
RING = Mask.from_array(np.array([[0, 0, 0, 0, 0], [0, 1, 0, 1, 0], [0, 0, 0, 0, 0]], dtype=bool))
TWO_BOXES = Boxes((Box(0, 0, 2, 1), Box(1.5, 1, 2, 2)))
ENTRIES = [
    Entry(
        "1",
        ".jpg",
        b"first",
        "007",
        Split.TRAIN,
        attributes={"urine": "++", "change": -1.5},
        labels={"tongue": RING, "fissures": TWO_BOXES, "color": Choice("红")},
    ),
    Entry(
        "2",
        ".png",
        b"second",
        "=1+1",
        Split.TRAIN,
        attributes={"urine": "-"},
        labels={"fissures": Boxes(()), "color": CannotAssess("blurred")},
    ),
    Entry("3", ".jpg", b"third", "7", Split.TEST, "north", labels={"color": Choice("pale")}),
]


@pytest.fixture
def dataset(tmp_path):
    write_dataset(tmp_path, MANIFEST, ENTRIES)
    return Dataset(tmp_path)


def labels(dataset, target, *splits, **options):
    return {each.sample.photo: each.label for each in dataset.examples(target, *splits, **options)}


def rows(path):
    return list(csv.reader(path.read_text("utf-8-sig").splitlines()))


def test_labels_of_every_kind_come_back_as_they_were_written(dataset):
    assert dataset.manifest == MANIFEST
    assert labels(dataset, TONGUE, *Split) == {"1": RING}
    assert labels(dataset, FISSURES, *Split) == {"1": TWO_BOXES, "2": Boxes(())}
    assert labels(dataset, COLOR, *Split) == {"1": Choice("红"), "3": Choice("pale")}


def test_examples_are_chosen_by_split_and_site(dataset):
    assert list(labels(dataset, COLOR, Split.TRAIN)) == ["1"]
    assert list(labels(dataset, COLOR, *Split, site="north")) == ["3"]


def test_a_sample_has_its_file_patient_attributes_and_bounding_mask(dataset):
    first, second = (example.sample for example in dataset.examples(FISSURES, Split.TRAIN))
    assert (first.read(), first.patient, first.within) == (b"first", "007", RING)
    assert first.attributes == {"urine": "++", "change": -1.5}
    assert (second.patient, second.within, second.attributes) == ("=1+1", None, {"urine": "-"})


def test_formulas_are_written_as_text_and_negative_numbers_as_numbers(dataset):
    assert rows(dataset.folder / "patients.csv")[:3] == [
        ["patient", "photo", "split", "site", "urine", "change"],
        ["007", "1", "train", "", "'++", "-1.5"],
        ["'=1+1", "2", "train", "", "'-", ""],
    ]


def test_a_photo_read_as_having_no_box_is_a_row_of_empty_numbers(dataset):
    assert rows(dataset.folder / "boxes.csv")[-1] == ["2", "fissures", "", "", "", ""]


def test_an_attribute_is_a_choice_that_its_own_samples_do_not_show(dataset):
    target = dataset.target("urine")
    assert target == Target("urine", Kind.CHOICE, ("++", "-"), within="tongue")
    examples = dataset.examples(target, *Split)
    assert [example.label.option for example in examples] == ["++", "-"]
    assert [example.sample.attributes for example in examples] == [{"change": -1.5}, {}]


def test_a_measurement_with_many_values_is_refused_as_a_target(tmp_path):
    entries = (
        Entry(str(n), ".jpg", b"", str(n), Split.TRAIN, "", {"change": n}) for n in range(21)
    )
    write_dataset(tmp_path, MANIFEST, entries)
    with pytest.raises(Refusal, match="21 different values"):
        Dataset(tmp_path).target("change")


def test_an_unknown_target_is_refused_with_those_that_exist(dataset):
    with pytest.raises(Refusal, match="tongue, fissures, color, urine, change"):
        dataset.target("colour")


def test_the_writer_hands_over_a_photo_before_it_asks_for_the_next():
    entries = iter(ENTRIES)
    assert next(dataset_files(MANIFEST, entries)) == ("photos/1.jpg", b"first")
    assert next(entries).photo == "2"


def test_incomplete_and_newer_folders_are_refused(dataset):
    (dataset.folder / "photos" / "3.jpg").unlink()
    with pytest.raises(Refusal, match="photo 3, which is not in photos/"):
        Dataset(dataset.folder).samples(Split.TEST)
    (dataset.folder / "manifest.json").write_text(json.dumps({"format": 2}))
    with pytest.raises(Refusal, match="newer Glossa"):
        Dataset(dataset.folder)
    with pytest.raises(Refusal, match="is not a dataset"):
        Dataset(dataset.folder / "photos")


@settings(derandomize=True, max_examples=60)
@given(text=st.text('=+-@%|,"\n 1a舌', min_size=1))
def test_any_text_survives_a_table(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "table.csv"
    path.write_bytes(encode_table(["note"], [[text]]))
    assert list(read_table(path)) == [{"note": text}]
