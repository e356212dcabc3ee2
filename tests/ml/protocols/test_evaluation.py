import csv
import json
import re
from copy import copy
from dataclasses import replace

import pytest
from PIL import Image

from ml.dataset.provenance import Labeling, LeftOut, Provenance
from ml.estimate import Estimate
from ml.messages import Message
from ml.protocols import population, report
from ml.protocols.evaluation import evaluate
from ml.reports.edition import to_html
from tests.ml.protocols.studies import square, write_squares
from tests.ml.protocols.tiny_networks import finish, start
from tests.ml.protocols.toys import TOY, NearestColor

PROVENANCE = Provenance(
    (LeftOut(Message("No consent"), 3, 4),),
    {
        "color": Labeling(2, 3, 90, 2, 4, agreement={"gwet_ac1": Estimate(0.8, 0.7, 0.9, 45)}),
        "mask": Labeling(1, 1, 89, by_model=7),
    },
    {"color.pale": {"en": "<b>Pale {x}</b>", "zh": "淡白"}},
)


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    write_squares(folder / "data", provenance=PROVENANCE)
    return evaluate(folder / "data", TOY, folder / "out", use={"wild": "yes"}), folder / "out"


def table(out, key):
    with (out / "tables" / f"{key}.csv").open(encoding="utf-8-sig") as file:
        return list(csv.reader(file))[1:]


def test_the_summary_has_each_arm_with_its_interval_and_the_winners_test_score(finished):
    summary = json.loads((finished[1] / "report.json").read_bytes())
    nearest, trivial = (arm["metrics"]["accuracy"] for arm in summary["arms"])
    assert nearest["low"] > trivial["high"] > trivial["value"] == pytest.approx(1 / 3)
    assert (summary["winner"], nearest["n"]) == ("nearest", 36)
    assert summary["test"]["metrics"]["accuracy"]["n"] == 12


def test_an_arm_that_diverges_is_reported_and_the_others_finish(finished):
    assert table(finished[1], "diverged") == [["The wild arm", "The loss is no number."]]
    assert len(table(finished[1], "results")) == 2


def test_where_every_arm_diverges_there_is_a_report_and_no_winner(finished):
    outcome = copy(finished[0])
    outcome.findings = replace(outcome.findings, arms=[], final=None, sections=[])
    outcome.final = None
    del outcome.arms, outcome.winner
    assert outcome.summary()["winner"] is None
    assert "The loss is no number." in report.edition(outcome, report.compose(outcome)).to_html()


def test_the_patient_flow_adds_up(finished):
    assert table(finished[1], "patient-flow") == [
        ["Enrolled in the study", "51", "100"],
        ["Left out: No consent", "3", "4"],
        ["Used in the folds", "36", "72"],
        ["Used for the test", "12", "24"],
    ]


def test_subgroups_and_characteristics_count_patients_and_hold_no_free_text(finished):
    sizes = {row[0]: int(row[1]) for row in table(finished[1], "subgroups")}
    assert list(sizes.items())[2:] == [
        ("Age: Under 40", 15),
        ("Age: 40 to 59", 15),
        ("Age: 60 and over", 6),
        ("Site: north", 28),
        ("Site: south", 8),
    ]
    rows = {row[0]: row[1:] for row in table(finished[1], "characteristics")}
    assert rows["age, mean (SD)"][2] == "45.0 (14.4)"
    assert not any(name.startswith("note") for name in rows)


def test_a_subgroup_of_a_few_patients_is_counted_and_not_scored(tmp_path):
    entries = [square(number, site="west" if number < 2 else "east") for number in range(96)]
    outcome = evaluate(write_squares(tmp_path / "data", entries), TOY, tmp_path)
    (rows,) = (part.rows for part in population.subgroups(outcome, outcome.winner).parts)
    assert [str(rows[-1][0]), *rows[-1][1:]] == ["Site: west", 1, None, None]


def test_the_report_tells_of_a_models_masks_of_settings_and_of_a_picked_winner(finished):
    page = (finished[1] / "report.html").read_text("utf-8")
    assert "For 7 photos with no final mask, a model&#39;s mask stood in." in page
    assert "wild = yes" in page
    assert "Scores on the 36 patients" in page
    assert "picked on these same patients" not in page

    outcome = copy(finished[0])
    outcome.findings = replace(outcome.findings, arms=outcome.arms)
    assert "picked on these same patients" in str(report.compose(outcome).parts[0])


