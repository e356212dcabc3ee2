"""The requests that a reader makes for every photo cost a fixed number of queries."""

import pytest

from tests.server.clinic import boxes, choice, rectangle
from tests.server.queries import count_queries

ANSWERS = {
    "tongue": rectangle(8, 8, 30, 20),
    "fissures": boxes((9, 9, 5, 5)),
    "color": choice("red"),
}


@pytest.fixture
def readers(clinic):
    lead = clinic.person("lead", "lead")
    for question in ANSWERS:
        lead.set(question, answered_by="physician", rule="2 of 3", reference_share=0)
    for _ in range(4):
        clinic.photo()
    return clinic.people(2, "physician")


def test_submit_with_next(readers):
    replies = [{"question": question, "answer": answer} for question, answer in ANSWERS.items()]
    counts = []
    for reader in readers:
        route = f"assignments/{reader.next()['id']}/readings"
        queue, count = count_queries(reader.post, route, {"replies": replies, "count": 1})
        assert len(queue["assignments"][0]["asks"]) == 3
        counts.append(count)
    # The second reading settles all three questions.
    assert counts == [27, 29]


def test_renewing_four_photos_and_fetching_a_picture(readers):
    reader = readers[0]
    held = reader.post("queue", {"count": 4})["assignments"]
    assert len(held) == 4
    assert count_queries(reader.post, "queue", {"count": 4})[1] == 5
    assert count_queries(reader.get, f"assignments/{held[0]['id']}/picture")[1] == 3
