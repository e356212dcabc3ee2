import pytest

from server.labeling.blinding import reveal

ROUTES = [
    "agreement",
    "agreement/table",
    "agreement/answers",
    "agreement/readers",
    "agreement/second-opinion",
    "progress",
]


def test_nothing_that_a_reading_lead_gets_depends_on_the_cases_they_may_still_read(make_panel):
    seen = []
    for key, rest in ("calm", "a" * 20), ("split", "bc?.a" * 4):
        panel = make_panel(22, key=key)
        panel.imports(ann="ab" + "a" * 20, bo="ab" + rest)
        viewer = panel.member("chief", "lead", "physician")
        reveal(viewer, panel.question.cases.filter(photo__name__in=["0", "1"]))
        seen.append([panel.get(route, viewer).content for route in ROUTES])
        found = panel.json("agreement", viewer)
        assert (found["basis"]["hidden"], found["overall"]["photos"]) == (20, 2)
        assert (panel.progress(viewer)["hidden"], panel.progress(viewer)["total"]) == (20, 22)
    assert seen[0] == seen[1]


def test_a_reader_of_other_questions_sees_all(make_panel):
    panel = make_panel(2)
    panel.imports(ann="ab", bo="ab")
    found = panel.json("agreement", panel.member("chief", "lead", "annotator"))
    assert (found["basis"]["hidden"], found["overall"]["photos"]) == (0, 2)


@pytest.mark.parametrize("route", ROUTES)
def test_a_physician_gets_no_dashboard(make_panel, route):
    panel = make_panel(1)
    assert panel.get(route, panel.member("ann")).status_code == 403
