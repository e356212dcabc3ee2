from unittest.mock import patch

import pytest
from django.db import OperationalError, connection
from prometheus_client.parser import text_string_to_metric_families

from server.operations.traffic import Counts, Kind

QUEUE = "api/studies/<key:study>/queue"


@pytest.fixture
def scrape(db, client, settings):
    settings.METRICS_TOKEN = "open sesame"

    def scrape():
        text = client.get("/metrics", headers={"Authorization": "Bearer open sesame"}).text
        samples = (one for each in text_string_to_metric_families(text) for one in each.samples)
        return {(one.name, *sorted(one.labels.values())): one.value for one in samples}

    return scrape


def refuse(*arguments):
    raise OperationalError


def test_metrics_are_off_without_a_token_and_closed_to_a_wrong_one(client, settings):
    assert client.get("/metrics", headers={"Authorization": "Bearer "}).status_code == 404
    settings.METRICS_TOKEN = "open sesame"
    assert client.get("/metrics", headers={"Authorization": "Bearer öpen"}).status_code == 401


def test_one_process_answers_with_the_requests_of_all(scrape, client):
    client.post("/api/studies/pilot/queue")
    another_process = Counts()
    for _ in range(2):
        another_process.add(Kind(QUEUE, "POST", 401, 8), 1, 100)
        another_process.save()
    found = scrape()
    assert found["glossa_requests_total", "401", "POST", QUEUE] == 3
    assert found["glossa_request_seconds_bucket", "10.0", QUEUE] == 1
    assert found["glossa_request_seconds_count", QUEUE] == 3
    assert 200 < found["glossa_request_seconds_sum", QUEUE] < 210


def test_addresses_that_callers_make_up_add_no_labels(scrape, client):
    for number in range(3):
        client.generic(f"VERB{number}", f"/api/no-{number}")
    assert [n for key, n in scrape().items() if key[0] == "glossa_requests_total"] == [3]


def test_while_the_database_is_away_metrics_say_so_and_no_count_is_lost(scrape, counts):
    counts.add(Kind(QUEUE, "POST", 503, 0), 1, 0)
    with connection.execute_wrapper(refuse):
        assert scrape()["glossa_up", "database"] == 0
    with patch("server.operations.traffic._add_to_tallies", refuse):
        counts.save()
    assert scrape()["glossa_requests_total", "503", "POST", QUEUE] == 1
