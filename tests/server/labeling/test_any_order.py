"""Whatever readers and the lead do, in whatever order, the stored consensus follows the rule."""

from collections import Counter

import pytest
from django.db import transaction
from hypothesis import given, settings
from hypothesis import strategies as st

from server.labeling.models import Reading
from tests.server.clinic import Clinic, choice, let_leases_lapse

ACTS = st.tuples(
    st.sampled_from(["next", "next", "answer", "answer", "answer", "skip", "lapse", "rule"]),
    st.integers(0, 4),
    st.sampled_from(["pale", "red", "purple"]),
)
RULES = [(1, 1), (2, 2), (2, 3), (3, 3), (3, 5)]


def expected_status(options, needed, seats):
    most = max(Counter(options).values(), default=0)
    if most >= needed:
        return "final"
    return "pending" if most + seats - len(options) >= needed else "disputed"


@pytest.mark.django_db
@settings(derandomize=True, max_examples=15, deadline=None)
@given(st.lists(ACTS, min_size=12, max_size=24))
def test_the_stored_status_is_that_of_the_votes(acts):
    with transaction.atomic():
        clinic = Clinic()
        photo, lead = clinic.photo(), clinic.person("lead", "lead")
        readers, held, (needed, seats) = clinic.people(5, "physician"), {}, (2, 3)
        for act, who, option in acts:
            reader = readers[who]
            if act == "lapse":
                let_leases_lapse()
            elif act == "rule":
                needed, seats = RULES[who]
                lead.set("color", rule=f"{needed} of {seats}")
            elif assignment := held.get(who) or reader.next():
                held[who] = assignment
                if act == "skip":
                    reader.post(f"assignments/{assignment['id']}/skip", {"count": 0})
                elif act == "answer":
                    (ask,) = reader.get(f"assignments/{assignment['id']}")["asks"]
                    reader.answer(assignment, revision=ask["revision"], color=choice(option))
            votes = [reading.answer["choice"] for reading in Reading.objects.voting()]
            case = clinic.case(photo)
            assert case.votes == len(votes) <= seats
            assert case.status == expected_status(votes, needed, seats)
            if case.status == "pending":
                assert len(votes) == Reading.objects.current().count()
        transaction.set_rollback(True)
