from datetime import timedelta

import pytest
from django.utils import timezone

from server.labeling.blinding import reveal
from server.labeling.dashboard import snapshots
from server.labeling.models import Snapshot
from server.patients.consent import Statement, record_consent
from server.patients.models import Purpose
from server.photos.flags import decide
from server.photos.models import Choice
from server.withdrawal.erasing import erase
from tests.server.clinic import Person


@pytest.fixture
def panel(make_panel, monkeypatch):
    """A study that counts as large, and has gained a reading since its snapshot."""
    monkeypatch.setattr(snapshots, "SMALL_STUDY", 2)
    panel = make_panel(3)
    panel.chief = panel.member("chief", "lead", "physician")
    panel.imports(ann="ab.", bo="ab.")
    assert opened(panel) == (4, False)
    panel.imports(cy="..a")
    return panel


def opened(panel, viewer=None, **headers):
    """The readings that the overview opens with, and whether it is a snapshot."""
    person = Person(viewer or panel.lead)
    response = person.request("get", "progress", {"snapshot": True}, headers=headers)
    return response.json()[0]["readings"], "Glossa-As-Of" in response


def test_a_snapshot_goes_only_to_those_who_ask_and_the_present_figures_replace_it(panel):
    assert opened(panel) == (4, True)
    assert panel.progress()["readings"] == 5
    assert opened(panel) == (5, True)


def test_a_small_study_has_none(make_panel):
    panel = make_panel(3)
    assert opened(panel) == opened(panel) == (0, False)


def test_each_language_and_subset_has_its_own(panel):
    assert opened(panel, accept_language="zh-hans") == (5, False)
    lead, route = Person(panel.lead), "questions/q/agreement"
    assert lead.get(route)["overall"]["photos"] == 2
    assert lead.get(route, snapshot=True, subset="sample")["overall"]["photos"] == 0


def test_a_reader_gets_no_snapshot_of_another_and_sees_at_once_what_they_reveal(panel):
    assert [opened(panel, panel.chief) for _ in range(2)] == [(0, False), (0, True)]
    reveal(panel.chief, panel.question.cases.filter(photo=panel.photos[0]))
    assert opened(panel, panel.chief) == (2, False)
    assert opened(panel) == (4, True)


def test_a_withdrawal_or_an_exclusion_counts_at_once(panel):
    panel.withdraw(0, Purpose.LABEL)
    assert opened(panel) == (3, False)
    decide([panel.photos[1]], Choice.EXCLUDE, "blurry", None)
    assert opened(panel) == (1, False)


def test_a_snapshot_ends_with_the_first_consent_that_expires(panel, monkeypatch):
    today = timezone.localdate()
    record_consent(panel.photos[0].patient, Statement([Purpose.LABEL], "2", expires=today), None)
    assert [opened(panel) for _ in range(2)] == [(5, False), (5, True)]
    monkeypatch.setattr(timezone, "localdate", lambda *moment: today + timedelta(days=1))
    assert opened(panel) == (3, False)


def test_an_erasure_leaves_no_snapshot_not_even_one_that_was_being_made(panel):
    def figures():
        erase(panel.photos[0].patient, None)
        return "[]"

    snapshots.Board(panel.study, panel.lead, "progress").present(figures)
    assert not Snapshot.objects.exists()
