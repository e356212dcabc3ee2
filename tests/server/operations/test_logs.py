import json
import logging

import pytest
from django.db import transaction

from server.config.logs import JsonLines
from server.patients.models import Patient

CODE = "Zhang-San-007"


@pytest.fixture
def lines(caplog):
    caplog.set_level(logging.INFO, "server")
    caplog.handler.setFormatter(JsonLines())

    def lines():
        assert CODE not in caplog.text
        return list(map(json.loads, caplog.text.splitlines()))

    return lines


def test_a_request_is_logged_by_its_route_without_its_address(lead, lines):
    response = lead.client.get(f"/api/studies/{CODE}/patients", {"search": CODE})
    lead.client.get(f"/api/join/{CODE}")
    lead.client.get(f"/reset/{CODE}")
    first, *others = lines()
    assert first["request"] == response.headers["X-Request-ID"]
    assert (first["route"], first["status"]) == ("api/studies/<key:study>/patients", 404)
    assert len(others) == 2


def test_a_server_error_tells_where_it_arose_and_not_what_the_database_said(
    clinic, lead, lines, monkeypatch
):
    def enroll_twice(*arguments, **options):
        with transaction.atomic():
            Patient.objects.bulk_create(Patient(study=clinic.study, code=CODE) for _ in range(2))

    monkeypatch.setattr("server.api.patients.parsed", enroll_twice)
    lead.client.raise_request_exception = False
    lead.client.get(f"/api/studies/{clinic.study.key}/patients", {"search": CODE})
    failure, request = lines()
    assert (failure["request"], request["status"]) == (request["request"], 500)
    assert failure["errors"][0]["type"] == "django.db.utils.IntegrityError"
    assert any(frame.endswith("enroll_twice") for frame in failure["errors"][0]["frames"])
    assert failure["errors"][1]["code"]


def test_of_a_messages_values_only_numbers_and_classes_are_kept(lines):
    logging.getLogger("workers.runner").warning("Job %s, %s: %s", 7, CODE, KeyError(CODE))
    logging.getLogger("pydicom").warning(f"Invalid name {CODE}")
    logging.getLogger("py.warnings").warning("%s", f"dicom.py:12: UserWarning: {CODE}")
    own, library, warning = (line["message"] for line in lines())
    assert (own, warning) == ("Job 7, [withheld]: KeyError", "dicom.py:12: UserWarning")
    assert __file__ in library
