from ml.answers import Box, Boxes, Choice
from server.labeling.imported import import_final, reader_named
from server.labeling.models import Seat
from server.labeling.readings import add_reading


def slip(panel, kind, name, answers):
    for number, answer in enumerate(answers):
        seat = panel.case(number).seats.create(
            round=1, reader=reader_named(name), kind=kind, capacity=3
        )
        add_reading(seat, Choice(answer) if isinstance(answer, str) else answer)


def test_the_confusion_table_has_finals_as_rows(make_panel):
    panel = make_panel(5)
    panel.imports(ann="aabbc", bo="aabbc", cy="abcc?")
    cy = panel.readers()["cy"]
    assert cy["confusion"] == {
        "options": ["a", "b", "c"],
        "counts": [[1, 1, 0], [0, 0, 2], [0, 0, 0]],
        "cannot_assess": [0, 0, 1],
    }
    assert cy["against_finals"]["figures"]["percent_agreement"]["value"] == 0.25


def test_a_lone_reading_is_not_scored_against_the_final_that_it_made(make_panel):
    panel = make_panel(3, 'kind = "choice"\noptions = ["a", "b"]', 'rule = "1 of 1"')
    panel.reads("ann", "aab")
    assert panel.readers()["ann"]["against_finals"]["photos"] == 0


def test_hidden_repeats_give_self_agreement_and_stay_out_of_the_kappa(make_panel):
    panel = make_panel(4)
    panel.imports(ann="aabb", bo="aabb")
    before = panel.json("agreement")
    slip(panel, Seat.Kind.REPEAT, "ann", "aabc")
    readers = panel.readers()
    assert readers["ann"]["repeats"]["figures"]["percent_agreement"]["value"] == 0.75
    assert readers["bo"]["repeats"]["photos"] == 0
    assert panel.json("agreement") == before


def test_hidden_references_give_accuracy(make_panel):
    panel = make_panel(2, 'kind = "boxes"')
    for number in range(2):
        import_final(panel.case(number).pk, Boxes((Box(0, 0, 10, 10),)), None)
    slip(panel, Seat.Kind.REFERENCE, "ann", [Boxes((Box(0, 0, 10, 5),)), Boxes(())])
    ann = panel.readers()["ann"]
    assert (ann["references"]["figures"]["iou"]["value"], ann["confusion"]) == (0.25, None)
    assert ann["against_finals"]["photos"] == 0


def test_pace_is_the_median_time(make_panel):
    panel = make_panel(5)
    panel.reads("ann", "aaaaa", seconds=4, most=4)
    panel.reads("ann", "aaaaa", seconds=900)
    panel.imports(bo="aaaaa")
    readers = panel.readers()
    assert readers["ann"]["seconds"]["value"] == 4
    assert readers["bo"]["seconds"]["reason"] == "No reading was timed."


def test_a_reader_who_starts_to_differ_drifts(make_panel):
    panel = make_panel(20)
    panel.imports(ann="a" * 20, bo="a" * 20, cy="a" * 10 + "b" * 10)
    readers = panel.readers()
    assert (readers["cy"]["drift"]["value"], readers["ann"]["drift"]["value"]) == (-1, -0.5)
    assert [period["agreement"]["value"] for period in readers["cy"]["periods"]] == [1, 0]


def test_the_second_opinion_points_at_an_unlikely_final_and_leaves_it_alone(make_panel):
    panel = make_panel(24)
    panel.imports(ann="abc" * 8, bo="abc" * 8)
    import_final(panel.case(4).pk, Choice("c"), None)
    found = panel.json("agreement/second-opinion")
    (doubt,) = found["doubts"]
    assert (found["checked"], doubt["case"], doubt["adjudicated"]) == (24, panel.case(4).pk, True)
    assert (doubt["final"], doubt["likeliest"], panel.case(4).label.choice) == ("c", "b", "c")
