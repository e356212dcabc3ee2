"""Three model-labelled passes over 48 real photos, imported as readings."""

import csv
import shutil
from collections import Counter, defaultdict
from itertools import combinations

import krippendorff
import numpy as np
import pytest
from click.testing import CliRunner
from sklearn.metrics import cohen_kappa_score, confusion_matrix

from server.cli.main import glossa
from tests.server.clinic import Clinic

READERS = ["model-a", "model-b", "model-c"]


def rows_of(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def test_the_dashboard_agrees_with_other_libraries_on_the_same_files(db, shared, tmp_path):
    source = shared / "tonguexpert"
    colors, boxes = source / "three-readers-colors.csv", source / "three-readers-boxes.csv"
    for name in {row["photo"] for row in rows_of(colors)}:
        shutil.copy(next((source / "photos").glob(f"{name}.*")), tmp_path)
    clinic = Clinic(file=(source / "study.toml").read_text(encoding="utf-8"))
    for arguments in (
        ["photos", "pilot", tmp_path, "--consent", "label", "--consent-ref", "public data"],
        ["labels", "pilot", colors],
        ["labels", "pilot", boxes, "--question", "fissures"],
    ):
        result = CliRunner().invoke(glossa, ["import", *map(str, arguments)])
        assert result.exit_code == 0, result.output
    lead = clinic.person("lead", "lead")
    check_choice(lead, rows_of(colors), "body_color", ["light", "regular", "dark"])
    check_choice(lead, rows_of(colors), "coating_color", ["white", "light_yellow", "yellow"])
    check_boxes(lead, rows_of(boxes))


def check_choice(lead, rows, question, options):
    rows = sorted(rows, key=lambda row: row["photo"])
    said = {
        r: [options.index(row[question]) for row in rows if row["reader"] == r] for r in READERS
    }
    found = lead.get(f"questions/{question}/agreement")
    assert (found["overall"]["photos"], found["basis"]["readings"]) == (48, 144)
    for name, level in ("krippendorff_alpha", "nominal"), ("ordinal_alpha", "ordinal"):
        expected = krippendorff.alpha(list(said.values()), level_of_measurement=level)
        assert found["overall"]["figures"][name]["value"] == pytest.approx(expected)
    for pair, (a, b) in zip(found["pairs"], combinations(READERS, 2), strict=True):
        for name, weights in ("cohen_kappa", None), ("linear_kappa", "linear"):
            expected = cohen_kappa_score(said[a], said[b], labels=range(3), weights=weights)
            assert pair["figures"][name]["value"] == pytest.approx(expected)

    finals, votes = np.array(
        [Counter(three).most_common()[0] for three in zip(*said.values(), strict=True)]
    ).T
    for reader in lead.get(f"questions/{question}/agreement/readers")["readers"]:
        given = np.array(said[reader["name"]])
        expected = confusion_matrix(finals[votes > 1], given[votes > 1], labels=range(3))
        assert reader["confusion"]["counts"] == expected.tolist()
    (progress,) = (one for one in lead.get("progress") if one["question"] == question)
    assert (progress["statuses"]["final"], progress["readings_saved"]) == ((votes > 1).sum(), 0)


def check_boxes(lead, rows):
    """No pass draws more than one box on a photo, so IoU can be counted in pixels."""
    drawn = defaultdict(dict)
    for row in rows:
        assert row["reader"] not in drawn[row["photo"]]
        x, y, width, height = (int(row[name] or 0) for name in ("x", "y", "width", "height"))
        drawn[row["photo"]][row["reader"]] = (slice(y, y + height), slice(x, x + width))
    ious = []
    for readings in drawn.values():
        for pair in combinations(readings.values(), 2):
            cover = np.zeros((1000, 1000), np.uint8)
            for box in pair:
                cover[box] += 1
            ious.append((cover == 2).sum() / (cover > 0).sum() if cover.any() else 1)
    figures = lead.get("questions/fissures/agreement")["overall"]["figures"]
    assert figures["iou"]["value"] == pytest.approx(np.mean(ious))
    assert figures["percent_agreement"]["value"] == pytest.approx(np.mean(np.array(ious) >= 0.5))
