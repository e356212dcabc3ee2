"""The browser's whole loop, through the proxy, on the services of docker-compose.yml."""

import json
import re

import httpx
import pytest
from playwright.sync_api import expect

from tests.journeys import test_loop, toy_defaults
from tests.journeys.browsing import assert_accessible, button, row, sign_in
from tests.journeys.conftest import browser, new_page  # noqa: F401
from tests.processes import eventually
from tests.stack.cluster import Cluster


@pytest.fixture
def glossa(programs, open_folder):
    cluster = Cluster(open_folder, **toy_defaults.ENVIRONMENT)
    try:
        yield cluster.serve()
    finally:
        cluster.stop()
        print(cluster.output)


def test_the_loop_runs_on_the_cluster_and_its_logs_tell_no_secret(glossa, new_page, tmp_path):  # noqa: F811
    def trusting_page():
        return new_page(ignore_https_errors=True)

    journey = test_loop.test_a_corrected_proposal_reaches_the_next_dataset_pixel_for_pixel
    journey(glossa, trusting_page, tmp_path)

    assert glossa.services["quick"].is_healthy()
    check_the_operations_page(glossa, trusting_page())
    check_what_is_closed(glossa)
    check_the_logs(glossa)


def check_the_operations_page(cluster, page):
    sign_in(page, "Lin", "plum blossom ledger")
    button(page, "Account of Lin").click()
    cluster.services["redis"].kill()
    page.get_by_role("link", name="Operations").click()
    expect(row(page, "train-")).to_have_count(2)
    expect(page.get_by_role("status")).to_have_text(re.compile("The broker does not answer"))
    assert_accessible(page)


def check_what_is_closed(cluster):
    store = cluster.environment["GLOSSA_STORAGE_URL"].rpartition("endpoint=")[2]
    assert httpx.get(f"{store}/glossa", trust_env=False).status_code == 403
    token = {"Authorization": f"Bearer {cluster.environment['GLOSSA_METRICS_TOKEN']}"}
    with cluster.client() as client:
        assert client.get("/metrics").status_code == 401
        assert 'glossa_workers{queue="train"} 2.0' in client.get("/metrics", headers=token).text
        assert "PRIVATE" not in client.get("/glossa.crt").raise_for_status().text


def check_the_logs(cluster):
    webs = [cluster.services[name] for name in ("web-1", "web-2")]
    for web in webs:
        lines = [json.loads(line) for line in web.output.splitlines() if line.startswith("{")]
        assert any(line.get("route", "").startswith("api/studies/") for line in lines)
    with cluster.client(timeout=30) as client:
        for web in webs:
            client.get("/join/hushhush?search=hushhush").raise_for_status()
            web.kill()
        assert client.get("/join/hushhush?search=hushhush").is_server_error
    eventually(lambda: "http.log.error" in cluster.services["proxy"].output)
    for secret in ("hushhush", "pilot", "Binder", test_loop.PASSWORD):
        assert secret not in cluster.output
