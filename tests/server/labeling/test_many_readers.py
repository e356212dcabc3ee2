"""Sixteen readers at once, with double submits, abandoned leases and two tabs."""

import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

from django.db import connection
from django.db.models import Count

from server.labeling import seats
from server.labeling.consensus import consensus_of
from server.labeling.models import Case, Reading, Seat
from tests.server.clinic import Clinic, Person, choice

PHOTOS = 40


def work(tab, seed):
    """Read until told that all is done. Gives each confirmed (assignment, option)."""
    luck, confirmed = random.Random(seed), set()
    try:
        for _ in range(2000):
            queue = tab.post("queue", {"count": 2})
            if queue["idle"] == "done":
                unread = Case.objects.filter(question__key="color", wanted__gt=0).exclude(
                    pk__in=Seat.objects.filter(reader=tab.user).values("case")
                )
                assert not unread.exists(), "told that all is done while work remains"
                return confirmed
            if queue["idle"]:
                continue
            assignment, option = queue["assignments"][0], luck.choice(["pale", "red", "purple"])
            if luck.random() < 0.15:
                tab.call("delete", "queue")
                if luck.random() < 0.5:
                    continue
            body = {"replies": [{"question": "color", "answer": choice(option)}], "count": 0}
            for _ in range(luck.choice([1, 2])):
                response = tab.request("post", f"assignments/{assignment['id']}/readings", body)
                assert response.status_code in (200, 409), response.content
                if response.status_code == 200:
                    confirmed.add((assignment["id"], option))
        raise AssertionError("the queue never ran out")
    finally:
        connection.close()


def test_no_photo_goes_over_n_and_no_reading_is_lost(transactional_db, monkeypatch):
    monkeypatch.setattr(seats, "LEASE", timedelta(seconds=5))
    clinic = Clinic()
    for _ in range(PHOTOS):
        clinic.photo()
    readers = clinic.people(16, "physician")
    for quitter in clinic.people(2, "physician"):
        quitter.post("queue", {"count": 4})
    tabs = readers + [Person(reader.member) for reader in readers[:3]]

    with ThreadPoolExecutor(len(tabs)) as pool:
        confirmed = set().union(*pool.map(work, tabs, range(len(tabs))))

    stored = Reading.objects.values_list("seat__assignment__key", "answer")
    assert Counter((str(key), answer["choice"]) for key, answer in stored) == Counter(confirmed)
    votes = Reading.objects.voting().values("seat__case").annotate(n=Count("pk"))
    assert {row["n"] for row in votes} == {2, 3}
    for case in Case.objects.filter(question__key="color"):
        assert case.status == consensus_of(case).status != "pending"