def test_the_page_needs_no_other_file_and_keeps_names_as_text(finished):
    page = (finished[1] / "report.html").read_text("utf-8")
    assert {source[:11] for source in re.findall(r'(?:src|href)="([^"]*)"', page)} == {
        "data:image/"
    }
    assert "&lt;b&gt;Pale {x}" in page
    assert "<b>" not in page
    assert "90 came from blind readings under the rule 2 of 3" in page


def test_figures_are_there_for_a_manuscript(finished):
    assert round(Image.open(finished[1] / "figures/loss.png").info["dpi"][0]) == 300
    assert "Loss</text>" in (finished[1] / "figures/loss.svg").read_text("utf-8")


def test_a_stored_page_speaks_the_studys_chinese_and_shows_only_allowed_pictures(finished):
    composed = report.compose(finished[0])
    page = json.loads(json.dumps(report.edition(finished[0], composed, language="zh-hans").page))
    allowed = composed.pictures[0]
    html = to_html(page, lambda photo, _: allowed.jpeg if photo == allowed.photo else None)
    assert "淡白" in html
    assert html.count("data:image/jpeg") == html.count("<figcaption>Photo ") == 1
    assert html.count('class="withheld"') == len(composed.pictures) - 1 > 0


def test_the_patient_flow_and_the_rule_are_in_the_readers_language(tmp_path):
    unlabeled = [square(number, labels={}) for number in (96, 97)]
    named = replace(PROVENANCE, names={"color": {"en": "Color", "zh": "舌色"}})
    data = write_squares(tmp_path / "data", [*map(square, range(96)), *unlabeled], provenance=named)
    outcome, _ = finish(start(TOY, data))
    catalog = {"{needed} of {seats}": "{seats} 人中 {needed} 人一致"}
    tables = replace(
        report.compose(outcome), sections=[population.patients(outcome), population.labels(outcome)]
    )
    page = report.edition(
        outcome, tables, lambda each: catalog.get(each, each), "zh-hans"
    ).to_html()
    assert "No final label for &#34;舌色&#34;" in page
    assert "3 人中 2 人一致" in page


def test_a_broken_run_resumes_without_repeating_folds_and_gives_the_same_numbers(
    finished, tmp_path, monkeypatch
):
    begun, fold = [], NearestColor.fold

    def breaking(self, which, bench):
        begun.append(which.number)
        if begun == [0, 1]:
            raise KeyboardInterrupt
        return fold(self, which, bench)

    monkeypatch.setattr(NearestColor, "fold", breaking)
    data = write_squares(tmp_path / "data", map(square, reversed(range(96))))
    with pytest.raises(KeyboardInterrupt):
        evaluate(data, TOY, tmp_path / "out")
    resumed = evaluate(data, TOY, tmp_path / "out")
    assert begun == [0, 1, 1, 2]
    assert resumed.predictions() == finished[0].predictions()
    assert evaluate(data, TOY, tmp_path / "out", seed=1).predictions() != resumed.predictions()


def test_a_label_that_is_corrected_in_the_folder_reuses_no_unit(tmp_path):
    data = write_squares(tmp_path / "data", map(square, range(48)))
    evaluate(data, TOY, tmp_path / "out")
    header, first, *rest = (data / "labels.csv").read_text(encoding="utf-8").splitlines()
    photo, _, answers = first.partition(",")
    other = next(row for row in rest if not row.endswith(answers)).partition(",")[2]
    corrected = "\n".join([header, f"{photo},{other}", *rest])
    (data / "labels.csv").write_text(corrected, encoding="utf-8")
    evaluate(data, TOY, tmp_path / "out")
    assert len(list((tmp_path / "out/units").iterdir())) == 2


def test_a_report_on_a_synthetic_study_says_so(finished, tmp_path):
    data = write_squares(tmp_path / "data", map(square, range(48)), notes={"synthetic": True})
    evaluate(data, TOY, tmp_path / "out")
    for name in "report.html", "methods.txt":
        assert "is synthetic" in (tmp_path / "out" / name).read_text(encoding="utf-8")
        assert "is synthetic" not in (finished[1] / name).read_text(encoding="utf-8")
