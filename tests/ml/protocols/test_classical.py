"""The three classical protocols from a dataset folder to their reports, on drawn tongues."""

import json
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from ml.answers import Choice, Kind, Mask
from ml.dataset.manifest import Manifest, Split, Target
from ml.dataset.write import Entry, write_dataset
from ml.imaging.encode import encode_jpeg
from ml.imaging.synthetic import draw_tongue
from ml.messages import Refusal
from ml.progress import Silent
from ml.protocols import report
from ml.protocols.outcome import Outcome
from ml.protocols.run import Request, Run
from ml.protocols.table import find_protocol
from ml.recipes.contract import Budget
from ml.reports.document import Table
from tests.ml.protocols.toys import without_default

REDS = ("light_red", "red", "dark_red")
SIZE = (200, 150)
COATING = Target("coating_mask", Kind.MASK, within="tongue_mask")
NUMBERS = ("age", "bmi", "fasting_glucose")


@cache
def patients():
    """Ten train and two test patients of each red. Those with dark red tongues have diabetes."""
    entries, counts, seed = [], dict.fromkeys(REDS, 0), 0
    while len(entries) < 36:
        tongue = draw_tongue(seed := seed + 1, *SIZE)
        if counts.get(color := tongue.body_color, 12) < 12:
            counts[color] += 1
            ill, name = color == "dark_red", f"{len(entries):02}"
            attributes = {
                "diabetes": "yes" if ill else "no",
                "sex": ("female", "male")[seed % 2],
                "age": 30 + seed % 7,
                "bmi": 20 + seed % 5,
                "fasting_glucose": 9 if ill else 5,
            }
            labels = {"tongue_mask": Mask.from_array(tongue.mask), "body_color": Choice(color)}
            split = Split.TRAIN if counts[color] <= 10 else Split.TEST
            jpeg = encode_jpeg(tongue.pixels, max(SIZE), quality=95)
            entries.append(Entry(name, ".jpg", jpeg, name, split, "", attributes, labels))
    return tuple(entries)


@pytest.fixture
def start(tmp_path_factory):
    def begin(protocol, entries, options=REDS, use=None):
        color = Target("body_color", Kind.CHOICE, options, ordered=True, within="tongue_mask")
        questions = (Target("tongue_mask", Kind.MASK), COATING, color)
        manifest = Manifest("drawn", "0", questions, ("diabetes", "sex", *NUMBERS), NUMBERS)
        folder = tmp_path_factory.mktemp("dataset")
        write_dataset(folder, manifest, entries)
        request = Request(without_default(find_protocol(protocol)), use or {}, Budget.QUICK)
        return Run(folder, request)

    return begin


@pytest.fixture
def run(start):
    def finish(*arguments, **options):
        work, store = start(*arguments, **options), {}
        for name, unit in work.units.items():
            needed = {need: store[need] for need in unit.needs}
            store[name] = work.perform(unit, needed.__getitem__, "cpu", Silent()).to_bytes()
        return Outcome(work, store.__getitem__)

    return finish


def accuracies(outcome):
    return {arm.key: arm.metrics["accuracy"].value for arm in outcome.findings.arms}


def tables(outcome):
    parts = report.compose(outcome).parts
    return {part.key: part.rows for part in parts if isinstance(part, Table)}


def relabeled(entry, **labels):
    return replace(entry, labels=entry.labels | labels)


def lettered(letters):
    """The reds, from light to dark, under names that tell nothing."""
    names = {Choice(red): Choice(letter) for red, letter in zip(REDS, letters, strict=True)}
    return [relabeled(e, body_color=names[e.labels["body_color"]]) for e in patients()]


def test_color_kmeans_finds_three_reds_though_the_options_run_from_dark_to_light(run):
    outcome = run("color-kmeans", lettered("cba"), options=tuple("abc"))
    assert len(accuracies(outcome)) == 10
    assert accuracies(outcome)["identifiers-linear"] == outcome.final.metrics["accuracy"].value == 1
    assert outcome.roles == {"light_red": "c", "red": "b", "deep_red": "a"}
    assert [row[1].n for row in tables(outcome)["stage-2"]] == [20] * 4


def test_color_kmeans_asks_which_end_is_light_red_where_the_folds_differ(start):
    work = start("color-kmeans", lettered("abc"), options=tuple("abc"))
    measures = work.perform(work.units["measures-1"], None, "cpu", Silent())
    scored, examples = work.cohort.folds[0].scored, work.cohort.development
    light = next(row for row in scored if examples[row].label == Choice("a"))
    # Dark enough to make its class the darkest on average, in all folds but the first.
    measures.values["identifiers"][light, 0] = -10_000
    with pytest.raises(Refusal, match=r"folds differ.*--use light_red=a\|c"):
        work.perform(work.units["identifiers-1"], lambda _: measures.to_bytes(), "cpu", Silent())


def test_diabetes_reports_each_gap_for_its_photo_and_never_looks_at_glucose(run):
    first, second, third, *rest = patients()
    lacking = replace(first, attributes={**first.attributes, "bmi": None})
    bare = relabeled(second, coating_mask=Mask.from_array(np.zeros(SIZE[::-1], bool)))
    covered = relabeled(third, coating_mask=third.labels["tongue_mask"])
    outcome = run("diabetes", [lacking, bare, covered, *rest])

    found = accuracies(outcome)
    assert found["genetic-reduced"] == 1 > found["without-photo"]
    rows = tables(outcome)
    assert [row[1] for row in rows["search"][1:]] == [29, 29, 3]
    assert rows["what-the-photo-adds"][0][3].value == pytest.approx(1 - found["without-photo"])
    remarks = " ".join(
        str(each.caption) for each in outcome.findings.sections[0].parts[-2].pictures
    )
    for remark in ("00: No bmi", "01: No coating", "02: Left out. The coating covers"):
        assert f"Photo {remark}" in remarks

    summary = json.loads(json.dumps(outcome.summary(), allow_nan=False))
    assert summary["patients"] == 35
    (left_out,) = summary["left_out"]
    assert "covers the whole tongue" in left_out["reason"]
    assert all("02" not in {each.sample.photo for each in arm.examples} for arm in outcome.arms)


def test_lip_color_compares_twenty_methods_and_ranks_every_feature(run):
    outcome = run("lip-color", patients())
    rows = tables(outcome)
    assert len(accuracies(outcome)) == 20
    assert accuracies(outcome)["svm-svm-rfe"] > 0.9
    assert (len(rows["ranking"]), len(rows["p-values"])) == (84, 10)
    assert all(0 <= p <= 1 for row in rows["p-values"] for p in row[1:])
    assert sum(row[3] for row in rows["wins"]) == 0


def test_shuffled_labels_score_at_chance_from_photo_to_report(run):
    labels, scores = [entry.labels["body_color"] for entry in patients()], []
    for seed in range(3):
        shuffled = zip(patients(), np.random.default_rng(seed).permutation(labels), strict=True)
        entries = [relabeled(entry, body_color=label) for entry, label in shuffled]
        scores += [arm.ratings.mean() for arm in run("lip-color", entries).findings.arms]
    assert np.mean(scores) == pytest.approx(1 / 3, abs=0.1)


def test_a_class_that_cannot_be_measured_stops_the_run_with_the_cause(run):
    entries = [
        relabeled(e, coating_mask=e.labels["tongue_mask"])
        if e.attributes["diabetes"] == "yes"
        else e
        for e in patients()
    ]
    with pytest.raises(Refusal, match=r"12 photos cannot be used.*covers the whole tongue"):
        run("diabetes", entries)
