"""No list or dashboard asks the database more often for more photos, or for more readers."""

import pytest

from ml.answers import from_json
from tests.server.clinic import Person, rectangle
from tests.server.queries import count_queries

MASK = from_json(rectangle(0, 0, 20, 20))
LISTS = {"photos?page_size=2": 6, "photos?page_size=2&counted=false": 5, "cases": 4}


def counts(panel, routes):
    lead = Person(panel.lead)
    below = {route: route.replace("agreement", "questions/q/agreement") for route in routes}
    return {route: count_queries(lead.request, "get", below[route])[1] for route in routes}


@pytest.mark.parametrize(("photos", "readers"), [(3, "ab"), (6, "abcd")])
def test_the_lists_and_the_dashboards_of_a_choice(make_panel, photos, readers):
    panel = make_panel(photos)
    for name in readers:
        panel.member(name)
        panel.imports(**{name: "a" * photos})
    expected = LISTS | {
        "progress": 9,
        "agreement": 7,
        "agreement/readers": 8,
        "agreement/second-opinion": 6,
    }
    assert counts(panel, expected) == expected


def test_the_dashboards_of_masks_that_have_been_compared(make_panel):
    panel = make_panel(3, 'kind = "mask"', 'rule = "2 of 3"')
    panel.imports(ann=[MASK] * 3, bo=[MASK] * 3)
    expected = {"agreement": 8, "agreement/readers": 10}
    counts(panel, expected)
    assert counts(panel, expected) == expected
