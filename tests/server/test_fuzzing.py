"""Schemathesis calls every operation of our own schema over loopback, and gets no server error."""

import os
import threading
from collections import defaultdict
from contextlib import closing
from wsgiref.simple_server import WSGIRequestHandler, make_server

import pytest
import schemathesis
from django.core import signals
from django.core.handlers.wsgi import WSGIHandler
from django.db import close_old_connections, connections, transaction
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode

from server.accounts.tokens import issue_token
from server.studies.models import READERS, Role
from tests.server.evaluations.conftest import toy, undrawn  # noqa: F401
from tests.server.test_every_route import BODIES, STUDY, scene, shop  # noqa: F401

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", "5"))
# Random text names no question, and would stop at that refusal.
KEYS = ("question", "target")


class Quiet(WSGIRequestHandler):
    def log_message(self, *arguments):
        pass


@pytest.fixture
def url(scene):  # noqa: F811
    """A server inside the test's transaction, so that no call spoils the study for the next."""
    database, django = connections["default"], WSGIHandler()

    def application(environ, start_response):
        connections["default"] = database
        with transaction.atomic(), closing(django(environ, start_response)) as response:
            # An error in the middle of a stream must become a 500 too.
            content = b"".join(response)
            transaction.set_rollback(True)
        return [content]

    database.inc_thread_sharing()
    for signal in (signals.request_started, signals.request_finished):
        signal.disconnect(close_old_connections)
    with make_server("127.0.0.1", 0, application, handler_class=Quiet) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()
    for signal in (signals.request_started, signals.request_finished):
        signal.connect(close_old_connections)
    database.dec_thread_sharing()


def aim(case, ids, fully):
    """Name the study's real rows and, if `fully`, give a body that the route is known to take."""
    case.path_parameters = {name: ids[name] for name in case.path_parameters or ()}
    for values in (case.query, case.body):
        if isinstance(values, dict):
            values.update({key: ids[key] for key in KEYS if key in values})
    if fully and isinstance(case.body, dict):
        case.body.update(BODIES.get(case.operation.path.removeprefix(STUDY), {}))


def test_no_operation_answers_with_a_server_error(scene, url):  # noqa: F811
    reader, staff = (issue_token(p.user, "") for p in (scene.readers[0], scene.shop.lead))
    everyone = issue_token(scene.shop.person("everyone", *Role.values).user, "")
    statuses, faults = defaultdict(set), {}

    for found in schemathesis.openapi.from_url(f"{url}/api/schema").get_all_operations():
        operation = found.ok()
        for_readers = set(operation.definition.raw.get("x-roles", [None])) <= set(READERS)
        modes = [operation.as_strategy(generation_mode=mode) for mode in GenerationMode]

        @settings(
            max_examples=EXAMPLES,
            derandomize=True,
            database=None,
            deadline=None,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        )
        @given(
            st.one_of(modes),
            st.sampled_from([reader if for_readers else staff, everyone]),
            st.booleans(),
        )
        def call(case, token, as_drawn):
            aim(case, scene.ids, fully=not as_drawn)
            response = case.call(headers={"Authorization": f"Bearer {token}"})
            statuses[case.operation.label].add(response.status_code)
            if response.status_code >= 500:
                faults[case.operation.label] = repr((case.query, case.body))[:500]

        call()

    assert faults == {}
    of_study = {label: found for label, found in statuses.items() if STUDY in label}
    unreached = [label for label, found in of_study.items() if found <= {401, 403, 404}]
    assert not unreached, "\n".join(unreached)
