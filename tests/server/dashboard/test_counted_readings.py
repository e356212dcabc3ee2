import csv
import io

import pytest

from ml.answers import Choice, from_json
from server.labeling.adjudication import Ruling, adjudicate
from server.labeling.imported import import_final, import_reading, reader_named
from server.labeling.marks import draw_sample
from server.labeling.proposals import propose
from server.patients.models import Purpose
from tests.server.clinic import Person, rectangle


def percent(panel, query=""):
    return panel.json(f"agreement{query}")["overall"]["figures"]["percent_agreement"]


def test_a_tie_breaker_does_not_count(make_panel):
    panel = make_panel(4)
    for name, answers in ("ann", "aabb"), ("bo", "abab"), ("cy", "aaab"):
        panel.reads(name, answers)
    found = panel.json("agreement")
    assert (found["basis"]["readings"], found["basis"]["left_out"]) == (8, 2)
    assert [pair["readers"] for pair in found["pairs"]] == [["ann", "bo"]]
    assert found["overall"]["figures"]["percent_agreement"]["value"] == 0.5
    assert found["overall"]["figures"]["cohen_kappa"]["value"] == pytest.approx(0)


def test_imported_readings_that_may_hold_tie_breakers_are_pointed_out(make_panel):
    panel = make_panel(2)
    for number, answers in enumerate(["aa", "ab"]):
        for name, option in zip(["x", "y"], answers, strict=True):
            import_reading(panel.case(number).pk, reader_named(name), Choice(option))
    assert panel.json("agreement")["basis"]["notes"] == []
    import_reading(panel.case(1).pk, reader_named("z"), Choice("a"))
    (note,) = panel.json("agreement")["basis"]["notes"]
    assert "more readers than others" in note


def test_under_read_all_every_reader_counts(make_panel):
    panel = make_panel(2, 'kind = "choice"\noptions = ["a", "b"]', "read_all = true")
    for name, answers in ("ann", "aa"), ("bo", "ab"), ("cy", "aa"):
        panel.reads(name, answers)
    assert percent(panel)["value"] == pytest.approx((1 + 1 / 3) / 2)


def rank_by_name(panel):
    for number, photo in enumerate(panel.photos):
        photo.cases.update(rank=number)


def test_under_read_all_a_slow_third_reader_does_not_get_the_disagreements_first(make_panel):
    panel = make_panel(4, 'kind = "choice"\noptions = ["a", "b"]', "read_all = true")
    rank_by_name(panel)
    panel.reads("ann", "aaaa")
    panel.reads("bo", "aabb")
    panel.reads("cy", "aaaa", most=2)
    assert [panel.case(number).votes for number in range(4)] == [3, 3, 2, 2]


def test_read_all_adds_counted_readers_only_where_no_answer_has_decided_who_reads(make_panel):
    panel = make_panel(3)
    rank_by_name(panel)
    for name, answers in ("ann", "aa"), ("bo", "ab"):
        panel.reads(name, answers, most=2)
    panel.reads("cy", "aa", most=1)
    Person(panel.lead).set("q", read_all=True)
    for name, answers in ("cy", "b.a"), ("ann", "..a"), ("bo", "..a"):
        panel.reads(name, answers)
    assert panel.json("agreement")["basis"]["readings"] == 2 + 2 + 3
    assert percent(panel)["value"] == pytest.approx((1 + 0 + 1) / 3)


def test_a_tie_breaker_counts_in_the_sample_only_as_far_as_they_have_read_it(make_panel):
    panel = make_panel(4)
    for name, answers in ("ann", "aabb"), ("bo", "abab"), ("cy", "aaab"):
        panel.reads(name, answers)
    draw_sample(panel.question, 4, None)
    rank_by_name(panel)
    assert panel.json("agreement")["basis"]["readings"] == 8
    panel.reads("cy", "aaab", most=1)
    assert panel.json("agreement")["basis"]["readings"] == 11
    panel.reads("cy", "aaab")
    assert percent(panel)["value"] == pytest.approx((1 + 1 / 3 + 1 / 3 + 1) / 4)


