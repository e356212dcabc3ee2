"""A large study works its figures out again exactly when they may have changed."""

import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from click.testing import CliRunner
from django.db import connection
from django.utils import timezone
from filelock import FileLock

from ml.answers import CannotAssess, from_json
from server.audit.models import Event, audit
from server.cli.main import glossa
from server.labeling.dashboard import snapshots
from server.labeling.eligibility import Desk
from server.labeling.imported import import_final
from server.labeling.models import Assignment
from server.labeling.proposals import propose
from server.labeling.queue import next_assignments
from server.labeling.readings import bring_back_skipped, skip
from tests.server.clinic import Person, rectangle


@pytest.fixture(autouse=True)
def every_study_is_large(monkeypatch):
    monkeypatch.setattr(snapshots, "SMALL_STUDY", 0)


def present(panel, figures):
    return snapshots.Board(panel.study, None, "figures").present(lambda: figures)


def test_figures_stand_while_people_only_look_and_not_after_a_reading(make_panel):
    panel = make_panel(2)
    panel.member("ann")
    present(panel, "first")
    Person(panel.lead).get("photos")
    Person(panel.lead).get(f"cases/{panel.case(0).pk}")
    assert present(panel, "second") == "first"
    panel.reads("ann", "aa", most=1)
    assert present(panel, "third") == "third"


def test_figures_end_with_the_hour(make_panel, monkeypatch):
    panel, later = make_panel(1), timezone.now() + timedelta(hours=1)
    present(panel, "first")
    monkeypatch.setattr(timezone, "now", lambda: later)
    assert present(panel, "second") == "second"


def test_an_event_that_commits_after_a_later_one_is_noticed(make_panel):
    panel = make_panel(1)
    last = Event.objects.latest("pk").pk
    facts = {"study_id": panel.study.pk, "action": "case.read", "subject": {}}
    Event.objects.create(pk=last + 1002, **facts)
    present(panel, "first")
    Event.objects.create(pk=last + 1001, **facts)
    assert present(panel, "second") == "second"


def test_a_skip_that_is_taken_back_shows_though_it_leaves_no_event(make_panel):
    panel = make_panel(1)
    ann = panel.member("ann")
    skip(Assignment.objects.get(pk=next_assignments(Desk(ann), 1)[0]))
    assert panel.progress()["stuck"] == 1
    bring_back_skipped(ann)
    assert panel.progress()["stuck"] == 0


def test_a_proposed_mask_shows_though_it_leaves_no_event(clinic, lead):
    clinic.people(3, "physician")
    lead.set("color", hide_outside=True)
    tongue = clinic.case(clinic.photo(), "tongue")
    import_final(tongue.pk, CannotAssess(), None)
    assert len(lead.get("progress")[-1]["warnings"]) == 1
    propose(tongue.pk, from_json(rectangle(0, 0, 20, 20)), None, None)
    assert lead.get("progress")[-1]["warnings"] == []


@pytest.mark.parametrize("options", [[], ["--json"]])
def test_the_status_command_says_the_same_from_its_snapshot(make_panel, options):
    panel = make_panel(15)
    panel.reads("ann", "a" * 15, most=10)
    first, second = (CliRunner().invoke(glossa, ["status", "pilot", *options]) for _ in range(2))
    assert "Too few readers" in first.stdout
    assert (second.exit_code, second.stdout) == (0, first.stdout)


@pytest.mark.django_db(transaction=True)
def test_those_who_come_during_the_work_share_one_more_and_get_nothing_older(
    make_panel, monkeypatch
):
    panel, arrivals, runs, waiting = make_panel(1), threading.Semaphore(0), [], []

    def lock(path):
        arrivals.release()
        return FileLock(path)

    def ask():
        try:
            return snapshots.Board(panel.study, None, "figures").present(work_out)
        finally:
            connection.close()

    def work_out():
        runs.append(f"run {len(runs) + 1}")
        audit(panel.study.pk, None, "case.read")
        if len(runs) == 1:
            waiting.extend(pool.submit(ask) for _ in range(3))
            assert all(arrivals.acquire(timeout=30) for _ in range(4))
        return runs[-1]

    monkeypatch.setattr(snapshots, "FileLock", lock)
    with ThreadPoolExecutor(4) as pool:
        assert pool.submit(ask).result() == "run 1"
        assert [one.result() for one in waiting] == ["run 2"] * 3