def test_a_study_of_imported_finals_gets_its_kappa_from_a_sample(make_panel):
    panel = make_panel(6)
    for number in range(6):
        import_final(panel.case(number).pk, Choice("a"), None)
    draw_sample(panel.question, 4, None)
    panel.reads("ann", "aaaaaa")
    panel.reads("bo", "bbbbbb")
    overall = panel.json("agreement?subset=sample")["overall"]
    assert (overall["photos"], overall["figures"]["fleiss_kappa"]["value"]) == (4, -1)


def test_a_re_read_does_not_replace_the_blind_readings(make_panel):
    panel = make_panel(2)
    panel.reads("ann", "aa")
    panel.reads("bo", "ab")
    adjudicate(panel.lead, panel.case(1).pk, Ruling("send_back", comment="Look at the tip."))
    panel.reads("ann", "aa")
    panel.reads("bo", "aa")
    assert (panel.case(1).status, percent(panel)["value"]) == ("final", 0.5)


def test_cannot_assess_is_missing_and_is_counted(make_panel):
    panel = make_panel(3)
    panel.imports(ann="ab?", bo="abc")
    found = panel.json("agreement")
    assert (found["overall"]["photos"], found["basis"]["cannot_assess"]) == (2, 1)
    assert percent(panel)["value"] == 1


def test_readings_made_with_a_proposal_are_counted_and_can_be_left_out(make_panel):
    panel = make_panel(4, 'kind = "choice"\noptions = ["a", "b"]', "show_proposals = true")
    for number in 0, 1:
        propose(panel.case(number).pk, Choice("a"), 0.9, None)
    panel.reads("ann", "abaa")
    panel.reads("bo", "abbb")
    basis = panel.json("agreement")["basis"]
    assert (basis["with_proposal"], basis["accepted_proposal"]) == (4, 2)
    assert basis["notes"] == ["Readings made with a model's proposal in view: 4 of 8."]
    assert (percent(panel)["value"], percent(panel, "?subset=unaided")["value"]) == (0.5, 0)


def test_the_sample_size_is_patients(make_panel):
    panel = make_panel(6, photos_each=3)
    panel.imports(ann="aabbcc", bo="aabbca")
    assert (panel.json("agreement")["overall"]["photos"], percent(panel)["n"]) == (6, 2)


def test_a_patient_who_withdraws_leaves_every_figure(make_panel):
    panel = make_panel(3)
    panel.imports(ann="aba", bo="abc")
    panel.withdraw(2, Purpose.LABEL)
    assert (percent(panel)["value"], panel.readers()["ann"]["readings"]) == (1, 2)
    assert (panel.progress()["total"], panel.progress()["without_consent"]) == (2, 1)


def test_masks_get_dice_and_iou(make_panel):
    def rows(first, count):
        return from_json(rectangle(0, first, 30, count))

    panel = make_panel(2, 'kind = "mask"')
    panel.imports(ann=[rows(0, 20), rows(0, 20)], bo=[rows(0, 20), rows(10, 20)])
    figures = panel.json("agreement")["overall"]["figures"]
    assert {name: figure["value"] for name, figure in figures.items()} == pytest.approx(
        {"percent_agreement": 0.5, "dice": (1 + 1 / 2) / 2, "iou": (1 + 1 / 3) / 2}
    )


@pytest.mark.parametrize(
    "question", ['kind = "mask"', 'kind = "boxes"', 'kind = "choice"\noptions = ["a", "b"]']
)
def test_a_study_without_readings_gives_reasons(make_panel, question):
    panel = make_panel(1, question)
    assert percent(panel)["value"] is None
    assert "two patients" in percent(panel)["reason"]
    assert panel.readers() == {}
    assert panel.json("agreement/second-opinion")["reason"]


def test_the_table_for_a_paper_holds_the_figures_and_keeps_names_as_text(make_panel):
    panel = make_panel(4)
    panel.imports(**{"=1+1": "aabb", "bo": "bbaa"})
    rows = list(
        csv.DictReader(io.StringIO(panel.get("agreement/table").content.decode("utf-8-sig")))
    )
    overall, pair = (row for row in rows if row["Statistic"] == "Cohen's kappa")
    assert (overall["Value"], overall["Patients"], pair["Readers"]) == ("-1.0", "4", "'=1+1 / bo")
    assert overall["Value (95% CI)"].startswith("−1.00 (")
    assert "not a medical device" in rows[-1]["Note"]
